/* Merges a change set into the files of a directory. */
#include <errno.h>
#include <stdlib.h>
#include <string.h>

#include "../journal/checkout.h"
#include "box/fs.h"
#include "box/threads.h"
#include "box/walk.h"
#include "plan.h"

/* A small file that has been read before its turn. */
struct early_file {
	struct buf content;
	struct oid id; /* none if it has not */
};

static void early_file_free(void *slot)
{
	buf_free(&((struct early_file *)slot)->content);
}

static bool is_unread(const struct item *item)
{
	return !item->read && !item_is_submodule(item);
}

static void read_early(void *context, size_t index, void *slot)
{
	const struct plan *plan = context;
	struct early_file *file = slot;

	if (is_unread(&plan->items[index]) && fs_read_beneath(plan->disk.layers[0], plan->items[index].path,
							      LARGEST_AHEAD, &file->content) == 0)
		file->id = objects_hash_users(plan->objects, &file->content);
	else
		buf_clear(&file->content);
}

static int read_disk(const struct plan *plan, struct item *item, struct early_file *file, struct error *err)
{
	const char *path = item->path;
	bool is_read = !oid_is_none(&file->id);
	struct stat st;

	if (stack_find(&plan->disk, path, &st) < 0) {
		if (errno != ENOENT)
			return error_sys(err, "cannot read %s", path);
		if (item->index_bits & MODE_SKIP_WORKTREE)
			item->disk.now = item->index.now;
		return 0;
	}
	if (S_ISDIR(st.st_mode))
		return 0;
	if (!is_read && stack_read(&plan->disk, path, LIMIT_FILE_SIZE, &file->content) < 0) {
		item->unmergeable = true;
		return errno == EFBIG || errno == EINVAL || errno == ENXIO
			       ? 0
			       : error_sys(err, "cannot read %s", path);
	}
	item->disk_mode = st.st_mode;
	item->disk.now.mode = version_mode_of(st.st_mode);
	unsigned known = item->change ? item->change->before.mode : item->head.now.mode;

	if (plan->set->ignores_modes && S_ISREG(st.st_mode) && S_ISREG(known))
		item->disk.now.mode = known;
	item->disk.now.id = is_read ? file->id : objects_hash_users(plan->objects, &file->content);
	return objects_put_hashed(plan->objects, &file->content, &item->disk.now.id, err);
}

static int read_in_turn(void *context, size_t index, void *slot, struct error *err)
{
	struct plan *plan = context;
	struct item *item = &plan->items[index];

	if (is_unread(item) && read_disk(plan, item, slot, err) < 0)
		return -1;
	item->read = true;
	return 0;
}

int plan_read_disk(struct plan *plan, struct error *err)
{
	const struct ahead job = { plan->count,	   sizeof(struct early_file), plan, read_early, read_in_turn,
				   early_file_free };
	bool any = false;

	array_each (item, plan->items, plan->count)
		any |= !item->read;
	return any ? threads_work_ahead(&job, err) : 0;
}

static int merge_disk(const struct plan *plan, struct item *item, struct error *err)
{
	const struct place *way = &item->way;
	struct place *disk = &item->disk;

	disk->merged = disk->now;
	if (item_is_submodule(item) || item->conflict || version_equal(&way->now, &way->merged))
		return 0;
	if (item->unmergeable) {
		item->conflict = "is not a file that can be merged in the project";
		return 0;
	}
	int status = version_merge(plan->objects, &way->now, &disk->now, &way->merged, &disk->merged, err);

	if (status <= 0)
		return status;
	if (!item->change)
		item->conflict = "would change, and has edits that you have not committed";
	else if (!disk->now.mode)
		item->conflict = "changed in the box and was deleted in the project";
	else if (!way->merged.mode)
		item->conflict = "was deleted in the box and changed in the project";
	else
		item->conflict = CHANGED_IN_BOTH;
	return 0;
}

static bool is_removed(const struct plan *plan, const char *path)
{
	const struct item *item = plan_find(plan, path);

	return item && item->disk_mode && !item->disk.merged.mode && item_changes_disk(item) &&
	       !item->conflict;
}

/* Whether only directories will be left in `dir`; those are added to `dirs`, with `dir` itself. */
static bool only_dirs_remain(const struct plan *plan, const char *dir, struct strv *dirs)
{
	cleanup_walk struct walk walk = stack_walk(dir, WALK_LEAVING);

	while (walk_next(&walk)) {
		if (walk.leaving) {
			strv_add(dirs, walk.path);
			continue;
		}
		if (walk.depth &&
		    (is_removed(plan, walk.path) || stack_find(&plan->disk, walk.path, &walk.st) < 0))
			continue;
		if ((walk.depth && !S_ISDIR(walk.st.st_mode)) || stack_enter(&plan->disk, &walk) < 0)
			return false;
	}
	return true;
}

/* Makes way for a file: the directories above it, and none in its place. */
static void make_way(struct plan *plan, struct item *item, struct strv *kept)
{
	const char *path = item->path;
	cleanup_strv struct strv needed = { 0 }, emptied = { 0 };
	struct stat st;
	bool clash = stack_find(&plan->disk, path, &st) >= 0 && S_ISDIR(st.st_mode) &&
		     !only_dirs_remain(plan, path, &emptied);

	path_each_dir (dir, path) {
		if (clash)
			break;
		if (stack_find(&plan->disk, dir, &st) < 0 || is_removed(plan, dir))
			strv_add(&needed, dir);
		else if (S_ISDIR(st.st_mode))
			strv_add(kept, dir);
		else
			clash = true;
	}
	if (clash) {
		item->conflict = IN_THE_WAY;
		item->blocked = true;
		item->disk.merged = item->disk.now;
		return;
	}
	strv_extend(&plan->needed, &needed);
	strv_extend(&plan->emptied, &emptied);
}

/* As git does, a directory goes with its last file. */
static void find_emptied(struct plan *plan, const struct strv *kept)
{
	cleanup_strv struct strv parents = { 0 };

	array_each (item, plan->items, plan->count)
		if (is_removed(plan, item->path))
			path_each_dir (dir, item->path)
				strv_add(&parents, dir);
	strv_sort(&parents);
	strv_each (dir, &parents) {
		cleanup_strv struct strv dirs = { 0 };
		bool goes = !strv_has_sorted(kept, *dir) && only_dirs_remain(plan, *dir, &dirs);

		/* An empty directory that was there before is the user's, and keeps those above it. */
		strv_each (below, &dirs)
			goes &= strv_has_sorted(&parents, *below);
		if (goes)
			strv_add(&plan->emptied, *dir);
	}
}

int plan_merge_disk(struct plan *plan, struct error *err)
{
	cleanup_strv struct strv kept = { 0 };

	array_each (item, plan->items, plan->count)
		if (merge_disk(plan, item, err) < 0)
			return -1;
	array_each (item, plan->items, plan->count)
		if (item_changes_disk(item) && item->disk.merged.mode && !item->disk_mode)
			make_way(plan, item, &kept);
	strv_sort(&kept);
	find_emptied(plan, &kept);
	strv_sort(&plan->emptied);
	strv_sort(&plan->needed);
	return 0;
}
