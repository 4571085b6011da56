/* The writable system of a --root box: what is kept of it in the state directory. */
#pragma once

#include "box/subids.h"

/* The directories that such a box can change, where they are no links. Ends with NULL. */
extern const char *const system_places[];
/* In this and in "/" it can add to what is there, which stays read-only. */
#define SYSTEM_HOMES "/home"

/* In a state's directory. */
#define SYSTEM_DIR "system"
/* In that: all that checkpoints and forks copy; and in this, the upper directory, which stands for "/". */
#define SYSTEM_KEPT "kept"
#define SYSTEM_UPPER SYSTEM_KEPT "/upper"
#define SYSTEM_CONTAINERS SYSTEM_KEPT "/containers"

/*
 * Overlayfs cannot copy a directory up if its owner is not mapped, so a layer above the host's repeats them
 * all, empty and with owners that are. What the user cannot read is empty there too, and hides the host's.
 * All boxes share it. These give its path, and bring it up to date if the host may have changed.
 */
char *skeleton_dir(const char *box_home);
int skeleton_refresh(const char *box_home, const struct subids *ids, struct error *err);
/*
 * Unless `is_used` says that it is, makes it the user's, so that no file of another id is left, or with
 * `remove` deletes it.
 */
int skeleton_retire(const char *box_home, bool (*is_used)(const char *box_home), bool remove,
		    struct error *err);

/*
 * The host's files show through, so its upgrades reach a box, but not the package database that the box has
 * written. Unless the box `is_live`, this carries them over; and it warns of what it cannot.
 */
int packages_follow_host(const char *system_dir, const char *box, bool is_live, struct error *err);

struct package_change {
	char *name, *before, *after; /* versions; NULL where it is not installed */
};
struct package_changes {
	struct package_change *items; /* by name */
	size_t count;
};
/* What the box has installed, upgraded and removed, as far as they are dpkg's. */
int packages_compare(const char *system_dir, struct package_changes *changes, struct error *err);
void package_changes_free(struct package_changes *changes);

/* Texts of dpkg's status file: the host's when the box's was last in step with it, and both as they are. */
struct package_merge {
	const char *base, *host, *box;
	struct buf merged, next_base;
	struct strv followed; /* the host alone has changed these */
	struct strv clashes; /* both have, or the host has removed what the box's own depend on */
};
#define cleanup_package_merge CLEANUP(package_merge_free)
void packages_merge(struct package_merge *merge);
void package_merge_free(struct package_merge *merge);
