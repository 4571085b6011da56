#include "sql.h"

#include <errno.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>

int sql_error(const struct store *store, struct error *err)
{
	int code = sqlite3_errcode(store->db), cause = sqlite3_system_errno(store->db);

	if (code == SQLITE_FULL)
		cause = ENOSPC;
	else if (code != SQLITE_IOERR && code != SQLITE_CANTOPEN)
		cause = 0;
	error_set(err, "cannot use %s/box.db: %s", store->home,
		  cause ? strerror(cause) : sqlite3_errmsg(store->db));
	err->code = code == SQLITE_CONSTRAINT ? EEXIST : cause == ENOENT ? 0 : cause;
	if (code == SQLITE_CORRUPT || code == SQLITE_NOTADB)
		error_hint(
			err,
			"The boxes' files are still in %s/boxes. Set BOX_HOME to another directory to start afresh.",
			store->home);
	return -1;
}

static sqlite3_stmt *prepare(struct store *store, struct error *err, const char *sql, const char *types,
			     va_list args)
{
	sqlite3_stmt *query = NULL;

	if (sql_connect(store, err) < 0)
		return NULL;
	int code = sqlite3_prepare_v2(store->db, sql, -1, &query, NULL);

	for (int i = 0; code == SQLITE_OK && types[i]; i++) {
		if (types[i] == 'i') {
			code = sqlite3_bind_int(query, i + 1, va_arg(args, int));
		} else if (types[i] == 'l') {
			code = sqlite3_bind_int64(query, i + 1, va_arg(args, int64_t));
		} else {
			const char *text = va_arg(args, const char *);

			code = sqlite3_bind_text(query, i + 1, types[i] == 'e' && !*text ? NULL : text, -1,
						 SQLITE_TRANSIENT);
		}
	}
	if (code == SQLITE_OK)
		return query;
	sql_error(store, err);
	sqlite3_finalize(query);
	return NULL;
}

sqlite3_stmt *sql_query(struct store *store, struct error *err, const char *sql, const char *types, ...)
{
	va_list args;

	va_start(args, types);
	sqlite3_stmt *query = prepare(store, err, sql, types, args);
	va_end(args);
	return query;
}

int sql_next(struct store *store, sqlite3_stmt *query, struct error *err)
{
	if (!query)
		return -1;
	int code = sqlite3_step(query);

	return code == SQLITE_ROW ? 1 : code == SQLITE_DONE ? 0 : sql_error(store, err);
}

int sql_run(struct store *store, struct error *err, const char *sql, const char *types, ...)
{
	va_list args;
	int more;

	va_start(args, types);
	cleanup_query sqlite3_stmt *query = prepare(store, err, sql, types, args);
	va_end(args);
	while ((more = sql_next(store, query, err)) > 0)
		continue;
	return more;
}

int sql_texts(struct store *store, struct strv *texts, struct error *err, const char *sql, const char *types,
	      ...)
{
	va_list args;
	int more;

	va_start(args, types);
	cleanup_query sqlite3_stmt *query = prepare(store, err, sql, types, args);
	va_end(args);
	while ((more = sql_next(store, query, err)) > 0)
		if (sqlite3_column_type(query, 0) != SQLITE_NULL)
			strv_add_owned(texts, sql_text(query, 0));
	return more;
}

void sql_finish(sqlite3_stmt **query)
{
	sqlite3_finalize(*query);
}

char *sql_text(sqlite3_stmt *query, int column)
{
	return xstrdup_or_null((const char *)sqlite3_column_text(query, column));
}

void sql_copy(sqlite3_stmt *query, int column, char *into, size_t size)
{
	const char *text = (const char *)sqlite3_column_text(query, column);

	snprintf(into, size, "%s", text ? text : "");
}

int store_begin(struct store *store, struct error *err)
{
	/* IMMEDIATE: a transaction that reads and then writes could fail at once instead of waiting. */
	if (store->depth == 0 && sql_run(store, err, "BEGIN IMMEDIATE", "") < 0)
		return -1;
	store->depth++;
	return 0;
}

int store_end(struct store *store, int result, struct error *err)
{
	if (--store->depth > 0 || (result >= 0 && sql_run(store, err, "COMMIT", "") == 0))
		return result;
	sqlite3_exec(store->db, "ROLLBACK", NULL, NULL, NULL);
	return -1;
}
