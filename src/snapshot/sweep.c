/*
 * Deletes what is proved to be rubbish: a box by the mark in it, a state by the box's record, and a layer by
 * the records of all boxes. While the database and the directories disagree, only destroyed boxes go.
 */
#include <errno.h>
#include <fcntl.h>
#include <unistd.h>

#include "box/fs.h"
#include "box/held.h"
#include "box/proc.h"
#include "box/records.h"
#include "box/snapshot.h"
#include "box/system.h"

struct sweep {
	struct store *store;
	bool thorough; /* for 'box gc' */
	uint64_t freed;
	struct census census;
	struct strv rubbish;
	struct error refusal; /* the first, if any, of files that are not the user's to delete */
};

static void sweep_free(struct sweep *sweep)
{
	census_free(&sweep->census);
	strv_free(&sweep->rubbish);
}

int snapshot_lock_building(struct store *store, struct error *err)
{
	return store_lock(store, "building", LOCK_SHARED, err);
}

static bool is_layer(const char *dir)
{
	cleanup_strv struct strv names = { 0 };

	if (fs_list(AT_FDCWD, dir, &names) < 0)
		return false;
	strv_each (name, &names)
		if (!str_equal(*name, "files") && !str_starts(*name, "manifest") &&
		    !str_starts(*name, LAYER_TRACKED_PREFIX) && !str_starts(*name, LAYER_INDEX_PREFIX) &&
		    !str_starts(*name, ".deep-"))
			return false;
	return true;
}

/* With `cached` false, the database may still offer such a layer, but without its manifest it is not taken.
 */
static int find_layers(struct sweep *sweep, bool cached, struct error *err)
{
	cleanup_free char *layers = path_join(store_home(sweep->store), "layers");
	cleanup_strv struct strv used = { 0 }, ids = { 0 };

	if (store_used_layers(sweep->store, &sweep->census, cached, &used, err) < 0)
		return -1;
	store_list_ids(layers, &ids);
	strv_each (id, &ids) {
		cleanup_free char *dir = path_join(layers, *id), *manifest = path_join(dir, "manifest");

		if (strv_has_sorted(&used, *id) || !is_layer(dir))
			continue;
		/* No record names a throwaway box, which holds its layers by their locks. */
		cleanup_close int unheld = store_try_lock(sweep->store, *id, LOCK_EXCLUSIVE);

		if (unheld < 0)
			continue;
		sweep->freed += sweep->thorough ? disk_use(manifest) : 0;
		if (fs_remove_tree(AT_FDCWD, manifest, err) < 0)
			return -1;
		strv_add(&sweep->rubbish, dir);
	}
	return 0;
}

static void add_temporary(const struct tempdir *temp, void *rubbish)
{
	if (!tempdir_is_held(temp))
		strv_add(rubbish, temp->dir);
}

static int forget_unused(const struct sweep *sweep, struct error *err)
{
	array_each (box, sweep->census.boxes, sweep->census.count)
		if (box->standing == BOX_DESTROYED && store_forget_box(sweep->store, box->id, err) < 0)
			return -1;
	if (sweep->thorough && store_drop_cache(sweep->store, NULL, err) < 0)
		return -1;
	return store_collect(sweep->store, err);
}

/* Ids are never used again, so what is rubbish under the lock can be removed after it. */
static int find_rubbish(struct sweep *sweep, struct error *err)
{
	cleanup_close int lock = store_lock(sweep->store, "building", LOCK_EXCLUSIVE, err);

	store_disconnect(sweep->store);
	if (lock < 0 || census_take(sweep->store, &sweep->census, err) < 0)
		return -1;
	if (sweep->census.doubts)
		return 0;
	bool has_room = forget_unused(sweep, err) == 0;

	if (!has_room && !store_found_no_room(err))
		return -1;
	array_each (box, sweep->census.boxes, sweep->census.count)
		strv_extend(&sweep->rubbish, &box->dropped);
	tempdir_each_abandoned(sweep->store, add_temporary, &sweep->rubbish);
	return find_layers(sweep, has_room, err);
}

static bool is_doomed(const struct sweep *sweep, const struct census_entry *box)
{
	return box->standing == BOX_DESTROYED || (box->standing == BOX_UNFINISHED && !sweep->census.doubts);
}

