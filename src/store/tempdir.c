#include <fcntl.h>
#include <unistd.h>

#include "box/fs.h"
#include "box/held.h"
#include "box/records.h"
#include "box/subids.h"

#define HELD "held"

int tempdir_make(struct store *store, struct tempdir *temp, struct error *err)
{
	char id[ID_SIZE];

	store_new_id(id);
	temp->dir = xformat("%s/tmp/%s", store_home(store), id);
	temp->lock = store_lock(store, id, LOCK_SHARED, err);
	if (temp->lock < 0)
		return -1;
	/* Twice, as 'box gc' may remove an empty tmp between two steps of the first. */
	return fs_mkdirs(temp->dir, 0700, err) == 0 ? 0 : fs_mkdirs(temp->dir, 0700, err);
}

int tempdir_hold(const struct tempdir *temp, struct error *err)
{
	cleanup_free char *mark = path_join(temp->dir, HELD);

	return fs_save_file(mark, "", 0, 0600, err);
}

void tempdir_release(const struct tempdir *temp)
{
	cleanup_free char *mark = path_join(temp->dir, HELD);

	unlink(mark);
}

bool tempdir_is_held(const struct tempdir *temp)
{
	return fs_exists_in(temp->dir, HELD);
}

void tempdir_each_abandoned(struct store *store, void (*visit)(const struct tempdir *temp, void *context),
			    void *context)
{
	cleanup_free char *all = path_join(store_home(store), "tmp");
	cleanup_strv struct strv ids = { 0 };

	store_list_ids(all, &ids);
	strv_each (id, &ids) {
		cleanup_close int lock = store_try_lock(store, *id, LOCK_EXCLUSIVE);
		cleanup_free char *dir = path_join(all, *id);

		if (lock >= 0)
			visit(&(struct tempdir){ dir, lock }, context);
	}
}

void tempdir_free(struct tempdir *temp)
{
	struct error ignored;

	if (!temp->dir)
		return;
	if (!tempdir_is_held(temp))
		subids_remove_tree(temp->dir, &ignored);
	fd_close(&temp->lock);
	mem_free_pointer(&temp->dir);
}
