/* Puts a damaged database aside, and takes boxes back from their records. */
#include <errno.h>
#include <stdio.h>

#include "box/fs.h"
#include "record.h"
#include "schema.h"
#include "sql.h"
#include "strays.h"

/* 1 if the database is sound, 0 if it is damaged. */
static int is_sound(struct db *db, struct error *err)
{
	int sound = db_number(db, err,
			      "SELECT (SELECT * FROM pragma_integrity_check LIMIT 1) = 'ok'"
			      " AND NOT EXISTS (SELECT 1 FROM pragma_foreign_key_check)",
			      "");

	return sound < 0 && (err->code == EUCLEAN || err->code == EBADMSG) ? 0 : sound;
}

int store_check_sound(struct store *store, struct error *err)
{
	int sound = is_sound(store_db(store, err), err);

	if (sound)
		return sound < 0 ? -1 : 0;
	error_set(err, "%s/box.db is damaged", store->home);
	return error_hint(err, "'box doctor --repair' brings the boxes back from their records.");
}

/* The database goes last, so that its log never meets a new one. */
static int put_aside(struct store *store, char **aside, struct error *err)
{
	static const char *const endings[] = { "-wal", "-shm", "" };

	store_disconnect(store);
	for (int number = 1; !*aside || fs_exists(*aside); number++) {
		mem_free_pointer(aside);
		*aside = xformat("%s/box.db-damaged-%d", store->home, number);
	}
	array_each (ending, endings, COUNT(endings)) {
		cleanup_free char *from = xformat("%s/box.db%s", store->home, *ending);
		cleanup_free char *to = xformat("%s%s", *aside, *ending);

		if (rename(from, to) < 0 && errno != ENOENT)
			return error_sys(err, "cannot rename %s", from);
	}
	return mark_sync(store->home, err);
}

int store_open_sound(struct store **store, char **aside, struct error *err)
{
	if (store_open(store, err) < 0 && (!*store || err->code != EUCLEAN))
		return -1;
	cleanup_close int lock = store_lock(*store, "repair", LOCK_EXCLUSIVE, err);

	/* Another repair may have replaced the file meanwhile. */
	store_disconnect(*store);
	int sound = lock < 0 ? -1 : is_sound(store_db(*store, err), err);

	if (sound != 0)
		return sound < 0 ? -1 : 0;
	return put_aside(*store, aside, err) < 0 || !store_db(*store, err) ? -1 : 0;
}

char *store_free_name(struct store *store, const char *wanted, struct error *err)
{
	for (int number = 1;; number++) {
		cleanup_free char *name = number == 1 ? xstrdup(wanted) : xformat("%.56s-%d", wanted, number);
		int taken = sql_number(store, err, "SELECT 1 FROM box WHERE name = ?", "s", name);

		if (taken <= 0)
			return taken < 0 ? NULL : mem_take(&name);
	}
}

/* Reads the record into memory, in today's format. Returns 1, or 0 if it is damaged. */
static int read_record(const char *dir, struct db *image, struct error *err)
{
	cleanup_db struct db file = { .home = image->home };
	cleanup_free char *path = path_join(dir, RECORD_FILE);
	int sound = db_open_side(&file, path, SQLITE_OPEN_READONLY, err) < 0 ? -1 : is_sound(&file, err);

	if (sound <= 0)
		return sound;
	return db_open_copy(image, &file, err) < 0 || schema_migrate(image, err) < 0 ? -1 : 1;
}

static int replace_rows(struct store *store, struct db *image, const char *id, const char *wanted,
			char **name, struct error *err)
{
	cleanup_free char *dir = store_box_dir(store->home, id);

	if (db_exec(&store->db, "PRAGMA defer_foreign_keys = ON", err) < 0 ||
	    sql_run(store, err, "DELETE FROM box WHERE id = ?", "s", id) < 0)
		return -1;
	*name = store_free_name(store, wanted, err);
	if (!*name || db_run(image, err, "UPDATE box SET name = ?", "s", *name) < 0 ||
	    rows_copy(image, &store->db, id, err) < 0 ||
	    sql_run(store, err, "INSERT INTO revision VALUES (?, ?)", "si", id,
		    record_revision(dir, RECORD_FILE)) < 0)
		return -1;
	/* The box is worth having without some of these. A command that needs one names it. */
	if ((contents_restore(&store->db, dir, err) < 0 && err->code != EBADMSG) ||
	    contents_collect(&store->db, err) < 0)
		return -1;
	/* If the record is an older copy too, there are states that it does not know. */
	return box_mark_strays(&store->db, id, err);
}

int record_restore(struct store *store, const char *id, char **name, char **wanted, struct error *err)
{
	cleanup_db struct db image = { .home = store->home };
	cleanup_free char *dir = store_box_dir(store->home, id);
	cleanup_strv struct strv names = { 0 };
	int sound = read_record(dir, &image, err);

	if (sound < 0 ||
	    (sound && db_texts(&image, &names, err, "SELECT name FROM box WHERE id = ?", "s", id) < 0))
		return -1;
	if (!names.count) {
		cleanup_free char *record = path_join(dir, RECORD_FILE),
				  *aside = xformat("%s-damaged", record);

		/* The database's account is known to be out of date, so its options must not be used. */
		if (store_forget_box(store, id, err) < 0)
			return -1;
		return rename(record, aside) < 0 ? error_sys(err, "cannot rename %s", record) : 0;
	}
	*wanted = xstrdup(names.items[0]);
	if (store_begin(store, err) < 0)
		return -1;
	return store_end(store, replace_rows(store, &image, id, *wanted, name, err), err) < 0 ? -1 : 1;
}
