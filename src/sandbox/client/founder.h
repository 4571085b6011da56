/*
 * The first process of new namespaces starts as a copy of its caller, as it needs the whole spec to build the
 * mounts. It then executes box-init, which leaves the caller's memory behind before anything of the box's
 * runs.
 */
#pragma once

#include "../mount/plan.h"
#include "../orders.h"
#include "../state.h"

struct founder {
	char *program; /* box-init's real path */
	uid_t uid; /* the caller's, which the new namespace does not know until they are mapped */
	gid_t gid;
	bool has_subids; /* the namespace gets those in the orders too */
	struct orders orders;
};
#define cleanup_founder CLEANUP(founder_free)

/* In the caller, before the fork. The caller then fills in the orders, but for the mounts. */
int founder_prepare(struct founder *founder, enum orders_kind kind, struct error *err);
/* First in the child: drops the caller's session and all descriptors but the orders', which may get new
 * numbers. */
int founder_leave_caller(struct founder *founder, struct error *err);
/* Next, if the box has a cgroup: makes that the root of its cgroup namespace. */
int founder_enter_cgroup(struct founder *founder, struct error *err);
/* The caller after the fork, and the child after that: between them, they map the ids. */
int founder_give_ids(const struct founder *founder, pid_t child, int channel, struct error *err);
int founder_take_ids(const struct founder *founder, struct error *err);
/* Last in the child, right after mounts_build. Returns only if it fails. */
int founder_become_init(struct founder *founder, const struct mounts *mounts, struct error *err);
void founder_free(struct founder *founder);

/* On the host, with the run state claimed: starts a box's init, and returns a connection to it. */
int init_start(const struct sandbox_spec *spec, const struct run_state *state, struct error *err);
