/* The connection to box.db: made when it is needed, migrated, and good for reading on a full disk. */
#include <errno.h>

#include "box/fs.h"
#include "box/records.h"
#include "schema.h"
#include "sql.h"

static int migrate(struct store *store, struct error *err)
{
	/* Under a lock of our own: SQLite does not wait for others while it changes the journal mode. */
	cleanup_close int lock = store_lock(store, "schema", LOCK_SHARED, err);
	int version = lock < 0 ? -1 : schema_version(&store->db, err);

	if (version < 0 || version == schema_format())
		return version < 0 ? -1 : 0;
	fd_close(&lock);
	lock = store_lock(store, "schema", LOCK_EXCLUSIVE, err);
	if (lock < 0 || schema_version(&store->db, err) < 0 ||
	    db_exec(&store->db, "PRAGMA auto_vacuum = FULL; PRAGMA journal_mode = WAL", err) < 0)
		return -1;
	return schema_migrate(&store->db, err);
}

static int connect_to_write(struct store *store, struct error *err)
{
	cleanup_free char *path = path_join(store->home, "box.db");

	if (db_open(&store->db, path, SQLITE_OPEN_READWRITE | SQLITE_OPEN_CREATE, err) < 0)
		return -1;
	sqlite3_db_config(store->db.handle, SQLITE_DBCONFIG_ENABLE_FKEY, 1, NULL);
	if (db_exec(&store->db, "PRAGMA secure_delete = ON", err) < 0 || migrate(store, err) < 0)
		return -1;
	return db_exec(&store->db, "PRAGMA synchronous = FULL", err);
}

/*
 * Even a reader needs room for the index of the log, unless it is told to keep that in its own memory. An
 * older format, which there is no room to migrate, is read from a copy.
 */
static int connect_to_read(struct db *db, struct error *err)
{
	cleanup_db struct db copy = { .home = db->home };
	cleanup_buf struct buf uri = { 0 };

	buf_puts(&uri, "file:");
	for (const char *at = db->home; *at; at++)
		buf_printf(&uri, "%%%02x", (unsigned char)*at);
	buf_puts(&uri, "/box.db?readonly_shm=1");
	if (db_open(db, buf_text(&uri), SQLITE_OPEN_READONLY | SQLITE_OPEN_URI, err) < 0)
		return -1;
	int version = schema_version(db, err);

	if (version < 0 || version == schema_format())
		return version < 0 ? -1 : 0;
	if (db_open_copy(&copy, db, err) < 0 || schema_migrate(&copy, err) < 0)
		return -1;
	db_close(db);
	db->handle = mem_take(&copy.handle);
	return 0;
}

bool store_found_no_room(const struct error *err)
{
	return err->code == ENOSPC || err->code == EDQUOT;
}

struct db *store_db(struct store *store, struct error *err)
{
	struct error ignored;

	if (store->db.handle || connect_to_write(store, err) == 0)
		return &store->db;
	store_disconnect(store);
	if (!store_found_no_room(err) || connect_to_read(&store->db, &ignored) < 0) {
		store_disconnect(store);
		return NULL;
	}
	store->cramped = true;
	return &store->db;
}

void store_disconnect(struct store *store)
{
	db_close(&store->db);
	db_close(&store->bulk);
	store->watching = store->cramped = false;
}

void store_scrub(struct store *store, bool thorough)
{
	struct error ignored;
	struct db *db = store_db(store, &ignored);

	if (!db || store->cramped)
		return;
	/* Writers wait while the log waits for its readers, so that is not for long. */
	db_set_patience(db, true);
	/* Deleting a row wipes it, but not the copies that it left behind whenever it changed pages. */
	if (thorough)
		db_exec(db, "VACUUM", &ignored);
	db_exec(db, "PRAGMA wal_checkpoint(TRUNCATE)", &ignored);
	db_set_patience(db, false);
}
