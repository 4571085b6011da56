/* The private object store, the baseline, and the record of what was reviewed. */
#include <errno.h>
#include <stdlib.h>
#include <string.h>

#include "box/ledger.h"
#include "shelf.h"
#include "versions.h"

static int compare_row(const void *path, const void *row)
{
	return strcmp(path, ((const struct ledger_row *)row)->path);
}

const struct ledger_row *ledger_rows_find(const struct ledger_rows *rows, const char *path)
{
	return array_find(path, rows->items, rows->count, sizeof(*rows->items), compare_row);
}

bool ledger_rows_have_below(const struct ledger_rows *rows, const char *dir)
{
	cleanup_free char *prefix = xformat("%s/", dir);
	const struct ledger_row *itself = ledger_rows_find(rows, dir);
	size_t low = 0;

	for (size_t high = rows->count; low < high;) {
		size_t middle = low + (high - low) / 2;

		if (strcmp(rows->items[middle].path, prefix) < 0)
			low = middle + 1;
		else
			high = middle;
	}
	for (; low < rows->count && str_starts(rows->items[low].path, prefix); low++)
		if (rows->items[low].version.mode)
			return true;
	return itself && itself->version.mode;
}

void ledger_rows_free(struct ledger_rows *rows)
{
	array_each (row, rows->items, rows->count)
		free(row->path);
	free(rows->items);
	*rows = (struct ledger_rows){ 0 };
}

void ledger_rows_update(struct ledger_rows *rows, struct ledger_rows *newer)
{
	struct ledger_rows all = { 0 };
	size_t next = 0;

	array_each (row, newer->items, newer->count) {
		while (next < rows->count && strcmp(rows->items[next].path, row->path) < 0)
			*array_push(all.items, all.count) = rows->items[next++];
		if (next < rows->count && str_equal(rows->items[next].path, row->path))
			free(rows->items[next++].path);
		*array_push(all.items, all.count) = *row;
	}
	while (next < rows->count)
		*array_push(all.items, all.count) = rows->items[next++];
	free(rows->items);
	free(newer->items);
	*rows = all;
	*newer = (struct ledger_rows){ 0 };
}

struct version column_version(sqlite3_stmt *query, int first)
{
	unsigned mode = (unsigned)sqlite3_column_int(query, first);
	struct id_text id;

	sql_copy(query, first + 1, id.text, sizeof(id.text));
	/* A directory's step, and some marks, have a mode and no id. */
	return (struct version){ mode, version_from_text(mode, id.text).id };
}

int ledger_put_blob(struct store *store, const struct version *version, const void *data, size_t length,
		    struct error *err)
{
	return blob_put(store_db(store, err), version_id(version).text, data, length, err);
}

void ledger_offer_blob(struct store *store, const struct oid *id, content_reader *read, void *context)
{
	*array_push(store->offers.items, store->offers.count) = (struct offer){ *id, read, context };
}

bool ledger_has_blob(struct store *store, const struct version *version)
{
	struct error ignored;

	return sql_number(store, &ignored, "SELECT 1 FROM blob WHERE id = ?", "s", version_id(version).text) >
	       0;
}

int ledger_get_blob(struct store *store, const struct version *version, struct buf *out, struct error *err)
{
	const struct id_text id = version_id(version);
	int found = blob_get(store_db(store, err), id.text, out, err);

	if (found == 0)
		found = bulk_get(&store->bulk, id.text, out, err);
	if (found == 0) {
		error_set(err, "%s has lost the content %s", store->home, id.text);
		err->code = ENOENT;
	}
	return found > 0 ? 0 : -1;
}

static int load_rows(struct store *store, const char *table, const char *root, struct ledger_rows *rows,
		     struct error *err)
{
	cleanup_free char *sql = xformat("SELECT path, mode, id FROM %s WHERE root = ? ORDER BY path", table);
	cleanup_query sqlite3_stmt *query = sql_query(store, err, sql, "s", root);
	int more;

	while ((more = sql_next(store, query, err)) > 0) {
		struct ledger_row *row = array_push(rows->items, rows->count);

		row->path = sql_text(query, 0);
		row->version = column_version(query, 1);
	}
	return more;
}

int ledger_baseline(struct store *store, const char *root, struct ledger_rows *rows, struct error *err)
{
	return load_rows(store, "baseline", root, rows, err);
}

/* What is there already is not written, so that a second look at the same work waits for no disk. */
static int write_review(struct store *store, const char *root, const char *branch,
			const struct ledger_rows *rows, struct error *err)
{
	array_each (row, rows->items, rows->count)
		if (sql_run(store, err,
			    "INSERT INTO reviewed VALUES (?1, ?2, ?3, ?4) ON CONFLICT (root, path)"
			    " DO UPDATE SET mode = ?3, id = ?4 WHERE mode != ?3 OR id != ?4",
			    "ssis", root, row->path, (int)row->version.mode,
			    version_id(&row->version).text) < 0)
			return -1;
	return sql_run(store, err,
		       "UPDATE root SET reviewed_branch = ?1 WHERE id = ?2 AND reviewed_branch IS NOT ?1",
		       "ss", branch, root);
}

int ledger_add_review(struct store *store, const char *root, const char *branch,
		      const struct ledger_rows *rows, struct error *err)
{
	return store_begin(store, err) < 0
		       ? -1
		       : store_end(store, write_review(store, root, branch, rows, err), err);
}

int ledger_review(struct store *store, const char *root, char **branch, struct ledger_rows *rows,
		  struct error *err)
{
	cleanup_strv struct strv found = { 0 };

	if (sql_texts(store, &found, err, "SELECT reviewed_branch FROM root WHERE id = ?", "s", root) < 0)
		return -1;
	*branch = found.count ? xstrdup(found.items[0]) : NULL;
	return load_rows(store, "reviewed", root, rows, err);
}
