/* Lists what the skeleton has to hold. A user namespace would not show whose the host's files are. */
#include <fcntl.h>
#include <linux/magic.h>
#include <stdlib.h>
#include <string.h>
#include <sys/statvfs.h>
#include <sys/vfs.h>
#include <unistd.h>

#include "box/notice.h"
#include "box/walk.h"
#include "skeleton.h"

#define DEEPEST 100
#define LONGEST_PATH 2048
#define MOST_BONES 1000000
#define ZFS_MAGIC 0x2fc12fc1
#define BCACHEFS_MAGIC 0xca451a4e

const char *const system_places[] = { "/bin", "/etc",  "/lib",	"/lib32", "/lib64", "/libx32",
				      "/opt", "/root", "/sbin", "/usr",	  "/var",   NULL };

/* A mount of any other kind may be remote or made up by a program, and stays read-only. */
static bool is_on_disk(const char *path)
{
	static const uint32_t kinds[] = { EXT4_SUPER_MAGIC, XFS_SUPER_MAGIC, BTRFS_SUPER_MAGIC,
					  F2FS_SUPER_MAGIC, ZFS_MAGIC,	     BCACHEFS_MAGIC };
	struct statfs system;

	if (statfs(path, &system) < 0 || (system.f_flags & ST_RDONLY))
		return false;
	array_each (kind, kinds, COUNT(kinds))
		if ((uint32_t)system.f_type == *kind)
			return true;
	return false;
}

/* By the mode alone, as not even root has a capability over the host's files in a box. */
static bool allows(const struct stat *st, mode_t wanted)
{
	unsigned shift = st->st_uid == geteuid()			       ? 6
			 : st->st_gid == getegid() || group_member(st->st_gid) ? 3
									       : 0;

	return (st->st_mode >> shift & wanted) == wanted;
}

static struct bone *add_bone(struct bones *bones, const struct walk *walk)
{
	struct bone *bone = array_push(bones->items, bones->count);
	const struct stat *st = &walk->st;

	*bone = (struct bone){
		xstrdup(walk->path + 1), st->st_mode, st->st_uid, st->st_gid, st->st_mtim, false
	};
	return bone;
}

/* An ordinary user's own directories need no skeleton, and root's private ones hold no packages. */
static bool is_left_alone(const struct walk *walk, const char *box_home, const struct subids *ids)
{
	const struct stat *st = &walk->st;

	if (!walk->depth)
		return false;
	if (str_equal(walk->path, box_home) || strlen(walk->path) > LONGEST_PATH ||
	    (st->st_dev != walk->in->st.st_dev && !is_on_disk(walk->path)))
		return true;
	return ids->users.own && st->st_uid == ids->users.own && st->st_gid == ids->groups.own;
}

static void add_dir(struct bones *bones, struct walk *walk)
{
	bool is_readable = allows(&walk->st, R_OK | X_OK);
	bool is_private = walk->st.st_uid == geteuid() && !(walk->st.st_mode & S_IROTH);
	struct bone *bone = add_bone(bones, walk);

	if (is_readable && (is_private || str_equal(walk->path, "/var/tmp")))
		return;
	bone->opaque = !is_readable || (walk_enter(walk) < 0 && errno == EACCES);
}

/* Locks, logs and passwords are in these. Elsewhere, a look at each file would cost more than it finds. */
static bool has_closed_files(const char *place)
{
	return str_equal(place, "/etc") || str_equal(place, "/var");
}

static int add_place(const char *place, const char *box_home, const struct subids *ids, struct bones *bones,
		     struct error *err)
{
	cleanup_walk struct walk walk =
		walk_start(AT_FDCWD, place, place, DEEPEST, has_closed_files(place) ? 0 : WALK_ONLY_DIRS);

	while (walk_next(&walk)) {
		if (bones->count >= MOST_BONES) {
			error_set(err, "the system has more than %d directories; the count passed that in %s",
				  MOST_BONES, walk.path);
			return error_hint(err, "Close such a tree to yourself, or go without --root.");
		}
		notice_progress("Listing the system's directories", bones->count, 0);
		if (walk_stat(&walk) < 0)
			continue;
		if (S_ISDIR(walk.st.st_mode) && !is_left_alone(&walk, box_home, ids))
			add_dir(bones, &walk);
		else if (S_ISREG(walk.st.st_mode) && walk.depth && !allows(&walk.st, R_OK))
			add_bone(bones, &walk);
	}
	return 0;
}

static int compare_bones(const void *a, const void *b)
{
	return strcmp(((const struct bone *)a)->path, ((const struct bone *)b)->path);
}

int bones_find(const char *box_home, const struct subids *ids, struct bones *bones, struct error *err)
{
	for (const char *const *place = system_places; *place; place++)
		if (add_place(*place, box_home, ids, bones, err) < 0)
			return -1;
	cleanup_walk struct walk homes = walk_start(AT_FDCWD, SYSTEM_HOMES, SYSTEM_HOMES, 0, 0);

	if (walk_next(&homes) && walk_stat(&homes) == 0 && S_ISDIR(homes.st.st_mode) &&
	    allows(&homes.st, R_OK | X_OK) && is_on_disk(SYSTEM_HOMES))
		add_bone(bones, &homes);
	array_sort(bones->items, bones->count, sizeof(*bones->items), compare_bones);
	return 0;
}

const struct bone *bones_at(const struct bones *bones, const char *path)
{
	return array_find(&(struct bone){ .path = (char *)path }, bones->items, bones->count,
			  sizeof(*bones->items), compare_bones);
}

void bones_free(struct bones *bones)
{
	array_each (bone, bones->items, bones->count)
		free(bone->path);
	free(bones->items);
}
