/* Between the two halves of a refresh: the host is read as the user, and the layer is written as its owner.
 */
#pragma once

#include <sys/stat.h>

#include "box/system.h"

struct bone {
	char *path; /* below "/" */
	mode_t mode;
	uid_t uid; /* as they are in a box */
	gid_t gid;
	struct timespec mtime;
	bool opaque;
};

/* Sorted by path, so a directory comes before what is in it. */
struct bones {
	struct bone *items;
	size_t count;
};
#define cleanup_bones CLEANUP(bones_free)

int bones_find(const char *box_home, const struct subids *ids, struct bones *bones, struct error *err);
const struct bone *bones_at(const struct bones *bones, const char *path);
void bones_free(struct bones *bones);

/* Appends what changes whenever the host's package manager has been at work. */
void packages_stamp(struct buf *stamp);
