/*
 * The meter measures what a box with limits uses, notes each limit that it hits, and enforces the one on the
 * disk. It is a thread of init: the box could stop or kill a child, and init's own loop may wait for a disk
 * that the box keeps busy.
 */
#pragma once

#include <pthread.h>

#include "../limits/usage.h"
#include "../orders.h"
#include "../state.h"

struct disk_watch {
	int *dirs; /* on the host: all that the box writes to and keeps */
	size_t dir_count;
	int scratch; /* the file system of its /tmp and the like */
	/* The use past which its programs are ended: the limit or, so that a full box can be emptied, more.
	 */
	uint64_t ceiling;
	uint64_t kept, nameless, in_memory; /* as of the last count */
	uint64_t free, taken; /* of the host's file system: now, and by anyone since that count */
	int64_t rested_at, due_at;
};

struct meter {
	pthread_mutex_t lock; /* over all that follows; but the descriptors never change */
	bool running;
	struct limits limits;
	struct usage usage, written;
	struct run_state state;
	const char *log_dir;
	int file, cgroup, entrance;
	struct disk_watch disk;
	uint64_t kills, refusals, cpu_us;
	int64_t sampled_at, logged_ms[LIMITS];
};

/* While the host's files are still in reach. */
int meter_open(struct meter *meter, const struct orders *orders, const char *log_dir, struct error *err);
/* In the box's own files. Starts the thread, if these are the first limits. */
int meter_set(struct meter *meter, const struct limits *limits, struct error *err);
/* The same with the limits that `box set` has left. */
int meter_reload(struct meter *meter, struct error *err);
/* In a child of init that is to run the box's code. Sets errno. */
int meter_confine(const struct meter *meter);
/* Brings all up to date as a command ends. Returns whether the disk limit was hit since it began. */
bool meter_settle(struct meter *meter, int64_t began_ms);
/* Before the box counts as idle. */
void meter_stop(struct meter *meter);

int disk_open(struct disk_watch *disk, const struct strv *dirs, struct error *err);
/* Counts, and takes what is there for granted even if it is more than `limit`. */
void disk_begin(struct disk_watch *disk, uint64_t limit);
/* Whether the box has gone past the ceiling. Unless `now`, it counts only when there is reason to. */
bool disk_is_overrun(struct disk_watch *disk, uint64_t limit, bool now);
uint64_t disk_used(const struct disk_watch *disk);
/* The files that processes hold open after they were deleted. */
uint64_t nameless_bytes(void);
