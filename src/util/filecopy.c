#include "box/filecopy.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <linux/fs.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/sendfile.h>
#include <sys/xattr.h>
#include <unistd.h>

#include "box/fs.h"

/*
 * Stops early, with no error, if the file has shrunk. Unlike copy_file_range, sendfile works between any two
 * file systems.
 */
static int copy_range(int from, int to, off_t start, off_t end)
{
	if (start && lseek(to, start, SEEK_SET) < 0)
		return -1;
	while (start < end) {
		ssize_t sent = sendfile(to, from, &start, (size_t)(end - start));

		if (sent == 0)
			break;
		if (sent < 0 && errno != EINTR)
			return -1;
	}
	return 0;
}

static int copy_data(int from, int to, const struct stat *st)
{
	static _Thread_local bool cannot_clone;

	if (st->st_size == 0 || (!cannot_clone && ioctl(to, FICLONE, from) == 0))
		return 0;
	cannot_clone = cannot_clone || errno == EOPNOTSUPP || errno == ENOTTY;
	if (st->st_blocks * 512 >= st->st_size)
		return copy_range(from, to, 0, st->st_size);
	for (off_t start, end = 0; (start = lseek(from, end, SEEK_DATA)) >= 0;) {
		end = lseek(from, start, SEEK_HOLE);
		if (end < 0 || copy_range(from, to, start, end) < 0)
			return -1;
	}
	return errno == ENXIO ? ftruncate(to, st->st_size) : -1;
}

/* Without "opaque", a directory that was removed and made again would get its old files back. */
static int copy_attributes(int from, int to, const struct stat *st)
{
	char names[4096], value[4096];
	ssize_t length = flistxattr(from, names, sizeof(names));

	if (length < 0 && errno != ENOTSUP && errno != ERANGE)
		return -1;
	if (S_ISDIR(st->st_mode) && fs_is_opaque(from) && fsetxattr(to, "user.overlay.opaque", "y", 1, 0) < 0)
		return -1;
	for (const char *name = names; name < names + length; name += strlen(name) + 1) {
		/*
		 * The others of overlayfs describe one mount of this very directory. It would add "impure" at
		 * the first lookup, and tar would take that for a change while it reads.
		 */
		bool wanted = str_starts(name, "user.") &&
			      (!str_starts(name, "user.overlay.") || str_equal(name, "user.overlay.impure") ||
			       str_starts(name, "user.overlay.overlay."));
		ssize_t size = wanted ? fgetxattr(from, name, value, sizeof(value)) : -1;

		if (size >= 0 && fsetxattr(to, name, value, (size_t)size, 0) < 0)
			return -1;
	}
	return 0;
}

static int set_times(int dir, const char *path, const struct stat *st)
{
	return utimensat(dir, path, (struct timespec[]){ st->st_atim, st->st_mtim }, AT_SYMLINK_NOFOLLOW);
}

int filecopy_owner(int dir, const char *path, const struct stat *st)
{
	if (st->st_uid == geteuid() && st->st_gid == getegid())
		return 0;
	if (fchownat(dir, path, st->st_uid, st->st_gid, AT_SYMLINK_NOFOLLOW | AT_EMPTY_PATH) == 0)
		return 0;
	return errno == EINVAL || errno == EPERM ? 0 : -1;
}

/* The attributes go first, as setting one takes the right to write. A new owner would clear the setuid bit.
 */
int filecopy_traits(int from, const struct stat *st, int to, unsigned keeps)
{
	if (((keeps & KEEP_ATTRIBUTES) && copy_attributes(from, to, st) < 0) ||
	    ((keeps & KEEP_OWNER) && filecopy_owner(to, "", st) < 0) ||
	    ((keeps & KEEP_MODE) && fchmod(to, st->st_mode & 07777) < 0))
		return -1;
	return keeps & KEEP_TIMES ? futimens(to, (struct timespec[]){ st->st_atim, st->st_mtim }) : 0;
}

int filecopy_looks(int dir, const char *path, const struct stat *st)
{
	return fchmodat(dir, path, st->st_mode & 07777, 0) < 0 ? -1 : set_times(dir, path, st);
}

/* With O_EXCL, a link at `name` is not followed. */
int filecopy_file(int from, const struct stat *st, int dir, const char *name, unsigned keeps)
{
	mode_t mode = keeps & KEEP_MODE ? 0600 : st->st_mode & 0777;
	cleanup_close int to = openat(dir, name, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, mode);

	return to < 0 || copy_data(from, to, st) < 0 ? -1 : filecopy_traits(from, st, to, keeps);
}

int filecopy_link(int root, const char *path, const struct stat *st, int dir, const char *name)
{
	cleanup_close int link = fs_open_beneath(root, path, O_PATH, 0);
	char target[PATH_MAX + 1] = "";

	if (link < 0 || readlinkat(link, "", target, PATH_MAX) < 0 || symlinkat(target, dir, name) < 0)
		return -1;
	return st ? set_times(dir, name, st) : 0;
}

int filecopy_entry(int from_dir, const char *from_name, int dir, const char *name)
{
	struct stat st;

	if (fstatat(from_dir, from_name, &st, AT_SYMLINK_NOFOLLOW) < 0)
		return -1;
	if (S_ISLNK(st.st_mode))
		return filecopy_link(from_dir, from_name, NULL, dir, name);
	if (!S_ISREG(st.st_mode))
		return mknodat(dir, name, st.st_mode, 0);
	cleanup_close int from = fs_open_beneath(from_dir, from_name, O_RDONLY | O_NONBLOCK, 0);

	return from < 0 ? -1 : filecopy_file(from, &st, dir, name, KEEP_ALL);
}
