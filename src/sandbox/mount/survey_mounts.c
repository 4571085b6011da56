/* What the host's mounts mean for a box: second names of hidden places, and a home in several parts. */
#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <unistd.h>

#include "box/fs.h"
#include "box/mount_table.h"
#include "survey.h"

/* Adds the other names that bind mounts give to `path`. */
static void add_aliases(const struct mount_table *table, const char *path, struct strv *aliases)
{
	const struct mount_entry *own = mount_table_find(table, path);

	if (!own)
		return;
	cleanup_free char *inner = path_join(own->root, path_below(path, own->target));

	array_each (other, table->items, table->count) {
		const char *below = path_below(inner, other->root);

		if (other == own || !below || other->device != own->device)
			continue;
		cleanup_free char *alias = path_join(other->target, below);

		if (!str_equal(alias, path) && fs_exists(alias))
			strv_add_unique(aliases, alias);
	}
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
static void add_mounted_boxes(const struct mount_table *table, struct survey *survey, struct strv *taken)
{
	array_each (mounted, table->items, table->count) {
		const char *source = mounted->source, *target = mounted->target;

		if (!str_equal(mounted->type, "fuse.sshfs") || !strstr(source, ".box:") ||
		    strstr(source, "fritz.box:") || !path_below(target, survey->home) ||
		    path_below_any(target, taken))
			continue;
		strv_add(&survey->own, target);
		strv_add(taken, target);
	}
}

static void add_split_dirs(const struct mount_table *table, const struct strv *taken, struct survey *survey)
{
	array_each (mounted, table->items, table->count) {
		const char *target = mounted->target;

		if (!path_below(target, survey->home))
			continue;
		path_each_dir (dir, target)
			if (str_equal(dir, survey->home) ||
			    (path_below(dir, survey->home) && !path_below_any(dir, taken)))
				strv_add(&survey->split_dirs, dir);
	}
	strv_sort(&survey->split_dirs);
}

/* Overlayfs refuses a directory with a mount beneath it, so such a one stays read-only. */
static void drop_split_outliers(const struct mount_table *table, struct survey *survey)
{
	array_each (mounted, table->items, survey->outliers.count ? table->count : 0)
		path_each_dir (dir, mounted->target)
			strv_remove(&survey->outliers, dir);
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

static int find_system(const struct sandbox_spec *spec, const struct mount_table *table,
		       struct survey *survey, struct error *err)
{
	cleanup_strv struct strv points = { 0 }, shared = { 0 };

	array_each (mounted, table->items, table->count)
		strv_add(&points, mounted->target);
	find_taken(spec, "/", &shared);
	return survey_system(spec, &points, &shared, survey, err);
}

int survey_mounts(const struct sandbox_spec *spec, struct survey *survey, struct error *err)
{
	cleanup_mount_table struct mount_table table = { 0 };
	cleanup_strv struct strv taken = { 0 };

	if (mount_table_read("/proc/self/mountinfo", &table, err) < 0)
		return error_wrap(err, "cannot read the table of mounts");
	add_aliases(&table, survey->home, &survey->secrets);
	add_aliases(&table, spec->box_home, &survey->own);
	find_taken(spec, survey->home, &taken);
	add_mounted_boxes(&table, survey, &taken);
	if (spec->options->home == HOME_OVERLAY)
		add_split_dirs(&table, &taken, survey);
	drop_split_outliers(&table, survey);
	int result = spec->system_dir ? find_system(spec, &table, survey, err) : 0;

	strv_each (dir, &survey->split_dirs)
		add_home_parts(survey, &taken, *dir);
	return result;
}
