/* A box's limits: whether this machine can enforce them, and how much of each the box uses. */
#pragma once

#include "box/config.h"
#include "box/json.h"

/* Fails with what the machine lacks, and with how to get that as the hint. It changes nothing. */
int limits_probe(enum limit which, struct error *err);
/* The same for all that are set. */
int limits_check(const struct limits *limits, struct error *err);

/* Gives a live box other limits. waits[N] says that limit N holds only from the next start. */
int limits_update(const char *run_dir, const struct limits *limits, bool waits[LIMITS], struct error *err);

#define USE_UNKNOWN UINT64_MAX

/* The last time that a limit ended or refused something. */
struct limit_hit {
	int64_t time_ms; /* since 1970; 0 for never */
	uint64_t value; /* of the limit, then */
};

struct limits_use {
	uint64_t used[LIMITS]; /* in each limit's unit, or USE_UNKNOWN */
	struct limit_hit hits[LIMITS]; /* since the box last started */
};

/* Takes no lock, and reads two small files. A live box renews the figures every second. */
struct limits_use limits_read_use(const char *run_dir);
/* For an idle box that has been given other files. */
void limits_forget_use(const char *run_dir);
/* LIMITS if there is none. */
enum limit limits_last_hit(const struct limits_use *use);
/* What happened, as a sentence. The caller frees it. */
char *limit_describe_hit(enum limit which, const struct limit_hit *hit);
/* Warns of each limit that the box has hit since it last started. */
void limits_report(const char *run_dir, const char *box);
/* Null for a box that has none. */
json_t *limits_json(const struct options *options, const char *run_dir);
