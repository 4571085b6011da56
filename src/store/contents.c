/*
 * The contents that a box's rows name. Its copy of them is a file apart from its record, which is written
 * whole each time, while this one only gains and loses what has changed.
 */
#include <errno.h>
#include <unistd.h>

#include "box/fs.h"
#include "record.h"

#define BLOBS_NAMED \
	"SELECT id FROM baseline UNION SELECT id FROM landed_path" \
	" UNION SELECT old_id FROM step UNION SELECT new_id FROM step"

/* What was reviewed is kept only here: without it, --since-review shows more. */
int contents_collect(struct db *db, struct error *err)
{
	return db_run(db, err,
		      "DELETE FROM blob WHERE id NOT IN (" BLOBS_NAMED " UNION SELECT id FROM reviewed)", "");
}

static int open_contents(struct db *file, const char *dir, struct error *err)
{
	cleanup_free char *path = path_join(dir, CONTENTS_FILE);

	if (db_open_side(file, path, SQLITE_OPEN_READWRITE | SQLITE_OPEN_CREATE, err) < 0)
		return -1;
	return db_exec(file, "PRAGMA secure_delete = ON; PRAGMA synchronous = EXTRA", err);
}

/* Opens the file if it is there, and sorts out what it lacks and what it has to spare. */
static int compare(struct db *image, struct db *file, const char *dir, struct strv *lacking,
		   struct strv *spare, struct error *err)
{
	cleanup_strv struct strv named = { 0 }, kept = { 0 }, tables = { 0 };

	if (db_texts(image, &named, err, BLOBS_NAMED, "") < 0)
		return -1;
	if (fs_exists_in(dir, CONTENTS_FILE) &&
	    (open_contents(file, dir, err) < 0 ||
	     db_texts(file, &tables, err, "SELECT name FROM sqlite_schema", "") < 0 ||
	     (tables.count && db_texts(file, &kept, err, "SELECT id FROM blob", "") < 0)))
		return -1;
	strv_sort(&named);
	strv_sort(&kept);
	strv_each (id, &named)
		if (**id && !strv_has_sorted(&kept, *id))
			strv_add(lacking, *id);
	strv_each (id, &kept)
		if (!strv_has_sorted(&named, *id))
			strv_add(spare, *id);
	return 0;
}

static int add_lacking(struct db *db, struct db *image, const char *dir, bool *has_spare, struct error *err)
{
	cleanup_db struct db file = { .home = db->home };
	cleanup_strv struct strv lacking = { 0 }, spare = { 0 };

	if (compare(image, &file, dir, &lacking, &spare, err) < 0)
		return -1;
	*has_spare = spare.count > 0;
	if (!lacking.count)
		return 0;
	if (!file.handle &&
	    (open_contents(&file, dir, err) < 0 || db_exec(&file, "PRAGMA auto_vacuum = FULL", err) < 0))
		return -1;
	if (db_exec(&file, "BEGIN; CREATE TABLE IF NOT EXISTS blob (id TEXT PRIMARY KEY, data BLOB NOT NULL)",
		    err) < 0)
		return -1;
	/* Some ids are those of the project's own objects, and select nothing. */
	strv_each (id, &lacking) {
		cleanup_query sqlite3_stmt *row =
			db_query(db, err, "SELECT id, data FROM blob WHERE id = ?", "s", *id);

		if (db_insert_rows(db, row, &file, "blob", true, err) < 0)
			return -1;
	}
	return db_exec(&file, "COMMIT", err);
}

int contents_add(struct db *db, struct db *image, const char *dir, bool *spare, struct error *err)
{
	cleanup_free char *path = path_join(dir, CONTENTS_FILE);

	if (add_lacking(db, image, dir, spare, err) == 0)
		return 0;
	/* A damaged copy is made again, but only if it is the copy that is damaged. */
	if (err->code != EBADMSG || unlink(path) < 0)
		return -1;
	return add_lacking(db, image, dir, spare, err);
}

int contents_prune(struct db *db, const char *id, struct error *err)
{
	cleanup_db struct db image = { .home = db->home }, file = { .home = db->home };
	cleanup_strv struct strv lacking = { 0 }, spare = { 0 };
	cleanup_free char *dir = store_box_dir(db->home, id);

	if (!fs_exists_in(dir, CONTENTS_FILE))
		return 0;
	if (rows_extract(db, id, &image, err) < 0 || compare(&image, &file, dir, &lacking, &spare, err) < 0 ||
	    db_exec(&file, "BEGIN", err) < 0)
		return -1;
	strv_each (blob, &spare)
		if (db_run(&file, err, "DELETE FROM blob WHERE id = ?", "s", *blob) < 0)
			return -1;
	return db_exec(&file, "COMMIT", err);
}

int contents_restore(struct db *db, const char *dir, struct error *err)
{
	cleanup_db struct db file = { .home = db->home };
	cleanup_strv struct strv tables = { 0 };

	if (!fs_exists_in(dir, CONTENTS_FILE))
		return 0;
	if (open_contents(&file, dir, err) < 0 ||
	    db_texts(&file, &tables, err, "SELECT name FROM sqlite_schema", "") < 0)
		return -1;
	if (!tables.count)
		return 0;
	cleanup_query sqlite3_stmt *rows = db_query(&file, err, "SELECT id, data FROM blob", "");

	return db_insert_rows(&file, rows, db, "blob", true, err);
}
