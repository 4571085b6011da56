/*
 * Rebuilds a directory in an overlay's upper layer. First a twin is filled beside it, which changes nothing
 * if it fails; then the original is emptied, and the twin takes its name. No file is ever without a name,
 * and after a crash `take_back.c` finds the two halves.
 */
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdio.h>
#include <sys/random.h>
#include <unistd.h>

#include "../kernel.h"
#include "box/filecopy.h"
#include "box/fs.h"
#include "box/rebuild.h"
#include "box/walk.h"
#include "init.h"

/* A link makes overlayfs copy the file and sync it, which only pays for a large one. */
#define LARGEST_PLAIN_COPY (1 << 20)

/* The twin is `holder`/twin, so that the holder is never empty. */
struct rebuild {
	int parent;
	char *holder;
};

/* Renaming onto a directory that is not empty always fails, but with EXDEV only from a lower layer. */
static bool is_stuck(const struct rebuild *rebuild, int dir, const char *name)
{
	return renameat(dir, name, rebuild->parent, rebuild->holder) < 0 && errno == EXDEV;
}

static int open_dir(int dir, const char *name)
{
	return sys_open_path(dir, name, O_DIRECTORY, RESOLVE_NO_SYMLINKS | RESOLVE_NO_XDEV);
}

/* A lease is refused while someone has the file open for writing, whose writes a copy would miss. */
static bool can_copy(int file, const struct stat *st)
{
	return st->st_size <= LARGEST_PLAIN_COPY && fcntl(file, F_SETLEASE, F_RDLCK) == 0 &&
	       fcntl(file, F_SETLEASE, F_UNLCK) == 0;
}

static int twin_file(int from, int to, const char *name, const struct stat *st)
{
	cleanup_close int source = fs_open_beneath(from, name, O_RDONLY | O_NONBLOCK, 0);

	if (source < 0 || !can_copy(source, st))
		return linkat(from, name, to, name, 0);
	return filecopy_file(source, st, to, name, KEEP_MODE | KEEP_TIMES | KEEP_OWNER);
}

static int copy_looks(int dir, const char *name, const struct stat *st)
{
	return filecopy_owner(dir, name, st) < 0 ? -1 : filecopy_looks(dir, name, st);
}

/* Beside each directory of the walk is its twin. */
static int twin_entry(const struct rebuild *rebuild, struct walk *walk)
{
	int from = walk->in->fd, to = walk->in->beside[0];
	/* This fails at a mount point, which could not be moved along. */
	cleanup_close int entry = sys_open_path(from, walk->name, O_NOFOLLOW, RESOLVE_NO_XDEV);

	if (entry < 0 || fstat(entry, &walk->st) < 0)
		return -1;
	if (S_ISREG(walk->st.st_mode))
		return twin_file(from, to, walk->name, &walk->st);
	if (!S_ISDIR(walk->st.st_mode) || !is_stuck(rebuild, from, walk->name))
		return 0;
	if (mkdirat(to, walk->name, 0700) < 0 || walk_enter_handle(walk, entry) < 0)
		return -1;
	walk->inside->beside[0] = open_dir(to, walk->name);
	return walk->inside->beside[0] < 0 ? -1 : 0;
}

static int fill_twin(const struct rebuild *rebuild, int from, int to)
{
	cleanup_walk struct walk walk = walk_start(from, "", "", REBUILD_DEEPEST, WALK_LEAVING);

	if (!walk_next(&walk) || walk_enter(&walk) < 0 || (walk.inside->beside[0] = open_dir(to, ".")) < 0)
		return -1;
	while (walk_next(&walk) && walk.depth)
		if ((walk.leaving ? copy_looks(walk.in->beside[0], walk.name, &walk.st)
				  : twin_entry(rebuild, &walk)) < 0)
			return -1;
	return 0;
}

static bool is_same(const struct stat *a, const struct stat *b)
{
	return a->st_mode == b->st_mode && a->st_size == b->st_size &&
	       a->st_mtim.tv_sec == b->st_mtim.tv_sec && a->st_mtim.tv_nsec == b->st_mtim.tv_nsec;
}

