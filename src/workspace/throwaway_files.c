/* Changes a throwaway box's files from the host, in its upper directories. */
#include <errno.h>
#include <fcntl.h>
#include <unistd.h>

#include "box/fs.h"
#include "box/throwaway.h"

/* A tree as the box will see it, with the upper directory on top, and a path in it. */
struct spot {
	struct stack stack;
	const char *path;
};
#define cleanup_spot CLEANUP(spot_close)

static void spot_close(struct spot *spot)
{
	stack_close(&spot->stack);
}

static int spot_open(const struct throwaway *throwaway, const char *path, struct spot *spot,
		     struct error *err)
{
	array_each (tree, throwaway->trees.items, throwaway->trees.count) {
		cleanup_strv struct strv layers = { 0 };

		if (!(spot->path = path_below(path, tree->path)))
			continue;
		strv_add(&layers, tree->upper);
		strv_extend(&layers, &tree->lowers);
		return stack_open(&spot->stack, &layers, err);
	}
	error_set(err, "%s is not in the throwaway box", path);
	return -1;
}

/* Returns the upper directory that is to hold the path, with nothing under its name. */
static int make_way(const struct spot *spot, const char *path, struct error *err)
{
	int upper = spot->stack.layers[0];
	cleanup_free char *above = path_dir(path);
	struct stat st;

	/* The first that is no directory is reached through directories alone. */
	path_each_dir (dir, path)
		if (fs_stat_beneath(upper, dir, &st) == 0 && !S_ISDIR(st.st_mode))
			unlinkat(upper, dir, 0);
	cleanup_close int dir = stack_mirror_dirs(&spot->stack, upper, above);

	if (dir < 0)
		return error_sys(err, "cannot make %s in the throwaway box", above);
	return fs_remove_tree(dir, path_base(path), err) < 0 ? -1 : fd_take(&dir);
}

static int cover(const struct spot *spot, const char *path, struct error *err)
{
	struct stat st;

	if (stack_find(&spot->stack, path, &st) < 0)
		return 0;
	cleanup_close int dir = make_way(spot, path, err);

	if (dir >= 0 && mknodat(dir, path_base(path), S_IFCHR, 0) < 0)
		return error_sys(err, "cannot remove %s in the throwaway box", path);
	return dir < 0 ? -1 : 0;
}

int throwaway_remove(const struct throwaway *throwaway, const char *path, struct error *err)
{
	cleanup_spot struct spot spot = { 0 };

	return spot_open(throwaway, path, &spot, err) < 0 ? -1 : cover(&spot, spot.path, err);
}

int throwaway_write(const struct throwaway *throwaway, const char *path, unsigned mode,
		    const struct buf *content, struct error *err)
{
	cleanup_spot struct spot spot = { 0 };

	if (path_below_any(path, &throwaway->box->options.hide))
		return 0;
	cleanup_close int dir =
		spot_open(throwaway, path, &spot, err) < 0 ? -1 : make_way(&spot, spot.path, err);
	cleanup_close int file = -1;

	if (dir < 0)
		return -1;
	if (!S_ISLNK(mode))
		file = openat(dir, path_base(path), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC,
			      mode & S_IXUSR ? 0777 : 0666);
	if (S_ISLNK(mode) ? symlinkat(buf_text(content), dir, path_base(path)) < 0
			  : file < 0 || fs_write_all(file, content->data, content->length) < 0)
		return error_sys(err, "cannot write %s in the throwaway box", spot.path);
	return 0;
}

static bool is_empty_dir(const struct stack *stack, const char *dir)
{
	cleanup_strv struct strv names = { 0 };
	struct stat st;

	if (stack_find(stack, dir, &st) < 0 || !S_ISDIR(st.st_mode) || stack_list(stack, dir, &names) < 0)
		return false;
	strv_each (name, &names) {
		cleanup_free char *path = path_join(dir, *name);

		if (stack_find(stack, path, &st) >= 0)
			return false;
	}
	return true;
}

int throwaway_prune(const struct throwaway *throwaway, const char *path, struct error *err)
{
	cleanup_spot struct spot spot = { 0 };

	if (spot_open(throwaway, path, &spot, err) < 0)
		return -1;
	for (cleanup_free char *dir = path_dir(spot.path); *dir && is_empty_dir(&spot.stack, dir);) {
		cleanup_free char *gone = mem_take(&dir);

		if (cover(&spot, gone, err) < 0)
			return -1;
		dir = path_dir(gone);
	}
	return 0;
}

int throwaway_open_dir(const struct throwaway *throwaway, const char *path, struct error *err)
{
	cleanup_spot struct spot spot = { 0 };

	if (spot_open(throwaway, path, &spot, err) < 0)
		return -1;
	int dir = stack_mirror_dirs(&spot.stack, spot.stack.layers[0], spot.path);

	return dir < 0 ? error_sys(err, "cannot make %s in the throwaway box", spot.path) : dir;
}
