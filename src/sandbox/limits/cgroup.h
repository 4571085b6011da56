/*
 * The cgroup that holds a box's commands. Init is outside it, so no limit ends init or starves it. The box's
 * cgroup namespace has it as its root, and with `nsdelegate` the kernel lets nobody in there change its
 * limits or leave it.
 */
#pragma once

#include "box/limits.h"

#define CGROUP_ROOT "/sys/fs/cgroup"

/* Whether it takes a cgroup to enforce these. */
bool cgroup_is_needed(const struct limits *limits);

struct cgroup {
	char *path;
	/*
	 * The directory, its cgroup.procs, and that of the maker's own cgroup. The kernel judges a move by
	 * who opened the file, so these are opened outside the box's namespaces.
	 */
	int dir, entrance, exit;
};
#define CGROUP_INIT \
	{ \
		NULL, -1, -1, -1 \
	}
#define cleanup_cgroup CLEANUP(cgroup_close)

/*
 * With the run state claimed. Under systemd this moves the caller to a new scope, where init can follow. The
 * cgroup is removed when the box goes idle.
 */
int cgroup_make(struct cgroup *cgroup, const char *name, const char *run_dir, const struct limits *limits,
		struct error *err);
void cgroup_close(struct cgroup *cgroup);
/* Of a live box that was started with one. */
int cgroup_change(const char *run_dir, const struct limits *limits, struct error *err);

/* Moves the caller to the cgroup whose cgroup.procs this is. Sets errno. */
int cgroup_join(int procs);
/* Gives the caller a cgroup namespace whose root is the box's cgroup, and leaves it outside. */
int cgroup_make_namespace(int entrance, int exit, struct error *err);

/* The number after `key` in one of its files, or with "" the first. USE_UNKNOWN if there is none. */
uint64_t cgroup_number(int dir, const char *file, const char *key);
/* Less the cached files, which the kernel drops before it ends a program. */
uint64_t cgroup_memory_used(int dir);
