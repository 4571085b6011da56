/* The one safe way to reach a path under a root that someone else can change. */
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <linux/openat2.h>
#include <string.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "box/fs.h"

int fs_open_beneath(int root, const char *path, int flags, mode_t mode)
{
	struct open_how how = {
		.flags = (uint64_t)(flags | O_CLOEXEC | O_NOFOLLOW | (flags & O_PATH ? 0 : O_NOCTTY)),
		.mode = flags & O_CREAT ? mode : 0,
		.resolve = RESOLVE_BENEATH | RESOLVE_NO_SYMLINKS,
	};

	return (int)syscall(SYS_openat2, root, *path ? path : ".", &how, sizeof(how));
}

bool fs_crosses_mount(int root, const char *path)
{
	struct open_how how = { .flags = O_PATH | O_CLOEXEC | O_NOFOLLOW,
				.resolve = RESOLVE_NO_SYMLINKS | RESOLVE_NO_XDEV };
	cleanup_close int fd = (int)syscall(SYS_openat2, root, path, &how, sizeof(how));

	return fd < 0 && errno == EXDEV;
}

int fs_stat_beneath(int root, const char *path, struct stat *st)
{
	cleanup_close int fd = fs_open_beneath(root, path, O_PATH, 0);

	return fd < 0 ? -1 : fstat(fd, st);
}

int fs_open_parent(int root, const char *path)
{
	cleanup_free char *dir = path_dir(path);

	return fs_open_beneath(root, dir, O_PATH | O_DIRECTORY, 0);
}

int fs_mkdirs_beneath(int root, const char *path, mode_t mode)
{
	cleanup_strv struct strv parts = { 0 };
	cleanup_close int dir = fs_open_beneath(root, path, O_RDONLY | O_DIRECTORY, 0);

	if (dir >= 0 || errno != ENOENT)
		return fd_take(&dir);
	strv_split(&parts, path, "/");
	strv_each (part, &parts) {
		cleanup_close int parent = fd_take(&dir);
		int at = parent < 0 ? root : parent;

		if (mkdirat(at, *part, mode) < 0 && errno != EEXIST)
			return -1;
		dir = fs_open_beneath(at, *part, O_RDONLY | O_DIRECTORY, 0);
		if (dir < 0)
			return -1;
	}
	return fd_take(&dir);
}

bool fs_is_absent(int code)
{
	return code == ENOENT || code == ENOTDIR || code == ELOOP;
}

static int read_link(int root, const char *path, struct buf *out)
{
	cleanup_close int fd = fs_open_beneath(root, path, O_PATH, 0);
	ssize_t length = fd < 0 ? -1 : readlinkat(fd, "", buf_reserve(out, PATH_MAX), PATH_MAX);

	if (length < 0)
		return -1;
	buf_grew(out, (size_t)length);
	return 0;
}

int fs_read_beneath(int root, const char *path, size_t limit, struct buf *out)
{
	/* Without O_NONBLOCK, a FIFO in the file's place would hang us. */
	cleanup_close int fd = fs_open_beneath(root, path, O_RDONLY | O_NONBLOCK, 0);
	struct stat st;

	if (fd < 0)
		return errno == ELOOP ? read_link(root, path, out) : -1;
	if (fstat(fd, &st) < 0)
		return -1;
	if (!S_ISREG(st.st_mode) || (uint64_t)st.st_size > limit) {
		errno = S_ISREG(st.st_mode) ? EFBIG : EINVAL;
		return -1;
	}
	buf_reserve(out, (size_t)st.st_size + 1);
	return fs_read_all(fd, limit, out);
}

bool fs_same_content(int a, int b, const char *path)
{
	cleanup_close int first = fs_open_beneath(a, path, O_RDONLY | O_NONBLOCK, 0);
	cleanup_close int second = fs_open_beneath(b, path, O_RDONLY | O_NONBLOCK, 0);
	char one[16384], two[sizeof(one)];

	if (first < 0 || second < 0)
		return false;
	for (;;) {
		ssize_t got = read(first, one, sizeof(one));

		if (got < 0 || read(second, two, sizeof(two)) != got || memcmp(one, two, (size_t)got) != 0)
			return false;
		if (got == 0)
			return true;
	}
}
