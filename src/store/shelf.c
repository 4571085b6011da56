#include "shelf.h"

#include "box/fs.h"
#include "directory.h"

int blob_get(struct db *db, const char *id, struct buf *out, struct error *err)
{
	cleanup_query sqlite3_stmt *query = db_query(db, err, "SELECT data FROM blob WHERE id = ?", "s", id);
	int found = db_next(db, query, err);

	if (found <= 0)
		return found;
	const void *data = sqlite3_column_blob(query, 0);

	buf_add(out, data, (size_t)sqlite3_column_bytes(query, 0));
	return 1;
}

int blob_put(struct db *db, const char *id, const void *data, size_t length, struct error *err)
{
	cleanup_query sqlite3_stmt *query =
		db_query(db, err, "INSERT OR IGNORE INTO blob VALUES (?, ?)", "s", id);

	if (query && sqlite3_bind_blob64(query, 2, length ? data : "", length, SQLITE_STATIC) != SQLITE_OK)
		return db_error(db, err);
	return db_next(db, query, err);
}

static int open_file(struct shelf *shelf, int flags, struct error *err)
{
	cleanup_free char *path = path_join(shelf->dir, shelf->name);

	if (db_open_side(&shelf->file, path, SQLITE_OPEN_READWRITE | flags, err) < 0)
		return -1;
	return db_exec(&shelf->file, "PRAGMA secure_delete = ON; PRAGMA synchronous = EXTRA", err);
}

int shelf_open(struct shelf *shelf, struct error *err)
{
	if (!fs_exists_in(shelf->dir, shelf->name))
		return 0;
	int found = open_file(shelf, 0, err) < 0
			    ? -1
			    : db_number(&shelf->file, err, "SELECT 1 FROM sqlite_schema", "");

	shelf->has_table = found > 0;
	return found < 0 ? -1 : 0;
}

int shelf_list(struct shelf *shelf, struct error *err)
{
	if (shelf_open(shelf, err) < 0 ||
	    (shelf->has_table && db_texts(&shelf->file, &shelf->ids, err, "SELECT id FROM blob", "") < 0))
		return -1;
	strv_sort(&shelf->ids);
	return 0;
}

/* Large pages take an eighth of the system calls. */
static int begin(struct shelf *shelf, struct error *err)
{
	if (shelf->is_writing)
		return 0;
	if ((!shelf->file.handle && open_file(shelf, SQLITE_OPEN_CREATE, err) < 0) ||
	    (str_equal(shelf->name, BULK_FILE) &&
	     db_exec(&shelf->file, "PRAGMA page_size = 32768; PRAGMA cache_size = 128", err) < 0) ||
	    (!shelf->has_table && db_exec(&shelf->file, "PRAGMA auto_vacuum = FULL", err) < 0))
		return -1;
	shelf->is_writing = true;
	return db_exec(&shelf->file,
		       "BEGIN; CREATE TABLE IF NOT EXISTS blob (id TEXT PRIMARY KEY, data BLOB NOT NULL)",
		       err);
}

int shelf_put(struct shelf *shelf, const char *id, const struct buf *content, struct error *err)
{
	return begin(shelf, err) < 0 ? -1 : blob_put(&shelf->file, id, content->data, content->length, err);
}

int shelf_commit(struct shelf *shelf, struct error *err)
{
	if (!shelf->is_writing)
		return 0;
	shelf->is_writing = false;
	shelf->has_table = true;
	return db_exec(&shelf->file, "COMMIT", err);
}

bool shelf_has_spare(const struct shelf *shelf, const struct strv *named)
{
	strv_each (id, &shelf->ids)
		if (!strv_has_sorted(named, *id))
			return true;
	return false;
}

int shelf_prune(struct shelf *shelf, const struct strv *named, struct error *err)
{
	strv_each (id, &shelf->ids)
		if (!strv_has_sorted(named, *id) &&
		    (begin(shelf, err) < 0 ||
		     db_run(&shelf->file, err, "DELETE FROM blob WHERE id = ?", "s", *id) < 0))
			return -1;
	return shelf_commit(shelf, err);
}

void shelf_close(struct shelf *shelf)
{
	db_close(&shelf->file);
	strv_free(&shelf->ids);
	shelf->has_table = shelf->is_writing = false;
}
