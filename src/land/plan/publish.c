/* Copies the objects that a landing needs, and no others, into the project. */
#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>

#include "box/fs.h"
#include "plan.h"

/* Linux writes a file out once it has been dirty for 30 seconds, and looks for those every 5. */
#define UNSYNCED_SECONDS 40

int plan_objects(const struct plan *plan, struct id_list *ids, struct error *err)
{
	array_each (item, plan->items, plan->count)
		if (version_has_blob(&item->index.merged) &&
		    !version_equal(&item->index.merged, &item->index.now) &&
		    objects_is_private(plan->objects, &item->index.merged.id))
			id_list_add(ids, &item->index.merged.id);
	array_each (commit, plan->commits, plan->commit_count)
		if (tree_list_private(plan->objects,
				      commit == plan->commits ? &plan->parent_tree : &commit[-1].tree,
				      &commit->tree, ids, err) < 0)
			return -1;
	return 0;
}

static bool is_recent(int dir, const char *path)
{
	struct stat st;

	return fs_stat_beneath(dir, path, &st) == 0 && st.st_mtime >= time(NULL) - UNSYNCED_SECONDS;
}

/* By default git syncs no loose object, and our commits may rest on one that the user has just made. */
static int sync_recent(int dir, const struct strv *synced)
{
	cleanup_strv struct strv paths = { 0 };

	for (unsigned first = 0; first <= 0xff; first++) {
		cleanup_free char *fan = xformat("%02x", first);
		cleanup_strv struct strv names = { 0 };

		if (!is_recent(dir, fan))
			continue;
		if (fs_list(dir, fan, &names) < 0 && errno != ENOENT)
			return -1;
		strv_add(&paths, fan);
		strv_each (name, &names) {
			cleanup_free char *path = path_join(fan, *name);

			if (!str_starts(*name, "tmp_") && !strv_has_sorted(synced, path) &&
			    is_recent(dir, path))
				strv_add(&paths, path);
		}
	}
	return fs_sync_changes(dir, &paths);
}

/* An object gets its name only once it is on the disk, as git trusts an empty file that has one. */
static int move_in(int dir, const char *stage_name, const struct strv *written, mode_t mode)
{
	cleanup_close int stage = fs_open_beneath(dir, stage_name, O_PATH | O_DIRECTORY, 0);

	if (stage < 0 || fs_sync_paths(stage, written) < 0)
		return -1;
	strv_each (path, written) {
		cleanup_free char *fan = path_dir(*path);

		if ((mkdirat(dir, fan, mode) < 0 && errno != EEXIST) ||
		    renameat(stage, *path, dir, *path) < 0)
			return -1;
	}
	return 0;
}

static int stage_objects(struct objects *objects, const struct id_list *ids, const char *path,
			 const char *stage, mode_t mode, struct strv *written, struct error *err)
{
	cleanup_source struct source *project = objects_new_source(objects);
	cleanup_close int dir = mkdir(stage, mode) < 0 ? -1 : open(stage, O_PATH | O_DIRECTORY | O_CLOEXEC);

	if (dir < 0)
		return error_sys(err, "cannot write in %s", path);
	if (source_add_dir(project, path, err) < 0)
		return -1;
	array_each (id, ids->items, ids->count) {
		if (source_had(project, id))
			continue;
		if (objects_write_loose(objects, id, dir, mode, err) < 0)
			return error_wrap(err, "cannot write to the project's repository");
		strv_add_owned(written, loose_path(id));
	}
	strv_sort(written);
	return 0;
}

int objects_publish(struct objects *objects, const struct id_list *ids, const char *common_dir,
		    struct error *err)
{
	cleanup_free char *path = path_join(common_dir, "objects");
	cleanup_close int dir = open(path, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
	cleanup_strv struct strv written = { 0 };
	struct error ignored;
	char id[ID_SIZE];
	struct stat st;

	if (dir < 0 || fstat(dir, &st) < 0)
		return error_sys(err, "cannot open %s", path);
	store_new_id(id);
	/* If a crash leaves this behind, 'git gc' knows it by its prefix and removes it. */
	cleanup_free char *stage = xformat("%s/tmp_objdir-box-%s", path, id);
	/* The object directory's own mode says who shares the repository. */
	mode_t mask = umask(0), mode = st.st_mode & 07777;
	int result = stage_objects(objects, ids, path, stage, mode, &written, err);

	if (result == 0 && move_in(dir, path_base(stage), &written, mode) < 0)
		result = error_sys(err, "cannot write in %s", path);
	umask(mask);
	fs_remove_tree(dir, path_base(stage), &ignored);
	return result == 0 && sync_recent(dir, &written) < 0 ? error_sys(err, "cannot write in %s", path)
							     : result;
}
