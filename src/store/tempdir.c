#include <fcntl.h>

#include "box/fs.h"
#include "box/store.h"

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

void tempdir_free(struct tempdir *temp)
{
	struct error ignored;

	if (!temp->dir)
		return;
	fs_remove_tree(AT_FDCWD, temp->dir, &ignored);
	fd_close(&temp->lock);
	mem_free_pointer(&temp->dir);
}
