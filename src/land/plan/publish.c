/* Copies the objects that a landing needs, and no others, into the project. */
#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>
#include <unistd.h>

#include "box/fs.h"
#include "plan.h"

/* Linux writes a file out once it has been dirty for 30 seconds, and looks for those every 5. */
#define UNSYNCED_SECONDS 40
/* As in git's fetch. Fifty packs, however small, make git repack all that it has. */
#define FEWEST_PACKED 100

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

/*
 * The new names, and the user's new objects: by default git syncs no loose one, and our commits may rest on
 * one that the user has just made.
 */
static int sync_recent(int dir, const struct strv *synced)
{
	cleanup_strv struct strv paths = { 0 };

	strv_each (path, synced)
		strv_add_owned(&paths, path_dir(*path));
	if (is_recent(dir, "pack"))
		strv_add(&paths, "pack");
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

/* Files in the object directory that wait for their names. 'git gc' removes any that a crash leaves. */
struct drafts {
	int dir;
	mode_t mode; /* the directory's own, which says who shares the repository */
	char id[ID_SIZE];
	struct strv names, targets;
};

static void drafts_free(struct drafts *drafts)
{
	strv_each (name, &drafts->names)
		unlinkat(drafts->dir, *name, 0);
	strv_free(&drafts->names);
	strv_free(&drafts->targets);
	fd_close(&drafts->dir);
}

static int add_draft(struct drafts *drafts)
{
	strv_addf(&drafts->names, "tmp_box-%s-%zu", drafts->id, drafts->names.count);
	int file = openat(drafts->dir, drafts->names.items[drafts->names.count - 1],
			  O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, drafts->mode & 0444);

	/* Not by the umask, which other threads have too. Some file systems have no modes to set. */
	if (file >= 0)
		fchmod(file, drafts->mode & 0444);
	return file;
}

static int make_holder(const struct drafts *drafts, const char *name)
{
	if (mkdirat(drafts->dir, name, drafts->mode) < 0)
		return errno == EEXIST ? 0 : -1;
	cleanup_close int holder = fs_open_beneath(drafts->dir, name, O_RDONLY | O_DIRECTORY, 0);
	struct stat st;

	if (holder < 0 || fstat(holder, &st) < 0)
		return -1;
	if ((st.st_mode ^ drafts->mode) & 0777)
		fchmod(holder, drafts->mode);
	return 0;
}

static int draft_loose(struct drafts *drafts, struct objects *objects, const struct id_list *ids,
		       struct error *err)
{
	array_each (id, ids->items, ids->count) {
		cleanup_buf struct buf bytes = { 0 };

		if (objects_encode_loose(objects, id, &bytes, err) < 0)
			return -1;
		cleanup_close int file = add_draft(drafts);

		if (file < 0 || fs_write_all(file, bytes.data, bytes.length) < 0)
			return error_sys(err, "cannot write an object");
		strv_add_owned(&drafts->targets, loose_path(id));
	}
	return 0;
}

/* Git finds a pack by its index, which so comes last. */
static int draft_packs(struct drafts *drafts, struct objects *objects, const struct id_list *ids,
		       struct error *err)
{
	for (size_t next = 0; next < ids->count;) {
		cleanup_close int pack = add_draft(drafts), index = pack < 0 ? -1 : add_draft(drafts);
		struct pack_files files = { .pack = pack, .index = index };

		if (index < 0)
			return error_sys(err, "cannot write a pack");
		if (objects_pack(objects, ids, &next, &files, err) < 0)
			return -1;
		strv_addf(&drafts->targets, "pack/pack-%s.pack", oid_text(&files.name).text);
		strv_addf(&drafts->targets, "pack/pack-%s.idx", oid_text(&files.name).text);
	}
	return 0;
}

/* An object gets its name only once it is on the disk, as git trusts an empty file that has one. */
static int install(struct drafts *drafts)
{
	if (fs_sync_paths(drafts->dir, &drafts->names) < 0)
		return -1;
	for (size_t i = 0; i < drafts->names.count; i++) {
		cleanup_free char *holder = path_dir(drafts->targets.items[i]);

		if (make_holder(drafts, holder) < 0 ||
		    renameat(drafts->dir, drafts->names.items[i], drafts->dir, drafts->targets.items[i]) < 0)
			return -1;
	}
	strv_free(&drafts->names);
	strv_sort(&drafts->targets);
	return sync_recent(drafts->dir, &drafts->targets);
}

static int compare_ids(const void *a, const void *b)
{
	return oid_compare(a, b);
}

/* Each once, in their order. */
static int list_lacking(struct objects *objects, const struct id_list *ids, const char *dir,
			struct id_list *lacking, struct error *err)
{
	cleanup_source struct source *project = objects_new_source(objects);
	cleanup_ids struct id_list sorted = { 0 };
	cleanup_free bool *seen = xcalloc(ids->count + 1, sizeof(*seen));

	if (source_add_dir(project, dir, err) < 0)
		return -1;
	array_each (id, ids->items, ids->count)
		id_list_add(&sorted, id);
	array_sort(sorted.items, sorted.count, sizeof(*sorted.items), compare_ids);
	array_each (id, ids->items, ids->count) {
		/* Among equals, the search always ends at the same one. */
		const struct oid *place =
			array_find(id, sorted.items, sorted.count, sizeof(*id), compare_ids);

		if (!seen[place - sorted.items] && !source_had(project, id))
			id_list_add(lacking, id);
		seen[place - sorted.items] = true;
	}
	return 0;
}

int objects_publish(struct objects *objects, const struct id_list *ids, const char *common_dir,
		    struct error *err)
{
	cleanup_free char *path = path_join(common_dir, "objects");
	CLEANUP(drafts_free) struct drafts drafts = { .dir = open(path, O_RDONLY | O_DIRECTORY | O_CLOEXEC) };
	cleanup_ids struct id_list lacking = { 0 };
	struct stat st;

	if (drafts.dir < 0 || fstat(drafts.dir, &st) < 0)
		return error_sys(err, "cannot open %s", path);
	if (list_lacking(objects, ids, path, &lacking, err) < 0)
		return -1;
	drafts.mode = st.st_mode & 07777;
	store_new_id(drafts.id);
	int result =
		(lacking.count < FEWEST_PACKED ? draft_loose : draft_packs)(&drafts, objects, &lacking, err);

	if (result < 0)
		error_wrap(err, "cannot write to the project's repository");
	else if (install(&drafts) < 0)
		result = error_sys(err, "cannot write in %s", path);
	return result;
}
