/*
 * The mounts that this process has, as /proc/self/mountinfo lists them. libmount reads that too, but loading
 * it and the three libraries behind it would add a tenth to each start of a box.
 */
#pragma once

#include <sys/types.h>

#include "box/text.h"

struct mount_entry {
	dev_t device;
	char *root; /* what is mounted, by its path in its file system */
	char *target, *type, *source;
};

struct mount_table {
	struct mount_entry *items;
	size_t count;
	struct buf text; /* which the entries point into */
};
#define cleanup_mount_table CLEANUP(mount_table_free)

/* Fails on a line that it does not understand, as that mount could be a second name for a secret. */
int mount_table_read(const char *file, struct mount_table *table, struct error *err);
/* The last mount on the nearest mount point at or above `path`, or NULL. */
const struct mount_entry *mount_table_find(const struct mount_table *table, const char *path);
void mount_table_free(struct mount_table *table);
