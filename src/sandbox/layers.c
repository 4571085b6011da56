/* Lower layers that last for one start of a box. */
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <unistd.h>

#include "box/fs.h"
#include "plan.h"

static int make_layer(const char *name)
{
	return mkdir(name, 0700) < 0 ? -1 : open(name, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
}

static bool is_dir_in(const struct strv *lowers, const char *path, struct stat *st)
{
	strv_each (lower, lowers) {
		cleanup_free char *full = path_join(*lower, path);

		if (lstat(full, st) == 0)
			return S_ISDIR(st->st_mode);
	}
	return false;
}

/* Makes those of the directories above `mask` that the lower layers have, and says whether that was all. */
static int make_parents(int layer, const char *mask, const struct strv *lowers, struct strv *made)
{
	path_each_dir (dir, mask) {
		struct stat st;

		if (strv_has(made, dir))
			continue;
		if (!is_dir_in(lowers, dir, &st))
			return false;
		if (mkdirat(layer, dir, 0700) < 0)
			return errno == EEXIST ? false : -1; /* masked as a whole */
		strv_add(made, dir);
	}
	return true;
}

/* A further name for the first is cheaper than a new one. */
static int make_whiteout(int layer, const char *path, const char **first)
{
	if (*first)
		return linkat(layer, *first, layer, path, 0);
	*first = path;
	return mknodat(layer, path, S_IFCHR, 0);
}

int layer_of_masks(const char *name, const struct strv *masks, const struct strv *lowers, struct error *err)
{
	cleanup_strv struct strv sorted = { 0 }, made = { 0 };
	cleanup_close int layer = make_layer(name);
	const char *first = NULL;

	if (layer < 0)
		return error_sys(err, "cannot make a layer of masks");
	strv_extend(&sorted, masks);
	strv_sort(&sorted);
	strv_each (mask, &sorted) {
		/* Under a parent that is only in this layer, a whiteout would show as a broken entry. */
		int wanted = make_parents(layer, *mask, lowers, &made);

		if (wanted < 0 || (wanted && make_whiteout(layer, *mask, &first) < 0))
			return error_sys(err, "cannot mask %s", *mask);
	}
	/* The box sees this layer's directories in place of the real ones. */
	strv_each (dir, &made) {
		struct stat st;

		if (is_dir_in(lowers, *dir, &st) && fs_copy_looks(layer, *dir, &st) < 0)
			return error_sys(err, "cannot mask what is in %s", *dir);
	}
	return fd_take(&layer);
}

/* A large file is only a place to mount the real one, and an unreadable one is left out. */
static int copy_file(int dir, int layer, const char *name, const struct stat *st)
{
	cleanup_close int from = fs_open_beneath(dir, name, O_RDONLY | O_NONBLOCK, 0);

	if (from < 0)
		return 0;
	cleanup_close int to = fs_open_beneath(layer, name, O_WRONLY | O_CREAT | O_EXCL, 0600);

	if (to < 0 || (st->st_size <= LARGEST_COPY && fs_copy_data(from, to, st) < 0))
		return -1;
	return fs_copy_looks(layer, name, st);
}

static int copy_entry(int dir, int layer, const char *name)
{
	char target[PATH_MAX] = "";
	struct stat st;

	if (fstatat(dir, name, &st, AT_SYMLINK_NOFOLLOW) < 0)
		return 0;
	if (S_ISDIR(st.st_mode))
		return mkdirat(layer, name, 0700) < 0 ? -1 : fs_copy_looks(layer, name, &st);
	if (S_ISLNK(st.st_mode) && readlinkat(dir, name, target, sizeof(target) - 1) > 0)
		return symlinkat(target, layer, name);
	return S_ISREG(st.st_mode) ? copy_file(dir, layer, name, &st) : 0;
}

int layer_of_top_level(const char *name, const char *dir, const struct strv *masks, struct error *err)
{
	cleanup_strv struct strv entries = { 0 };
	cleanup_close int from = open(dir, O_PATH | O_DIRECTORY | O_CLOEXEC), layer = make_layer(name);

	if (from < 0 || layer < 0 || fs_list(from, "", &entries) < 0)
		return error_sys(err, "cannot read %s", dir);
	strv_each (entry, &entries)
		if (!strv_has(masks, *entry) && copy_entry(from, layer, *entry) < 0)
			return error_sys(err, "cannot copy %s/%s", dir, *entry);
	return fd_take(&layer);
}
