/* Queries on box.db that connect when they need to, and keep the boxes' records in step. */
#pragma once

#include "bulk.h"

struct store {
	char *home;
	struct db db; /* closed until it is needed; open throughout a transaction */
	int depth; /* of nested store_begin calls */
	bool watching; /* rows_watch has been called on this connection */
	bool cramped; /* the disk is full, and the connection can only read */
	struct strv changed; /* the ids of the boxes that the transaction has changed */
	struct offers offers; /* of the transaction */
	struct db bulk; /* see bulk_get */
};

/* The connection, open and in today's format; NULL on an error. */
struct db *store_db(struct store *store, struct error *err);

#define sql_query(store, err, ...) db_query(store_db(store, err), err, __VA_ARGS__)
#define sql_texts(store, texts, err, ...) db_texts(store_db(store, err), texts, err, __VA_ARGS__)
#define sql_number(store, err, ...) db_number(store_db(store, err), err, __VA_ARGS__)
#define sql_next(store, query, err) db_next(&(store)->db, query, err)
#define sql_error(store, err) db_error(&(store)->db, err)
/* As db_run. Outside a transaction, it makes one. */
int sql_run(struct store *store, struct error *err, const char *sql, const char *types, ...);

/* Tells one start of the machine from the next. */
const char *store_boot_id(void);
