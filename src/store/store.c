/* Opens the state directory. */
#include <stdlib.h>

#include "directory.h"
#include "standing.h"

/* The boxes of a release that kept no records get theirs. */
static int record_old_boxes(struct store *store, struct error *err)
{
	cleanup_strv struct strv ids = { 0 };

	if (sql_texts(store, &ids, err, "SELECT id FROM box WHERE id NOT IN (SELECT box FROM revision)", "") <
	    0)
		return -1;
	strv_each (id, &ids)
		if (box_settle(store, *id, err) < 0)
			return -1;
	return 0;
}

int store_open(struct store **store, struct error *err)
{
	cleanup_free char *home = store_find_home(err);

	if (!home || store_make_home(home, err) < 0)
		return -1;
	*store = xcalloc(1, sizeof(**store));
	(*store)->home = mem_take(&home);
	(*store)->db.home = (*store)->bulk.home = (*store)->home;
	return record_old_boxes(*store, err);
}

void store_close(struct store **store)
{
	if (!*store)
		return;
	store_disconnect(*store);
	free((*store)->home);
	mem_free_pointer(store);
}

const char *store_home(const struct store *store)
{
	return store->home;
}
