/* Removes trees that an agent has built: of any depth, and with any modes. */
#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <unistd.h>

#include "box/fs.h"
#include "box/walk.h"

/* Deeper directories are moved up to the top, where the next round finds them. */
#define DEEPEST 64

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

static int hoist(const struct walk *walk, int top, unsigned long *hoisted)
{
	cleanup_free char *fresh = xformat(".deep-%d-%lu", (int)getpid(), (*hoisted)++);

	return renameat(walk->in->fd, walk->name, top, fresh);
}

/* Removes a file, or else enters the directory or moves it up. */
static int take_on(struct walk *walk, int top, unsigned long *hoisted)
{
	if (unlinkat(walk->in->fd, walk->name, 0) == 0)
		return 0;
	/* What is mounted in a tree is someone else's. */
	if (errno != EISDIR || (walk->depth && fs_crosses_mount(walk->in->fd, walk->name)))
		return -1;
	cleanup_close int handle = open_with_access(walk->in->fd, walk->name);

	if (handle < 0)
		return -1;
	return walk->depth == DEEPEST ? hoist(walk, top, hoisted) : walk_enter_handle(walk, handle);
}

/* Leaves the top in place if it has moved anything there. */
static int remove_round(int dir, const char *path, unsigned long *hoisted)
{
	cleanup_walk struct walk walk = walk_start(dir, path, "", DEEPEST, WALK_LEAVING);
	unsigned long before = *hoisted;
	int top = -1;

	while (walk_next(&walk) && (walk.depth || *hoisted == before)) {
		if (walk.depth == 1)
			top = walk.in->fd;
		if ((walk.leaving ? unlinkat(walk.in->fd, walk.name, AT_REMOVEDIR)
				  : take_on(&walk, top, hoisted)) < 0 &&
		    errno != ENOENT)
			return -1;
	}
	return 0;
}

int fs_remove_tree(int dir, const char *path, struct error *err)
{
	unsigned long hoisted = 0, before;

	/* To a walk, an empty name is `dir` itself. */
	if (!*path)
		return 0;
	do {
		before = hoisted;
		if (remove_round(dir, path, &hoisted) < 0)
			return error_sys(err, "cannot remove %s", path);
	} while (hoisted != before);
	return 0;
}
