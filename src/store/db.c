#include "db.h"

#include <errno.h>
#include <stdio.h>
#include <string.h>

#include "statements.h"

#define PATIENCE_MS (10 * 60 * 1000)
#define BRIEF_PATIENCE_MS 500

int db_error(const struct db *db, struct error *err)
{
	int code = sqlite3_errcode(db->handle), cause = sqlite3_system_errno(db->handle);
	cleanup_free char *file = db->side_file ? xstrdup(db->side_file) : path_join(db->home, "box.db");

	if (code == SQLITE_FULL || (!cause && sqlite3_extended_errcode(db->handle) == SQLITE_IOERR_SHMSIZE))
		cause = ENOSPC;
	else if (code != SQLITE_IOERR && code != SQLITE_CANTOPEN)
		cause = 0;
	error_set(err, "cannot use %s: %s", file, cause ? strerror(cause) : sqlite3_errmsg(db->handle));
	err->code = code == SQLITE_CONSTRAINT ? EEXIST : cause == ENOENT ? 0 : cause;
	if (code != SQLITE_CORRUPT && code != SQLITE_NOTADB)
		return -1;
	err->code = db->side_file ? EBADMSG : EUCLEAN;
	return error_hint(err,
			  "The boxes' files are still in %s/boxes. 'box doctor --repair' brings them back.",
			  db->home);
}

int db_disk_failure(const struct db *db)
{
	int cause = 0;

	if (db->handle)
		sqlite3_file_control(db->handle, "main", SQLITE_FCNTL_LAST_ERRNO, &cause);
	return cause;
}

void db_set_patience(struct db *db, bool brief)
{
	sqlite3_busy_timeout(db->handle, brief ? BRIEF_PATIENCE_MS : PATIENCE_MS);
}

int db_open(struct db *db, const char *path, int flags, struct error *err)
{
	/* Nobody reads them, and they take a lock for each allocation. This fails once SQLite has started. */
	sqlite3_config(SQLITE_CONFIG_MEMSTATUS, 0);
	if (sqlite3_open_v2(path, &db->handle, flags | SQLITE_OPEN_NOMUTEX, NULL) != SQLITE_OK)
		return db_error(db, err);
	db_set_patience(db, false);
	return 0;
}

int db_open_side(struct db *side, const char *path, int flags, struct error *err)
{
	side->side_file = xstrdup(path);
	return db_open(side, path, flags, err);
}

int db_open_copy(struct db *side, struct db *from, struct error *err)
{
	if (db_open_side(side, ":memory:", SQLITE_OPEN_READWRITE, err) < 0)
		return -1;
	sqlite3_backup *backup = sqlite3_backup_init(side->handle, "main", from->handle, "main");

	if (backup)
		sqlite3_backup_step(backup, -1);
	return !backup || sqlite3_backup_finish(backup) != SQLITE_OK ? db_error(side, err) : 0;
}

void db_close(struct db *db)
{
	statements_drop(db->handle);
	sqlite3_close_v2(mem_take(&db->handle));
	mem_free_pointer(&db->side_file);
}

int db_exec(struct db *db, const char *sql, struct error *err)
{
	return sqlite3_exec(db->handle, sql, NULL, NULL, NULL) == SQLITE_OK ? 0 : db_error(db, err);
}

static sqlite3_stmt *prepare(struct db *db, struct error *err, const char *sql, const char *types,
			     va_list args)
{
	sqlite3_stmt *query = NULL;

	if (!db)
		return NULL;
	int code = statement_take(db->handle, sql, &query);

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
	db_error(db, err);
	statement_give_back(query);
	return NULL;
}

sqlite3_stmt *db_query(struct db *db, struct error *err, const char *sql, const char *types, ...)
{
	va_list args;

	va_start(args, types);
	sqlite3_stmt *query = prepare(db, err, sql, types, args);
	va_end(args);
	return query;
}

int db_next(struct db *db, sqlite3_stmt *query, struct error *err)
{
	if (!query)
		return -1;
	int code = sqlite3_step(query);

	return code == SQLITE_ROW ? 1 : code == SQLITE_DONE ? 0 : db_error(db, err);
}

int db_vrun(struct db *db, struct error *err, const char *sql, const char *types, va_list args)
{
	cleanup_query sqlite3_stmt *query = prepare(db, err, sql, types, args);
	int more;

	while ((more = db_next(db, query, err)) > 0)
		continue;
	return more;
}

int db_run(struct db *db, struct error *err, const char *sql, const char *types, ...)
{
	va_list args;

	va_start(args, types);
	int result = db_vrun(db, err, sql, types, args);
	va_end(args);
	return result;
}

int db_number(struct db *db, struct error *err, const char *sql, const char *types, ...)
{
	va_list args;

	va_start(args, types);
	cleanup_query sqlite3_stmt *query = prepare(db, err, sql, types, args);
	va_end(args);
	int found = db_next(db, query, err);

	return found <= 0 ? found : sqlite3_column_int(query, 0);
}

int db_insert_rows(struct db *from, sqlite3_stmt *rows, struct db *to, const char *table, bool may_exist,
		   struct error *err)
{
	cleanup_buf struct buf sql = { 0 };
	int more = db_next(from, rows, err), columns = sqlite3_column_count(rows);

	if (more <= 0)
		return more;
	buf_printf(&sql, "INSERT %s INTO \"%s\" VALUES (", may_exist ? "OR IGNORE" : "", table);
	for (int i = 1; i <= columns; i++)
		buf_puts(&sql, i < columns ? "?, " : "?)");
	cleanup_query sqlite3_stmt *insert = db_query(to, err, buf_text(&sql), "");

	for (; insert && more > 0; more = db_next(from, rows, err)) {
		for (int i = 0; i < columns; i++)
			if (sqlite3_bind_value(insert, i + 1, sqlite3_column_value(rows, i)) != SQLITE_OK)
				return db_error(to, err);
		if (db_next(to, insert, err) < 0)
			return -1;
		sqlite3_reset(insert);
	}
	return insert ? more : -1;
}

int db_texts(struct db *db, struct strv *texts, struct error *err, const char *sql, const char *types, ...)
{
	va_list args;
	int more;

	va_start(args, types);
	cleanup_query sqlite3_stmt *query = prepare(db, err, sql, types, args);
	va_end(args);
	while ((more = db_next(db, query, err)) > 0)
		if (sqlite3_column_type(query, 0) != SQLITE_NULL)
			strv_add_owned(texts, sql_text(query, 0));
	return more;
}

void sql_finish(sqlite3_stmt **query)
{
	statement_give_back(*query);
	*query = NULL;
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
