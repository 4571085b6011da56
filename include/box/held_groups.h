/* Folds the paths that do not land into lines: a directory is one line with a count. */
#pragma once

#include "box/show.h"

/* Paths that do not land and are listed as one. */
struct held_group {
	char *path; /* ends with a slash if it is a directory */
	const struct change *first;
	size_t files;
	bool box_tracks, mixed_status;
};
struct held_groups {
	struct held_group *items;
	size_t count;
};
#define cleanup_groups CLEANUP(held_groups_free)
void held_groups_find(const struct change_set *set, struct held_groups *groups);
void held_groups_free(struct held_groups *groups);
