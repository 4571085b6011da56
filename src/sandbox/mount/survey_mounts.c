/* What the host's mounts mean for a box: second names of hidden places, and a home in several parts. */
#include <errno.h>
#include <fcntl.h>
#include <libmount.h>
#include <string.h>
#include <unistd.h>

#include "box/fs.h"
#include "survey.h"

/* Adds the other names that bind mounts give to `path`. */
static void add_aliases(struct libmnt_table *table, const char *path, struct strv *aliases)
{
	struct libmnt_fs *own = mnt_table_find_mountpoint(table, path, MNT_ITER_BACKWARD), *other;
	const char *rest = own ? path_below(path, mnt_fs_get_target(own)) : NULL;
	struct libmnt_iter *iter = rest ? mnt_new_iter(MNT_ITER_FORWARD) : NULL;

	if (!iter)
		return;
	cleanup_free char *inner = path_join(mnt_fs_get_root(own), rest);

	while (mnt_table_next_fs(table, iter, &other) == 0) {
		const char *below = path_below(inner, mnt_fs_get_root(other));

		if (other == own || !below || mnt_fs_get_devno(other) != mnt_fs_get_devno(own))
			continue;
		cleanup_free char *alias = path_join(mnt_fs_get_target(other), below);

		if (!str_equal(alias, path) && fs_exists(alias))
			strv_add_unique(aliases, alias);
	}
	mnt_free_iter(iter);
}

static void add_if_in_home(struct strv *places, const char *home, const char *path)
{
	if (path_below(path, home))
		strv_add(places, path);
}

/* The places in the home that the box gets in another way. A part of the home would be mounted over them. */
static void find_taken(const struct sandbox_spec *spec, const char *home, struct strv *taken)
{
	for (size_t i = 0; spec->trees && i < spec->trees->count; i++)
		add_if_in_home(taken, home, spec->trees->items[i].path);
	strv_each (path, &spec->options->ro)
		add_if_in_home(taken, home, *path);
	strv_each (path, &spec->options->rw)
		add_if_in_home(taken, home, *path);
	array_each (bind, spec->binds, spec->bind_count)
		add_if_in_home(taken, home, bind->target);
}

/*
 * sshfs mounts first and connects then, so the start of the box that is to serve such a mount must not touch
 * it. Nor is one box's work another's business.
 */
static void add_mounted_boxes(struct libmnt_table *table, struct survey *survey, struct strv *taken)
{
	struct libmnt_iter *iter = mnt_new_iter(MNT_ITER_FORWARD);
	struct libmnt_fs *mounted;

	while (iter && mnt_table_next_fs(table, iter, &mounted) == 0) {
		const char *source = mnt_fs_get_source(mounted), *target = mnt_fs_get_target(mounted);

		if (!str_equal(mnt_fs_get_fstype(mounted), "fuse.sshfs") || !source ||
		    !strstr(source, ".box:") || strstr(source, "fritz.box:") ||
		    !path_below(target, survey->home) || path_below_any(target, taken))
			continue;
		strv_add(&survey->own, target);
		strv_add(taken, target);
	}
	mnt_free_iter(iter);
}

static void add_split_dirs(struct libmnt_table *table, const struct strv *taken, struct survey *survey)
{
	struct libmnt_iter *iter = mnt_new_iter(MNT_ITER_FORWARD);
	struct libmnt_fs *mounted;

	while (iter && mnt_table_next_fs(table, iter, &mounted) == 0) {
		const char *target = mnt_fs_get_target(mounted);

		if (!path_below(target, survey->home))
			continue;
		path_each_dir (dir, target)
			if (str_equal(dir, survey->home) ||
			    (path_below(dir, survey->home) && !path_below_any(dir, taken)))
				strv_add(&survey->split_dirs, dir);
	}
	mnt_free_iter(iter);
	strv_sort(&survey->split_dirs);
}

/* Overlayfs refuses a directory with a mount beneath it, so such a one stays read-only. */
static void drop_split_outliers(struct libmnt_table *table, struct survey *survey)
{
	struct libmnt_iter *iter = survey->outliers.count ? mnt_new_iter(MNT_ITER_FORWARD) : NULL;
	struct libmnt_fs *mounted;

	while (iter && mnt_table_next_fs(table, iter, &mounted) == 0)
		path_each_dir (dir, mnt_fs_get_target(mounted))
			strv_remove(&survey->outliers, dir);
	mnt_free_iter(iter);
}

static void add_home_parts(struct survey *survey, const struct strv *taken, const char *dir)
{
	cleanup_strv struct strv names = { 0 };

	fs_list(AT_FDCWD, dir, &names);
	strv_each (name, &names) {
		cleanup_free char *path = path_join(dir, *name);
		struct stat st;

		if (strv_has_sorted(&survey->split_dirs, path) || strv_has(&survey->own, path) ||
		    lstat(path, &st) < 0)
			continue;
		if (S_ISDIR(st.st_mode) && !path_below_any(path, taken))
			strv_add(&survey->home_parts, path);
		else if (S_ISREG(st.st_mode) && st.st_size > LARGEST_COPY)
			strv_add(&survey->large_files, path);
	}
}

static int find_system(const struct sandbox_spec *spec, struct libmnt_table *table, struct survey *survey,
		       struct error *err)
{
	struct libmnt_iter *iter = mnt_new_iter(MNT_ITER_FORWARD);
	cleanup_strv struct strv points = { 0 }, shared = { 0 };
	struct libmnt_fs *mounted;

	while (iter && mnt_table_next_fs(table, iter, &mounted) == 0)
		strv_add(&points, mnt_fs_get_target(mounted));
	mnt_free_iter(iter);
	find_taken(spec, "/", &shared);
	return survey_system(spec, &points, &shared, survey, err);
}

int survey_mounts(const struct sandbox_spec *spec, struct survey *survey, struct error *err)
{
	struct libmnt_table *table = mnt_new_table_from_file("/proc/self/mountinfo");
	cleanup_strv struct strv taken = { 0 };

	if (!table)
		return error_sys(err, "cannot read the table of mounts");
	add_aliases(table, survey->home, &survey->secrets);
	add_aliases(table, spec->box_home, &survey->own);
	find_taken(spec, survey->home, &taken);
	add_mounted_boxes(table, survey, &taken);
	if (spec->options->home == HOME_OVERLAY)
		add_split_dirs(table, &taken, survey);
	drop_split_outliers(table, survey);
	int result = spec->system_dir ? find_system(spec, table, survey, err) : 0;

	mnt_unref_table(table);
	strv_each (dir, &survey->split_dirs)
		add_home_parts(survey, &taken, *dir);
	return result;
}
