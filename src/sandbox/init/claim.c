/*
 * A file of the host's system has an owner that the box lacks, so overlayfs can neither copy it up nor let
 * root change it. Just before a call that would, a copy with one of the box's owners takes its name. That
 * is done through the overlay and with no more rights than the box's root has.
 */
#include <errno.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>

#include "../kernel.h"
#include "box/filecopy.h"
#include "box/fs.h"
#include "init.h"

#define NOBODY 65534

/* Where a call has the file that it changes. An argument that it lacks is -1. */
static const struct operand_place {
	enum trapped_call kind;
	int dir, path, flags;
	bool follows; /* a last link, unless the flags have `reverse` */
	uint64_t reverse;
} places[] = {
	{ CALL_OPEN, -1, 0, 1, true, O_NOFOLLOW },
	{ CALL_OPENAT, 0, 1, 2, true, O_NOFOLLOW },
	{ CALL_CHANGE, -1, 0, -1, true, 0 },
	{ CALL_CHANGE_LINK, -1, 0, -1, false, 0 },
	{ CALL_CHMODAT, 0, 1, -1, true, 0 },
	{ CALL_CHOWNAT, 0, 1, 4, true, AT_SYMLINK_NOFOLLOW },
	{ CALL_TOUCH, 0, 1, 3, true, AT_SYMLINK_NOFOLLOW },
	{ CALL_LINK, -1, 0, -1, false, 0 },
	{ CALL_LINKAT, 0, 1, 4, false, AT_SYMLINK_FOLLOW },
	{ CALL_RENAME, -1, 0, -1, false, 0 },
	{ CALL_RENAMEAT, 0, 1, -1, false, 0 },
	{ CALL_RENAMEAT2, 0, 1, -1, false, 0 },
};

static int open_operand(const struct seccomp_notif *call, const struct operand_place *place, struct stat *st)
{
	const __u64 *args = call->data.args;
	bool follows = place->follows != (place->flags >= 0 && (args[place->flags] & place->reverse));
	cleanup_buf struct buf path = { 0 };

	if (!caller_read_string(call, args[place->path], PATH_MAX, &path))
		return -1;
	cleanup_close int file = caller_open(call, place->dir < 0 ? AT_FDCWD : (int)args[place->dir],
					     buf_text(&path), follows ? 0 : O_NOFOLLOW);

	if (file < 0 || fstat(file, st) < 0 || (!S_ISREG(st->st_mode) && !S_ISLNK(st->st_mode)))
		return -1;
	return fd_take(&file);
}

static bool is_hosts(const struct subids *ids, const struct stat *st)
{
	return !id_is_mapped(ids->users, st->st_uid) || !id_is_mapped(ids->groups, st->st_gid);
}

/*
 * Such a file shows as nobody's, and a program that replaces it, as `sed -i` does, gives its new version
 * that owner.
 */
static bool inherits_nobody(const struct subids *ids, const struct seccomp_notif *call,
			    const struct operand_place *place, const struct stat *st)
{
	struct operand_place other = { .dir = place->dir < 0 ? -1 : 2,
				       .path = place->dir < 0 ? 1 : 3,
				       .flags = -1 };
	bool renames =
		place->kind == CALL_RENAME || place->kind == CALL_RENAMEAT || place->kind == CALL_RENAMEAT2;
	struct stat replaced;
	cleanup_close int target = renames && st->st_uid == id_on_host(ids->users, NOBODY)
					   ? open_operand(call, &other, &replaced)
					   : -1;

	return target >= 0 && is_hosts(ids, &replaced);
}

static bool is_same_file(int dir, const char *name, const struct stat *st)
{
	struct stat now;

	return fs_stat_beneath(dir, name, &now) == 0 && now.st_dev == st->st_dev && now.st_ino == st->st_ino;
}

/* Whose the file really is cannot be seen from a user namespace. It is taken to belong with its directory. */
static unsigned choose_id(struct id_range range, unsigned own, unsigned of_dir, bool is_replaced)
{
	if (!is_replaced && id_is_mapped(range, own))
		return id_in_box(range, own);
	return of_dir == range.own ? 0 : id_in_box(range, of_dir);
}

bool claim_find(const struct init *init, const struct seccomp_notif *call, enum trapped_call kind,
		struct claim *claim)
{
	const struct subids *ids = init->mounts.ids;
	const struct operand_place *place = NULL;
	char path[PATH_MAX + 1] = "";
	struct stat dir;

	array_each (known, places, COUNT(places))
		if (known->kind == kind)
			place = known;
	if (!ids || !place || ids_is_user(init, (pid_t)call->pid))
		return false;
	cleanup_close int file = open_operand(call, place, &claim->st);

	if (file < 0)
		return false;
	claim->only_owner = !is_hosts(ids, &claim->st);
	if (claim->only_owner && !inherits_nobody(ids, call, place, &claim->st))
		return false;
	cleanup_free char *link = xformat("/proc/self/fd/%d", file);
	cleanup_free char *above = readlink(link, path, PATH_MAX) < 0 ? NULL : path_dir(path);

	claim->dir = above ? sys_open_path(AT_FDCWD, above, O_DIRECTORY, RESOLVE_NO_SYMLINKS) : -1;
	claim->name = xstrdup(path_base(path));
	if (claim->dir < 0 || fstat(claim->dir, &dir) < 0 || !mounts_is_system(&init->mounts, dir.st_dev) ||
	    !is_same_file(claim->dir, claim->name, &claim->st))
		return false;
	claim->st.st_uid = choose_id(ids->users, claim->st.st_uid, dir.st_uid, claim->only_owner);
	claim->st.st_gid = choose_id(ids->groups, claim->st.st_gid, dir.st_gid, claim->only_owner);
	return true;
}

/* One that the user may not read starts empty. It is on the disk before it hides the host's. */
static int copy(const struct claim *claim, const char *temporary)
{
	struct stat st = claim->st;

	if (S_ISLNK(st.st_mode))
		return filecopy_link(claim->dir, claim->name, &st, claim->dir, temporary) < 0
			       ? -1
			       : filecopy_owner(claim->dir, temporary, &st);
	cleanup_close int from = fs_open_beneath(claim->dir, claim->name, O_RDONLY | O_NONBLOCK, 0);

	if (from < 0 && errno != EACCES)
		return -1;
	if (from < 0)
		st.st_size = 0;
	if (filecopy_file(from, &st, claim->dir, temporary, KEEP_MODE | KEEP_TIMES | KEEP_OWNER) < 0)
		return -1;
	cleanup_close int made = fs_open_beneath(claim->dir, temporary, O_RDONLY | O_NONBLOCK, 0);

	return made < 0 ? -1 : fsync(made);
}

void claim_carry_out(const struct claim *claim)
{
	cleanup_free char *temporary = xformat(".box-claim-%jx", (uintmax_t)claim->st.st_ino);

	if (claim->only_owner) {
		filecopy_owner(claim->dir, claim->name, &claim->st);
		return;
	}
	unlinkat(claim->dir, temporary, 0);
	if (copy(claim, temporary) < 0 || !is_same_file(claim->dir, claim->name, &claim->st) ||
	    renameat(claim->dir, temporary, claim->dir, claim->name) < 0)
		unlinkat(claim->dir, temporary, 0);
}

void claim_free(struct claim *claim)
{
	fd_close(&claim->dir);
	free(claim->name);
}