/* Such files can stay for good, and must not keep all else from being freed. */
static bool puts_off(struct sweep *sweep, const struct error *err)
{
	if (err->code != EACCES && err->code != EPERM)
		return false;
	if (!sweep->refusal.code)
		sweep->refusal = *err;
	return true;
}

static int remove_rubbish(struct sweep *sweep, struct error *err)
{
	store_disconnect(sweep->store);
	array_each (box, sweep->census.boxes, sweep->census.count) {
		if (!is_doomed(sweep, box))
			continue;
		sweep->freed += sweep->thorough ? disk_use(box->dir) : 0;
		if (store_remove_files(box->dir, false, err) < 0 && !puts_off(sweep, err))
			return -1;
	}
	strv_each (path, &sweep->rubbish) {
		sweep->freed += sweep->thorough ? disk_use(*path) : 0;
		if (subids_remove_tree(*path, err) < 0 && !puts_off(sweep, err))
			return -1;
	}
	return 0;
}

/* A box's mark stays until its rows have gone, which on a full disk is possible only now. */
static int finish_boxes(struct sweep *sweep, struct error *err)
{
	struct error ignored;

	array_each (box, sweep->census.boxes, sweep->census.count) {
		/* What cannot be tidied is only a spare copy, and is tried again. */
		if (box->standing == BOX_IN_STEP)
			record_tidy(sweep->store, box->id, sweep->thorough, &ignored);
		if (is_doomed(sweep, box) &&
		    (store_forget_box(sweep->store, box->id, err) < 0 ||
		     store_remove_files(box->dir, true, err) < 0) &&
		    !store_found_no_room(err) && !puts_off(sweep, err))
			return -1;
	}
	return 0;
}

/* Only while no box is being built. The caller keeps other sweeps out, or one of them could pass for that. */
static void remove_empty_dirs(struct store *store)
{
	static const char *const names[] = { "layers", "boxes", "tmp" };
	cleanup_close int idle = store_try_lock(store, "building", LOCK_EXCLUSIVE);

	if (idle < 0)
		return;
	array_each (name, names, COUNT(names)) {
		cleanup_free char *path = path_join(store_home(store), *name);

		rmdir(path);
	}
	cleanup_free char *tallies = path_join(store_home(store), TALLIES_FILE);

	if (!fs_exists_in(store_home(store), "boxes"))
		unlink(tallies);
}

static bool has_root_boxes(const char *box_home)
{
	return store_any_has(box_home, "boxes", MARK_SUBIDS) ||
	       store_any_has(box_home, "tmp", "box/" MARK_SUBIDS);
}

static int run_sweep(struct sweep *sweep, struct error *err)
{
	cleanup_close int sweeping = store_lock(sweep->store, "sweeping", LOCK_EXCLUSIVE, err);

	if (sweeping < 0 || find_rubbish(sweep, err) < 0 || remove_rubbish(sweep, err) < 0 ||
	    finish_boxes(sweep, err) < 0 ||
	    (skeleton_retire(store_home(sweep->store), has_root_boxes, sweep->thorough, err) < 0 &&
	     !puts_off(sweep, err)))
		return -1;
	store_scrub(sweep->store, sweep->thorough && !sweep->census.doubts);
	if (census_judge(sweep->store, &sweep->census, err) < 0)
		return -1;
	if (sweep->thorough)
		remove_empty_dirs(sweep->store);
	if (!sweep->refusal.code)
		return 0;
	*err = sweep->refusal;
	return -1;
}

int sweep_now(struct store *store, uint64_t *freed, struct error *err)
{
	CLEANUP(sweep_free) struct sweep sweep = { .store = store, .thorough = true };
	int result = run_sweep(&sweep, err);

	*freed = sweep.freed;
	return result;
}

static void tidy(void *context)
{
	CLEANUP(sweep_free) struct sweep sweep = { .store = context };
	struct error ignored;

	run_sweep(&sweep, &ignored);
	store_disconnect(sweep.store);
}

void sweep_later(struct store *store)
{
	store_disconnect(store);
	proc_background(tidy, store);
}

int sweep_and_wait(struct store *store, struct error *err)
{
	CLEANUP(sweep_free) struct sweep sweep = { .store = store };

	return run_sweep(&sweep, err);
}
