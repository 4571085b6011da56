/*
 * Directories are made first and recorded after, and unrecorded first and removed after. So whatever
 * has an id for its name and no record is rubbish, whether from a destroy or from a crash.
 */
#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <unistd.h>

#include "box/fs.h"
#include "box/proc.h"
#include "box/snapshot.h"

int snapshot_lock_building(struct store *store, struct error *err)
{
	return store_lock(store, "building", LOCK_SHARED, err);
}

static bool is_id(const char *name)
{
	return strlen(name) == ID_SIZE - 1 && !name[strspn(name, "0123456789abcdef-")];
}

/* Adds the directories in home/dir that are named by an id that is not among `known`. */
static void find_unknown(const char *home, const char *dir, const struct strv *known, struct strv *found)
{
	cleanup_free char *path = path_join(home, dir);
	cleanup_strv struct strv names = { 0 };

	fs_list(AT_FDCWD, path, &names);
	strv_each (name, &names) {
		if (!is_id(*name))
			continue;
		if (!strv_has_sorted(known, *name)) {
			strv_add_owned(found, path_join(path, *name));
		} else if (str_equal(dir, "boxes")) {
			cleanup_free char *box = path_join(path, *name);

			find_unknown(box, "states", known, found);
			find_unknown(box, "homes", known, found);
		}
	}
}

static void remove_empty_dirs(const char *home)
{
	static const char *const names[] = { "layers", "boxes", "tmp" };

	array_each (name, names, COUNT(names)) {
		cleanup_free char *path = path_join(home, *name);

		rmdir(path);
	}
}

/* Ids are never used again, so what is unrecorded under the lock can be removed after it. */
static int find_rubbish(struct store *store, struct strv *rubbish, struct error *err)
{
	cleanup_strv struct strv known = { 0 }, temporary = { 0 };
	cleanup_close int lock = store_lock(store, "building", LOCK_EXCLUSIVE, err);

	if (lock < 0 || store_collect(store, &known, err) < 0)
		return -1;
	find_unknown(store_home(store), "layers", &known, rubbish);
	find_unknown(store_home(store), "boxes", &known, rubbish);
	find_unknown(store_home(store), "tmp", &known, &temporary);
	strv_each (path, &temporary) {
		cleanup_close int unused = store_try_lock(store, path_base(*path), LOCK_EXCLUSIVE);

		if (unused >= 0)
			strv_add(rubbish, *path);
	}
	return 0;
}

int sweep_now(struct store *store, uint64_t *freed, struct error *err)
{
	cleanup_strv struct strv rubbish = { 0 };
	cleanup_close int sweeping = store_lock(store, "sweeping", LOCK_EXCLUSIVE, err);

	if (sweeping < 0 || find_rubbish(store, &rubbish, err) < 0)
		return -1;
	store_disconnect(store);
	strv_each (path, &rubbish) {
		if (freed)
			*freed += disk_use(*path);
		if (fs_remove_tree(AT_FDCWD, *path, err) < 0)
			return -1;
	}
	cleanup_close int idle = freed ? store_try_lock(store, "building", LOCK_EXCLUSIVE) : -1;

	if (idle >= 0)
		remove_empty_dirs(store_home(store));
	return 0;
}

static void sync_layers(struct store *store)
{
	cleanup_strv struct strv layers = { 0 };
	cleanup_close int home = open(store_home(store), O_RDONLY | O_DIRECTORY | O_CLOEXEC);
	struct error ignored;

	if (store_unsynced_layers(store, &layers, &ignored) < 0 || !layers.count)
		return;
	store_disconnect(store);
	if (syncfs(home) < 0)
		return;
	strv_each (layer, &layers)
		store_mark_synced(store, *layer, &ignored);
}

static void tidy(void *context)
{
	struct store *store = context;
	struct error ignored;

	if (sweep_now(store, NULL, &ignored) == 0)
		sync_layers(store);
	store_disconnect(store);
}

void sweep_later(struct store *store)
{
	store_disconnect(store);
	proc_background(tidy, store);
}
