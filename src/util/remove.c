/* Removes trees that an agent has built: of any depth, and with any modes. */
#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <unistd.h>

#include "box/fs.h"

/* Deeper directories are moved up to the top, which bounds the stack and the open descriptors. */
#define DEEPEST 64

struct removal {
	int top;
	unsigned long hoisted;
};

static int open_with_access(int dir, const char *name)
{
	cleanup_close int handle = openat(dir, name, O_PATH | O_DIRECTORY | O_NOFOLLOW | O_CLOEXEC);
	struct stat st;

	if (handle < 0 || fstat(handle, &st) < 0)
		return -1;
	if ((st.st_mode & S_IRWXU) != S_IRWXU) {
		cleanup_free char *link = xformat("/proc/self/fd/%d", handle);

		if (chmod(link, S_IRWXU) < 0)
			return -1;
	}
	return fd_take(&handle);
}

static int hoist(struct removal *removal, int dir, const char *name)
{
	cleanup_free char *fresh = xformat(".deep-%d-%lu", (int)getpid(), removal->hoisted++);

	return renameat(dir, name, removal->top, fresh);
}

static int remove_entry(struct removal *removal, int dir, const char *name, int depth)
{
	if (unlinkat(dir, name, 0) == 0 || errno == ENOENT)
		return 0;
	if (errno != EISDIR)
		return -1;
	cleanup_close int fd = open_with_access(dir, name);
	unsigned long hoisted;

	if (fd < 0)
		return errno == ENOENT ? 0 : -1;
	if (depth == DEEPEST)
		return hoist(removal, dir, name);
	if (depth == 0)
		removal->top = fd;
	do {
		cleanup_strv struct strv names = { 0 };

		hoisted = removal->hoisted;
		if (fs_list(fd, "", &names) < 0 && errno != ENOENT)
			return -1;
		strv_each (child, &names)
			if (remove_entry(removal, fd, *child, depth + 1) < 0)
				return -1;
	} while (depth == 0 && hoisted != removal->hoisted);
	return unlinkat(dir, name, AT_REMOVEDIR) == 0 || errno == ENOENT ? 0 : -1;
}

int fs_remove_tree(int dir, const char *path, struct error *err)
{
	struct removal removal = { .top = -1 };

	return remove_entry(&removal, dir, path, 0) < 0 ? error_sys(err, "cannot remove %s", path) : 0;
}
