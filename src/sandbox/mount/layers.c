/* Lower layers that last for one start of a box. */
#include <errno.h>
#include <fcntl.h>
#include <unistd.h>

#include "../kernel.h"
#include "box/filecopy.h"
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

/* The survey resolved the links on the way to a secret, so one that leads there now is new. */
static int check_link(const char *live, const char *mask)
{
	if (!fs_exists_in(live, mask))
		return 0;
	errno = EAGAIN;
	return -1;
}

/*
 * Makes those of the directories above `mask` that the lower layers have, and says whether that was all.
 * `live` is the lower layer if the host can change it, or NULL. Many masks share an `absent` directory.
 */
static int make_parents(int layer, const char *mask, const struct strv *lowers, const char *live,
			struct strv *made, struct strv *absent)
{
	path_each_dir (dir, mask) {
		struct stat st = { 0 };

		if (strv_has(made, dir))
			continue;
		if (strv_has(absent, dir))
			return false;
		if (!is_dir_in(lowers, dir, &st)) {
			if (live && S_ISLNK(st.st_mode))
				return check_link(live, mask);
			strv_add(absent, dir);
			return false;
		}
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

int layer_of_masks(const char *name, const struct mount_step *step, const struct strv *lowers,
		   struct error *err)
{
	cleanup_strv struct strv sorted = { 0 }, made = { 0 }, absent = { 0 };
	cleanup_close int layer = make_layer(name);
	const char *first = NULL;

	if (layer < 0)
		return error_sys(err, "cannot make a layer of masks");
	strv_extend(&sorted, &step->masks);
	strv_sort(&sorted);
	strv_each (mask, &sorted) {
		/* Under a parent that is only in this layer, a whiteout would show as a broken entry. */
		int wanted = make_parents(layer, *mask, lowers, step->source, &made, &absent);

		if (wanted < 0 || (wanted && make_whiteout(layer, *mask, &first) < 0))
			return error_sys(err, "cannot mask %s", *mask);
	}
	/* The box sees this layer's directories in place of the real ones. */
	strv_each (dir, &made) {
		struct stat st;

		if (is_dir_in(lowers, *dir, &st) &&
		    ((step->kind == STEP_SYSTEM && filecopy_owner(layer, *dir, &st) < 0) ||
		     filecopy_looks(layer, *dir, &st) < 0))
			return error_sys(err, "cannot mask what is in %s", *dir);
	}
	return fd_take(&layer);
}

/* A large file is only a place to mount the real one, and an unreadable one is left out. */
static int copy_file(int dir, int layer, const char *name, bool will_be_shared)
{
	cleanup_close int from = fs_open_beneath(dir, name, O_RDONLY | O_NONBLOCK, 0);
	struct stat st;

	if (from < 0 || fstat(from, &st) < 0 || !S_ISREG(st.st_mode))
		return 0;
	if (st.st_size > LARGEST_COPY && !will_be_shared) {
		errno = EAGAIN;
		return -1;
	}
	if (st.st_size > LARGEST_COPY)
		st.st_size = 0;
	return filecopy_file(from, &st, layer, name, KEEP_MODE | KEEP_TIMES);
}

static int copy_entry(int dir, int layer, const char *name, bool will_be_shared)
{
	struct stat st;

	if (fstatat(dir, name, &st, AT_SYMLINK_NOFOLLOW) < 0)
		return 0;
	if (S_ISDIR(st.st_mode))
		return mkdirat(layer, name, 0700) < 0 ? -1 : filecopy_looks(layer, name, &st);
	if (S_ISLNK(st.st_mode))
		return filecopy_link(dir, name, NULL, layer, name) < 0 && errno != ENOENT ? -1 : 0;
	return S_ISREG(st.st_mode) ? copy_file(dir, layer, name, will_be_shared) : 0;
}

int layer_of_top_level(const char *name, const struct mount_step *step, const struct strv *large_files,
		       struct error *err)
{
	cleanup_strv struct strv entries = { 0 };
	cleanup_close int layer = make_layer(name);
	cleanup_close int from =
		layer < 0 ? -1 : sys_open_path(AT_FDCWD, step->source, O_DIRECTORY, RESOLVE_NO_SYMLINKS);

	if (from < 0 || fs_list(from, "", &entries) < 0)
		return error_sys(err, "cannot read %s", step->source);
	strv_each (entry, &entries) {
		cleanup_free char *path = path_join(step->source, *entry);

		if (!strv_has(&step->masks, *entry) &&
		    copy_entry(from, layer, *entry, strv_has(large_files, path)) < 0)
			return error_sys(err, "cannot copy %s", path);
	}
	return fd_take(&layer);
}
