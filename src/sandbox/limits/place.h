/* Where a box's cgroup can be made. */
#pragma once

#include "cgroup.h"

struct place {
	bool by_systemd;
	char *path; /* of systemd's manager, or else of the cgroup that is the user's to divide */
};
#define cleanup_place CLEANUP(place_free)

/* Fails with what the machine lacks for these limits. */
int place_find(const struct limits *limits, struct place *place, struct error *err);
void place_free(struct place *place);
/* NULL for a limit that needs none. */
const char *place_controller(enum limit which);
/* The caller's own cgroup, as a path that the caller frees. */
char *place_own_cgroup(struct error *err);

bool systemd_runs(void);
/* The cgroup of the user's manager, or for root the system's. The caller frees it. */
char *systemd_manager_cgroup(struct error *err);
/* Moves the caller to a new scope that is its own to divide, and returns that one's path. */
char *systemd_enter_scope(const char *unit, struct error *err);
/* Whether the user's last logout would end a scope that the caller made now. */
bool systemd_ends_at_logout(void);
