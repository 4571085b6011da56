/* The rules for programs, inside the box. The kernel enforces them; init sets that up, and reports. */
#pragma once

#include "../orders.h"

/* The rules as they were put into force, for as long as the box lives. Paths have no link in them. */
struct program_rules {
	struct strv denied,
		denied_as; /* each covered file, and the value of --deny-exec that it is covered for */
	struct strv allowed; /* what may be executed, or nothing if there is no such rule */
	struct strv reported; /* the programs whose refusal is among the box's events */
	char *last_refused; /* the latest entry's pid and path */
	bool has_allow_list;
};

/* Makes the mounts, once the box's files are entered. `allowed` is then for Landlock to enforce. */
int programs_enforce(const struct program_orders *orders, struct program_rules *rules, struct error *err);
/* What the filter of each command needs, of enum filter_traps. */
unsigned programs_traps(const struct program_rules *rules);

/* Why the kernel will refuse to execute a file. Starts as { 0 }, which says that it will not. */
struct refusal {
	char *path;
	char *rule; /* "deny-exec=PROGRAM" or "allow-exec" */
};
#define cleanup_refusal CLEANUP(refusal_free)

/* Foretells that, for reports only. `file` may be -1. */
bool programs_refuse(const struct program_rules *rules, int file, struct refusal *refusal);
void refusal_free(struct refusal *refusal);
