/*
 * Keeps the skeleton in step with the host. It is changed in place, under live boxes too: they see the host's
 * own changes in the same way.
 */
#include "skeleton.h"

#include <errno.h>
#include <fcntl.h>
#include <glob.h>
#include <stdio.h>
#include <string.h>
#include <sys/file.h>
#include <sys/xattr.h>
#include <time.h>
#include <unistd.h>

#include "box/fs.h"
#include "box/notice.h"
#include "box/proc.h"
#include "box/walk.h"

/* In the state directory; and in that. The stamp is there while the files are whole and have their owners. */
#define CACHE "skeleton"
#define FILES "files"
#define STAMP "stamp"
#define RETIRED "retired"
/* What the stamp misses is found after this long. */
#define TRUSTED_SECONDS 3600

/* Where directories come and go without the package manager. */
static const char *const watched[] = {
	"/etc",	       "/opt",		"/opt/*/",	     "/usr/lib/node_modules",
	"/usr/local/", "/usr/local/*/", "/usr/local/lib/*/", "/usr/local/lib/python*/*/",
	"/var",	       "/var/lib",
};

char *skeleton_dir(const char *box_home)
{
	return path_join(box_home, CACHE "/" FILES);
}

static void make_stamp(const struct subids *ids, struct buf *stamp)
{
	buf_printf(stamp, "%u %u %u %u\n", ids->users.own, ids->users.first, ids->groups.own,
		   ids->groups.first);
	packages_stamp(stamp);
	array_each (pattern, watched, COUNT(watched)) {
		glob_t found = { 0 };
		struct stat st;

		glob(*pattern, 0, NULL, &found);
		array_each (path, found.gl_pathv, found.gl_pathc)
			if (stat(*path, &st) == 0)
				buf_printf(stamp, "%s %jd.%ld\n", *path, (intmax_t)st.st_ctime,
					   st.st_ctim.tv_nsec);
		globfree(&found);
	}
}

static bool is_fresh(int cache, const struct buf *stamp)
{
	cleanup_buf struct buf stored = { 0 };
	struct stat st;

	return fstatat(cache, STAMP, &st, 0) == 0 &&
	       (uint64_t)(time(NULL) + 1 - st.st_mtime) < TRUSTED_SECONDS &&
	       fs_read_beneath(cache, STAMP, SIZE_MAX, &stored) == 0 && buf_equal(stamp, &stored);
}

static bool has_time(const struct stat *st, const struct bone *bone)
{
	return st->st_mtim.tv_sec == bone->mtime.tv_sec && st->st_mtim.tv_nsec == bone->mtime.tv_nsec;
}

static int remove_stale(int files, const struct bones *bones, struct error *err)
{
	cleanup_walk struct walk walk = walk_start(files, "", "", WALK_DEEPEST, 0);

	while (walk_next(&walk)) {
		const struct bone *bone = bones_at(bones, walk.path);

		if (walk_is_dir(&walk) && (!walk.depth || (bone && S_ISDIR(bone->mode)))) {
			if (walk_enter(&walk) < 0)
				return error_sys(err, "cannot read %s", walk.path);
			if (!bone || bone->opaque == fs_is_opaque(walk.inside->fd))
				continue;
			if (bone->opaque ? fsetxattr(walk.inside->fd, "user.overlay.opaque", "y", 1, 0)
					 : fremovexattr(walk.inside->fd, "user.overlay.opaque"))
				return error_sys(err, "cannot write %s", walk.path);
		} else if (!bone || walk_stat(&walk) < 0 || !S_ISREG(bone->mode) ||
			   !S_ISREG(walk.st.st_mode) || !has_time(&walk.st, bone)) {
			if (fs_remove_tree(walk.in->fd, walk.name, err) < 0)
				return -1;
		}
	}
	return 0;
}

/* The tools for accounts, su and PAM expect a line for each. None has a password. */
static void make_up_content(const char *path, struct buf *content)
{
	bool of_users = str_equal(path, "etc/shadow");
	cleanup_buf struct buf table = { 0 };
	cleanup_strv struct strv lines = { 0 };

	if (of_users || str_equal(path, "etc/gshadow"))
		fs_read_file(AT_FDCWD, of_users ? "/etc/passwd" : "/etc/group", &table, &(struct error){ 0 });
	strv_split(&lines, buf_text(&table), "\n");
	strv_each (line, &lines)
		if (strchr(*line, ':'))
			buf_printf(content, "%.*s:*::%s\n", (int)strcspn(*line, ":"), *line,
				   of_users ? ":::::" : strrchr(*line, ':') + 1);
}

static int make_bone(int files, const struct bone *bone)
{
	cleanup_buf struct buf content = { 0 };

	if (S_ISDIR(bone->mode) && mkdirat(files, bone->path, 0700) < 0)
		return -1;
	if (S_ISDIR(bone->mode) && !bone->opaque)
		return 0;
	cleanup_close int fd = fs_open_beneath(files, bone->path,
					       bone->opaque ? O_RDONLY : O_WRONLY | O_CREAT | O_EXCL, 0600);

	if (fd < 0 || bone->opaque)
		return fd < 0 ? -1 : fsetxattr(fd, "user.overlay.opaque", "y", 1, 0);
	make_up_content(bone->path, &content);
	return fs_write_all(fd, content.data, content.length);
}

