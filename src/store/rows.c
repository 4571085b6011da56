/*
 * Which rows are a box's, read from the schema: those that go when the box is deleted, by a chain of
 * ON DELETE CASCADE, and the shared ones that these refer to. So a new table needs no change here.
 */
#include <stdlib.h>

#include "record.h"
#include "schema.h"

/* A foreign key, by its first column, which must tell the box. One that `owns` is ON DELETE CASCADE. */
struct link {
	char *table, *column, *parent, *key;
	bool owns;
};

struct links {
	struct link *items;
	size_t count;
};

static void links_free(struct links *links)
{
	array_each (link, links->items, links->count) {
		free(link->table);
		free(link->column);
		free(link->parent);
		free(link->key);
	}
	free(links->items);
}

/* The revision is left out: a record has it in its header, so that equal rows make equal pages. */
static int read_links(struct db *db, struct links *links, struct error *err)
{
	cleanup_query sqlite3_stmt *query = db_query(
		db, err,
		"SELECT t.name, f.\"from\", f.\"table\", "
		" coalesce(f.\"to\", (SELECT name FROM pragma_table_info(f.\"table\") WHERE pk = 1)),"
		" f.on_delete = 'CASCADE'"
		" FROM main.sqlite_schema t, pragma_foreign_key_list(t.name) f"
		" WHERE t.type = 'table' AND t.name != 'revision' AND f.seq = 0 AND f.\"table\" != t.name",
		"");
	int more;

	while ((more = db_next(db, query, err)) > 0)
		*array_push(links->items, links->count) =
			(struct link){ sql_text(query, 0), sql_text(query, 1), sql_text(query, 2),
				       sql_text(query, 3), sqlite3_column_int(query, 4) };
	return more;
}

/* The link by which the rows of `table` belong to a box; NULL for the boxes, and for a shared table. */
static const struct link *owner_of(const struct links *links, const char *table)
{
	array_each (link, links->items, links->count)
		if (link->owns && str_equal(link->table, table) &&
		    (str_equal(link->parent, "box") || owner_of(links, link->parent)))
			return link;
	return NULL;
}

static bool is_owned(const struct links *links, const char *table)
{
	return str_equal(table, "box") || owner_of(links, table);
}

/* A condition that holds for the rows of an owned table that are the box ?1's. */
static char *owned_rows(const struct links *links, const char *table)
{
	const struct link *link = owner_of(links, table);

	if (!link)
		return xstrdup("id = ?1");
	cleanup_free char *above = owned_rows(links, link->parent);

	return xformat("\"%s\" IN (SELECT \"%s\" FROM \"%s\" WHERE %s)", link->column, link->key,
		       link->parent, above);
}

/* The same for any table; NULL if no box has a part in it. */
static char *wanted_rows(const struct links *links, const char *table)
{
	cleanup_strv struct strv uses = { 0 };

	if (is_owned(links, table))
		return owned_rows(links, table);
	array_each (link, links->items, links->count) {
		if (!str_equal(link->parent, table) || !is_owned(links, link->table))
			continue;
		cleanup_free char *users = owned_rows(links, link->table);

		strv_addf(&uses, "\"%s\" IN (SELECT \"%s\" FROM \"%s\" WHERE %s)", link->key, link->column,
			  link->table, users);
	}
	return uses.count ? strv_join(&uses, " OR ") : NULL;
}

/* An expression for the id of the box that has `row` of an owned table. */
static char *box_of(const struct links *links, const char *table, const char *row)
{
	const struct link *link = owner_of(links, table);

	if (!link || str_equal(link->parent, "box"))
		return xformat("%s.\"%s\"", row, link ? link->column : "id");
	cleanup_free char *above = box_of(links, link->parent, link->parent);

	return xformat("(SELECT %s FROM \"%s\" WHERE \"%s\" = %s.\"%s\")", above, link->parent, link->key,
		       row, link->column);
}