/* What has no twin, or has changed since it got one, is moved over. */
static int merge_entry(struct walk *walk, const char *twin_name)
{
	int from = walk->in->fd, to = walk->in->beside[0];
	struct stat twin;

	if (walk->leaving)
		return copy_looks(to, twin_name, &walk->st) < 0 ? -1
								: unlinkat(from, walk->name, AT_REMOVEDIR);
	if (walk_stat(walk) < 0)
		return errno == ENOENT ? 0 : -1;
	bool has_twin = fstatat(to, twin_name, &twin, AT_SYMLINK_NOFOLLOW) == 0;

	if (!has_twin || !S_ISDIR(walk->st.st_mode))
		return has_twin && is_same(&walk->st, &twin) ? unlinkat(from, walk->name, 0)
							     : renameat(from, walk->name, to, twin_name);
	cleanup_close int inner = open_dir(from, walk->name);

	if (inner < 0 || walk_enter_handle(walk, inner) < 0)
		return -1;
	walk->inside->beside[0] = open_dir(to, twin_name);
	return walk->inside->beside[0] < 0 ? -1 : 0;
}

/* Removes `from`/`name`, and leaves all that it held in `to`/`twin_name`. */
static int merge(int from, const char *name, int to, const char *twin_name)
{
	cleanup_walk struct walk walk = walk_start(from, name, "", REBUILD_DEEPEST, WALK_LEAVING);

	walk.in->beside[0] = to;
	while (walk_next(&walk))
		if (merge_entry(&walk, walk.depth ? walk.name : twin_name) < 0)
			return -1;
	return 0;
}

static char *path_of(int fd)
{
	cleanup_free char *link = xformat("/proc/self/fd/%d", fd);
	char path[PATH_MAX];
	ssize_t length = readlink(link, path, sizeof(path));

	return xstrndup(path, length < 0 ? 0 : (size_t)length);
}

/* Returns the top of the overlay, where the note is; or -1, if the rebuild has to do without one. */
static int leave_note(int parent, const char *name, const char *note)
{
	cleanup_close int top = open_dir(parent, ".");

	for (int depth = 0, above; depth < PATH_MAX && (above = open_dir(top, "..")) >= 0; depth++) {
		fd_close(&top);
		top = above;
	}
	cleanup_free char *top_path = path_of(top), *parent_path = path_of(parent);
	const char *inside = *top_path ? path_below(parent_path, top_path) : NULL;
	cleanup_free char *path = inside ? path_join(inside, name) : NULL;

	return path && symlinkat(path, top, note) == 0 ? fd_take(&top) : -1;
}

/* The originals may have been synced, so their copies must be before they go. */
static int secure_twin(const struct rebuild *rebuild, int holder, int top)
{
	if (fs_sync_tree(rebuild->parent, rebuild->holder) < 0 || (top >= 0 && fs_sync_path(top, "") < 0) ||
	    mkdirat(holder, REBUILD_MARK, 0700) < 0)
		return -1;
	return fs_sync_path(holder, REBUILD_MARK);
}

/* False if files are left in the twin that the original lacks. */
static bool replace(int parent, const char *name, int holder)
{
	/* If the original cannot be emptied, all goes back, and the rename fails as it would have. */
	bool whole = (merge(parent, name, holder, REBUILD_TWIN) == 0 &&
		      renameat(holder, REBUILD_TWIN, parent, name) == 0) ||
		     merge(holder, REBUILD_TWIN, parent, name) == 0;

	return fs_sync_path(parent, name) == 0 && whole;
}

void rebuild_directory(int parent, const char *name)
{
	uint32_t id;

	if (getrandom(&id, sizeof(id), 0) != sizeof(id))
		return;
	cleanup_free char *holder_name = xformat(REBUILD_PREFIX "%08x", id);
	cleanup_free char *note = xformat("%s" REBUILD_NOTE, holder_name);
	const struct rebuild rebuild = { parent, holder_name };
	cleanup_close int from = open_dir(parent, name);
	struct error ignored;

	if (from < 0 || mkdirat(parent, holder_name, 0700) < 0)
		return;
	cleanup_close int holder = open_dir(parent, holder_name);
	cleanup_close int twin =
		holder < 0 || mkdirat(holder, REBUILD_TWIN, 0700) < 0 ? -1 : open_dir(holder, REBUILD_TWIN);
	bool stuck = twin >= 0 && is_stuck(&rebuild, parent, name);
	cleanup_close int top = stuck ? leave_note(parent, name, note) : -1;
	struct stat st;

	if (stuck && fill_twin(&rebuild, from, twin) == 0 && fstat(from, &st) == 0 &&
	    copy_looks(holder, REBUILD_TWIN, &st) == 0 && secure_twin(&rebuild, holder, top) == 0 &&
	    !replace(parent, name, holder))
		return;
	if (holder >= 0)
		unlinkat(holder, REBUILD_MARK, AT_REMOVEDIR);
	fs_remove_tree(parent, holder_name, &ignored);
	if (top >= 0)
		unlinkat(top, note, 0);
}
