/* Two files of the run directory, which only a box with limits has. */
#pragma once

#include "box/limits.h"
#include "box/sandbox_io.h"

/* The limits that `box set` wants init to take up: a struct limits. */
#define LIMITS_FILE "limits"
/* A struct usage, which init rewrites in place. One of another version counts as absent. */
#define USAGE_FILE "usage"
#define USAGE_VERSION 1

struct usage {
	int32_t version;
	int32_t init; /* its pid, by which the figures of an earlier start are told apart */
	int64_t started_ms;
	uint64_t has_cgroup;
	uint64_t kept; /* the part of the disk's use that stays when the box goes idle, or USE_UNKNOWN */
	struct limits_use use; /* with the hits of earlier starts, which their clients may have yet to read */
};

/* False if there is none. */
bool usage_read(int dir, const char *path, struct usage *usage);
/* Whether the box is live, and was started with a cgroup. */
bool usage_has_cgroup(const char *run_dir);
int64_t usage_now_ms(void);
/* A runaway loop is refused all the time, so that is told only now and then. */
bool usage_is_news(enum limit which, int64_t time_ms, int64_t last_told_ms);

/* Tells a command's user of the limits that the box hits while it runs. */
struct tidings {
	const char *run_dir; /* with none it does nothing */
	const char *box; /* NULL for a sandbox that `box set` does not know */
	int64_t since_ms, told_ms[LIMITS];
};

/* With `terminal`, between the lines of the command's output. */
void tidings_tell(struct tidings *tidings, const struct sandbox_terminal *terminal);
/* Before a command starts or joins the box: what its user would otherwise be surprised by. */
void tidings_forewarn(const char *run_dir, const struct limits *limits, bool detached);
