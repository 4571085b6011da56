/* The checks of a box's rules for programs, which depend on its options. */
#pragma once

#include "box/doctor.h"

struct program_check {
	const char *name, *act;
	char *attempt, *target;
	const char *opened_by; /* why the options let it through, or NULL */
};

struct program_checks {
	struct program_check *items;
	size_t count;
};

void program_checks_list(const struct options *options, const struct strv *roots,
			 struct program_checks *checks);
void program_checks_free(struct program_checks *checks);

/* Their acts, for box-probe. No program gets to run: each is ended before its first instruction. */
bool try_start(const char *path);
bool try_open(const char *path);
/* These use a copy of box-probe, in the directory `dir` or in memory. */
bool try_start_copy(const char *dir);
bool try_map_copy(const char *dir);
bool try_start_from_memory(const char *unused);