static int list_tables(struct db *db, struct strv *tables, struct error *err)
{
	return db_texts(db, tables, err,
			"SELECT name FROM main.sqlite_schema WHERE type = 'table' ORDER BY name", "");
}

/* The id is NULL where a parent's deletion has cascaded, and then the parent has told of it. */
static void note_change(sqlite3_context *context, int count, sqlite3_value **values)
{
	const char *id = (const char *)sqlite3_value_text(values[0]);

	if (count == 1 && id)
		strv_add_unique(sqlite3_user_data(context), id);
}

int rows_watch(struct db *db, struct strv *changed, struct error *err)
{
	static const char *const events[] = { "INSERT", "UPDATE", "DELETE" };
	CLEANUP(links_free) struct links links = { 0 };
	cleanup_strv struct strv tables = { 0 };
	cleanup_buf struct buf sql = { 0 };

	if (read_links(db, &links, err) < 0 || list_tables(db, &tables, err) < 0)
		return -1;
	if (sqlite3_create_function(db->handle, "changed", 1, SQLITE_UTF8, changed, note_change, NULL,
				    NULL) != SQLITE_OK)
		return db_error(db, err);
	strv_each (table, &tables) {
		for (size_t i = 0; i < COUNT(events) && is_owned(&links, *table); i++) {
			cleanup_free char *box =
				box_of(&links, *table, str_equal(events[i], "DELETE") ? "OLD" : "NEW");

			buf_printf(&sql,
				   "CREATE TEMP TRIGGER IF NOT EXISTS \"%s %s\" AFTER %s ON \"%s\""
				   " BEGIN SELECT changed(%s); END;",
				   events[i], *table, events[i], *table, box);
		}
	}
	return db_exec(db, buf_text(&sql), err);
}

static int copy_table(struct db *from, struct db *to, const struct links *links, const char *table,
		      const char *id, struct error *err)
{
	cleanup_free char *wanted = wanted_rows(links, table);

	if (!wanted)
		return 0;
	/* Options, checkpoints and landings have their order in the rowid. */
	bool ordered = sqlite3_table_column_metadata(from->handle, "main", table, "rowid", NULL, NULL, NULL,
						     NULL, NULL) == SQLITE_OK;
	cleanup_free char *select =
		xformat("SELECT * FROM \"%s\" WHERE %s%s", table, wanted, ordered ? " ORDER BY rowid" : "");
	cleanup_query sqlite3_stmt *rows = db_query(from, err, select, "s", id);

	return db_insert_rows(from, rows, to, table, !is_owned(links, table), err);
}

int rows_copy(struct db *from, struct db *to, const char *id, struct error *err)
{
	CLEANUP(links_free) struct links links = { 0 };
	cleanup_strv struct strv tables = { 0 };

	if (read_links(from, &links, err) < 0 || list_tables(from, &tables, err) < 0)
		return -1;
	strv_each (table, &tables)
		if (copy_table(from, to, &links, *table, id, err) < 0)
			return -1;
	return 0;
}

int rows_extract(struct db *db, const char *id, struct db *image, struct error *err)
{
	cleanup_strv struct strv schema = { 0 };

	/* Every table and index takes a page, so the pages are small: just enough for a step's row. */
	strv_addf(&schema, "PRAGMA page_size = 1024; PRAGMA user_version = %d; BEGIN", schema_format());
	if (db_open_side(image, ":memory:", SQLITE_OPEN_READWRITE, err) < 0 ||
	    db_texts(db, &schema, err,
		     "SELECT sql FROM main.sqlite_schema WHERE name NOT LIKE 'sqlite%'"
		     " ORDER BY type != 'table', name",
		     "") < 0)
		return -1;
	cleanup_free char *sql = strv_join(&schema, ";");

	if (db_exec(image, sql, err) < 0 || rows_copy(db, image, id, err) < 0)
		return -1;
	return db_exec(image, "COMMIT", err);
}
