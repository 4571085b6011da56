/* One SQLite connection, and queries on it with typed arguments. Nothing here knows the tables. */
#pragma once

#include <sqlite3.h>
#include <stdarg.h>

#include "box/store.h"

/* box.db or, as a side database, a box's record or contents. It starts as { .home = ... }. */
struct db {
	const char *home; /* the state directory; borrowed */
	sqlite3 *handle; /* NULL while it is closed */
	char *side_file; /* NULL for box.db */
};
#define cleanup_db CLEANUP(db_close)
#define cleanup_query CLEANUP(sql_finish)

int db_open(struct db *db, const char *path, int flags, struct error *err);
int db_open_side(struct db *side, const char *path, int flags, struct error *err);
/* A copy of `from` in memory. */
int db_open_copy(struct db *side, struct db *from, struct error *err);
void db_close(struct db *db);
/* How long a statement waits for other processes: briefly, or as long as it does at first. */
void db_set_patience(struct db *db, bool brief);
/* A damaged box.db has the code EUCLEAN, and a damaged side database EBADMSG. */
int db_error(const struct db *db, struct error *err);
/* SQLite takes a file for damaged if the disk fails to read it. This is the errno of that, or 0. */
int db_disk_failure(const struct db *db);
/* Statements with no arguments. */
int db_exec(struct db *db, const char *sql, struct error *err);

/*
 * `types` has a letter for each argument: s for text (or NULL), e for text that is NULL when
 * empty, i for an int, l for an int64_t. Where `db` is NULL these fail, and leave `err` as it is.
 */
sqlite3_stmt *db_query(struct db *db, struct error *err, const char *sql, const char *types, ...);
int db_run(struct db *db, struct error *err, const char *sql, const char *types, ...);
int db_vrun(struct db *db, struct error *err, const char *sql, const char *types, va_list args);
/* Appends the first column of each row. */
int db_texts(struct db *db, struct strv *texts, struct error *err, const char *sql, const char *types, ...);
/* The first column of the first row, which is not negative; 0 if there is none. */
int db_number(struct db *db, struct error *err, const char *sql, const char *types, ...);
/* Inserts what `rows` selects from `from` into a table of `to`. */
int db_insert_rows(struct db *from, sqlite3_stmt *rows, struct db *to, const char *table, bool may_exist,
		   struct error *err);
/* 1 for a row, 0 at the end, -1 on an error or for a NULL query. */
int db_next(struct db *db, sqlite3_stmt *query, struct error *err);

void sql_finish(sqlite3_stmt **query);
/* A copy, or NULL for NULL. */
char *sql_text(sqlite3_stmt *query, int column);
/* "" for NULL. */
void sql_copy(sqlite3_stmt *query, int column, char *into, size_t size);
