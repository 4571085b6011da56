/* Queries with typed arguments, for the files of this module. */
#pragma once

#include <sqlite3.h>

#include "box/store.h"

struct store {
	char *home;
	sqlite3 *db; /* NULL until it is needed */
	int depth; /* of nested store_begin calls */
};

#define cleanup_query CLEANUP(sql_finish)

int sql_connect(struct store *store, struct error *err);
int sql_migrate(struct store *store, struct error *err);
int sql_error(const struct store *store, struct error *err);

/*
 * `types` has a letter for each argument: s for text (or NULL), e for text that is NULL when
 * empty, i for an int, l for an int64_t.
 */
sqlite3_stmt *sql_query(struct store *store, struct error *err, const char *sql, const char *types, ...);
int sql_run(struct store *store, struct error *err, const char *sql, const char *types, ...);
/* Appends the first column of each row. */
int sql_texts(struct store *store, struct strv *texts, struct error *err, const char *sql, const char *types,
	      ...);
/* 1 for a row, 0 at the end, -1 on an error or for a NULL query. */
int sql_next(struct store *store, sqlite3_stmt *query, struct error *err);
void sql_finish(sqlite3_stmt **query);

/* A copy, or NULL for NULL. */
char *sql_text(sqlite3_stmt *query, int column);
/* "" for NULL. */
void sql_copy(sqlite3_stmt *query, int column, char *into, size_t size);

/* Tells one start of the machine from the next. */
const char *sql_boot_id(void);
