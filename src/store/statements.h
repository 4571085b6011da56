/* Statements that are kept for their next use. To compile one, with its triggers, costs more than to run it.
 */
#pragma once

#include <sqlite3.h>

/* As sqlite3_prepare_v2. Nobody else gets the statement until it is given back. */
int statement_take(sqlite3 *handle, const char *sql, sqlite3_stmt **statement);
/* As sqlite3_finalize: it holds no lock and no argument afterwards. */
void statement_give_back(sqlite3_stmt *statement);
/* Before a connection is closed. */
void statements_drop(sqlite3 *handle);
