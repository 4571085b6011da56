/*
 * The contents that a box's rows name. Its copy of them is a file apart from its record, which is written
 * whole each time, while this one only gains and loses what has changed.
 */
#include <errno.h>
#include <unistd.h>

#include "box/fs.h"
#include "record.h"
#include "shelf.h"

#define BLOBS_NAMED \
	"SELECT id FROM baseline UNION SELECT id FROM landed_path" \
	" UNION SELECT old_id FROM step UNION SELECT new_id FROM step"

/* What was reviewed is kept only here: without it, --since-review shows more. */
int contents_collect(struct db *db, struct error *err)
{
	return db_run(db, err,
		      "DELETE FROM blob WHERE id NOT IN (" BLOBS_NAMED " UNION SELECT id FROM reviewed)", "");
}

static int list_named(struct db *image, struct strv *named, struct error *err)
{
	if (db_texts(image, named, err, BLOBS_NAMED, "") < 0)
		return -1;
	strv_sort(named);
	return 0;
}

/* `unknown` gets the ids that box.db lacks too: of large landings, or of the project's own objects. */
static int copy_lacking(struct db *db, const char *dir, const struct strv *named, const struct strv *in_bulk,
			struct strv *unknown, bool *spare, struct error *err)
{
	cleanup_shelf struct shelf copy = { .file.home = db->home, .dir = dir, .name = CONTENTS_FILE };

	strv_free(unknown);
	if (shelf_list(&copy, err) < 0)
		return -1;
	*spare = shelf_has_spare(&copy, named);
	strv_each (id, named) {
		cleanup_buf struct buf content = { 0 };

		if (!**id || strv_has_sorted(in_bulk, *id) || strv_has_sorted(&copy.ids, *id))
			continue;
		int found = blob_get(db, *id, &content, err);

		if (found < 0 || (found && shelf_put(&copy, *id, &content, err) < 0))
			return -1;
		if (!found)
			strv_add(unknown, *id);
	}
	return shelf_commit(&copy, err);
}

int contents_add(struct db *db, struct db *image, const char *dir, const struct offers *offers, bool *spare,
		 struct error *err)
{
	cleanup_free char *path = path_join(dir, CONTENTS_FILE);
	cleanup_strv struct strv named = { 0 }, in_bulk = { 0 }, unknown = { 0 };

	if (list_named(image, &named, err) < 0 ||
	    bulk_take_offers(db->home, dir, offers, &named, &in_bulk, err) < 0)
		return -1;
	/* A damaged copy is made again, but only if it is the copy that is damaged. */
	if (copy_lacking(db, dir, &named, &in_bulk, &unknown, spare, err) < 0 &&
	    (err->code != EBADMSG || unlink(path) < 0 ||
	     copy_lacking(db, dir, &named, &in_bulk, &unknown, spare, err) < 0))
		return -1;
	strv_each (id, &in_bulk)
		*spare |= !strv_has_sorted(&named, *id);
	return bulk_take_from_others(db->home, dir, &unknown, err);
}

int contents_prune(struct db *db, const char *id, struct error *err)
{
	static const char *const names[] = { CONTENTS_FILE, BULK_FILE };
	cleanup_db struct db image = { .home = db->home };
	cleanup_strv struct strv named = { 0 };
	cleanup_free char *dir = store_box_dir(db->home, id);

	if (!fs_exists_in(dir, CONTENTS_FILE) && !fs_exists_in(dir, BULK_FILE))
		return 0;
	if (rows_extract(db, id, &image, err) < 0 || list_named(&image, &named, err) < 0)
		return -1;
	array_each (name, names, COUNT(names)) {
		cleanup_shelf struct shelf shelf = { .file.home = db->home, .dir = dir, .name = *name };

		if (shelf_list(&shelf, err) < 0 || shelf_prune(&shelf, &named, err) < 0)
			return -1;
	}
	return 0;
}

int contents_restore(struct db *db, const char *dir, struct error *err)
{
	cleanup_shelf struct shelf copy = { .file.home = db->home, .dir = dir, .name = CONTENTS_FILE };

	if (shelf_open(&copy, err) < 0)
		return -1;
	if (!copy.has_table)
		return 0;
	cleanup_query sqlite3_stmt *rows = db_query(&copy.file, err, "SELECT id, data FROM blob", "");

	return db_insert_rows(&copy.file, rows, db, "blob", true, err);
}
