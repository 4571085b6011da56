/* Transactions on box.db. Each ends with a new record for every box that it has changed. */
#include <errno.h>

#include "box/fs.h"
#include "record.h"
#include "sql.h"

int store_get_ready(struct store *store, struct error *err)
{
	/* There may be room by now. */
	if (store->cramped)
		store_disconnect(store);
	if (!store_db(store, err))
		return -1;
	if (store->cramped) {
		errno = ENOSPC;
		return error_sys(err, "cannot write %s/box.db", store->home);
	}
	if (!store->watching && rows_watch(&store->db, &store->changed, err) < 0)
		return -1;
	store->watching = true;
	return 0;
}

static int begin(struct store *store, struct error *err)
{
	if (store_get_ready(store, err) < 0)
		return -1;
	/* IMMEDIATE: a transaction that reads and then writes could fail at once instead of waiting. */
	return db_exec(&store->db, "BEGIN IMMEDIATE", err);
}

int store_begin(struct store *store, struct error *err)
{
	if (store->depth == 0 && begin(store, err) < 0)
		return -1;
	store->depth++;
	return 0;
}

static int commit(struct store *store, struct error *err)
{
	cleanup_close int lock =
		store->changed.count ? store_lock(store, RECORDS_LOCK, LOCK_EXCLUSIVE, err) : -1;

	return store->changed.count && lock < 0
		       ? -1
		       : records_commit(&store->db, &store->changed, &store->offers, err);
}

int store_end(struct store *store, int result, struct error *err)
{
	if (store->depth == 1) {
		if (result < 0 || commit(store, err) < 0) {
			sqlite3_exec(store->db.handle, "ROLLBACK", NULL, NULL, NULL);
			result = -1;
		}
		strv_free(&store->changed);
		mem_free_pointer(&store->offers.items);
		store->offers.count = 0;
	}
	store->depth--;
	return result;
}

int sql_run(struct store *store, struct error *err, const char *sql, const char *types, ...)
{
	va_list args;

	if (store_begin(store, err) < 0)
		return -1;
	va_start(args, types);
	int result = db_vrun(&store->db, err, sql, types, args);
	va_end(args);
	return store_end(store, result, err);
}