static int dress(int files, const struct bone *bone, const struct subids *ids)
{
	uid_t uid = id_on_host(ids->users, bone->uid);
	gid_t gid = id_on_host(ids->groups, bone->gid);
	struct stat st;

	if (fstatat(files, bone->path, &st, AT_SYMLINK_NOFOLLOW) < 0 ||
	    ((st.st_uid != uid || st.st_gid != gid) && fchownat(files, bone->path, uid, gid, 0) < 0) ||
	    (st.st_mode != bone->mode && fchmodat(files, bone->path, bone->mode & 07777, 0) < 0))
		return -1;
	return has_time(&st, bone)
		       ? 0
		       : utimensat(files, bone->path, (struct timespec[]){ bone->mtime, bone->mtime }, 0);
}

struct refresh {
	int cache;
	const struct subids *ids;
	const struct bones *bones;
};

static int write_bones(void *context, struct buf *out, struct error *err)
{
	const struct refresh *refresh = context;
	const struct bones *bones = refresh->bones;
	cleanup_close int files = fs_mkdirs_beneath(refresh->cache, FILES, 0700);
	size_t made = 0;

	(void)out;
	if (files < 0)
		return error_sys(err, "cannot make " FILES);
	if (remove_stale(files, bones, err) < 0)
		return -1;
	array_each (bone, bones->items, bones->count) {
		notice_progress("Preparing the system for --root", made, bones->count);
		if (make_bone(files, bone) < 0 && errno != EEXIST)
			break;
		made++;
	}
	int code = errno;

	notice_progress_end();
	errno = code;
	if (made < bones->count)
		return error_sys(err, "cannot make %s", bones->items[made].path);
	array_each (bone, bones->items, bones->count)
		if (dress(files, bone, refresh->ids) < 0)
			return error_sys(err, "cannot give %s its owner and mode", bone->path);
	return 0;
}

/* The directory is its own lock. One that was removed meanwhile is made again. */
static int lock_cache(const char *path, struct error *err)
{
	for (;;) {
		struct stat st;

		if (fs_mkdirs(path, 0700, err) < 0)
			return -1;
		cleanup_close int cache = open(path, O_RDONLY | O_DIRECTORY | O_CLOEXEC);

		if (cache < 0 ? errno != ENOENT : flock(cache, LOCK_EX) < 0 || fstat(cache, &st) < 0)
			return error_sys(err, "cannot lock %s", path);
		if (cache >= 0 && st.st_nlink && fs_exists(path))
			return fd_take(&cache);
	}
}

/* One that was made under other subordinate ids can be neither changed nor removed. */
static int put_foreign_aside(int cache, const struct subids *ids, struct error *err)
{
	struct stat st;

	if (fstatat(cache, FILES "/usr", &st, AT_SYMLINK_NOFOLLOW) < 0 ||
	    (id_is_mapped(ids->users, st.st_uid) && id_is_mapped(ids->groups, st.st_gid)))
		return 0;
	cleanup_free char *aside = xformat("earlier-%ju", (uintmax_t)st.st_ino);

	return renameat(cache, FILES, cache, aside) < 0 ? error_sys(err, "cannot put an old skeleton aside")
							: 0;
}

int skeleton_refresh(const char *box_home, const struct subids *ids, struct error *err)
{
	cleanup_free char *path = path_join(box_home, CACHE);
	cleanup_close int cache = lock_cache(path, err);
	cleanup_buf struct buf stamp = { 0 };
	cleanup_bones struct bones bones = { 0 };

	if (cache < 0)
		return -1;
	make_stamp(ids, &stamp);
	if (is_fresh(cache, &stamp))
		return 0;
	/* For the reason: a process that is refused the ids goes on without them. */
	if (subids_try(ids, err) < 0)
		return -1;
	unlinkat(cache, STAMP, 0);
	unlinkat(cache, RETIRED, 0);
	if (put_foreign_aside(cache, ids, err) < 0)
		return -1;
	int found = bones_find(box_home, ids, &bones, err);

	notice_progress_end();
	if (found < 0)
		return -1;
	if (proc_call_as_owner(write_bones, &(struct refresh){ cache, ids, &bones }, NULL, err) < 0)
		return error_wrap(err, "cannot repeat the system's directories in %s", path);
	return fs_write_file(cache, STAMP, stamp.data, stamp.length, 0600, err);
}

int skeleton_retire(const char *box_home, bool (*is_used)(const char *box_home), bool remove,
		    struct error *err)
{
	cleanup_free char *path = path_join(box_home, CACHE);
	size_t count;

	if (!fs_exists(path) || (!remove && fs_exists_in(path, RETIRED)) || is_used(box_home))
		return 0;
	cleanup_close int cache = lock_cache(path, err);

	/* Again, as a box is marked before it takes this lock. */
	if (cache < 0 || is_used(box_home))
		return cache < 0 ? -1 : 0;
	unlinkat(cache, STAMP, 0);
	if (remove)
		return subids_remove_tree(path, err);
	return subids_take_back(path, &(struct strv){ 0 }, 0, &count, err) < 0
		       ? -1
		       : fs_write_file(cache, RETIRED, "", 0, 0600, err);
}
