#include "statements.h"

#include <string.h>

#include "box/text.h"

#define MOST_KEPT 64

static _Thread_local struct kept {
	sqlite3_stmt *statement;
	sqlite3 *handle;
	bool taken;
} kept[MOST_KEPT];

/* A pragma can do its work as it is compiled. */
static bool can_run_again(const char *sql)
{
	return str_starts(sql, "SELECT ") || str_starts(sql, "INSERT ") || str_starts(sql, "UPDATE ") ||
	       str_starts(sql, "DELETE ");
}

/* The places are used in turn. A statement that is taken as it loses its place ends when it is given back. */
static void keep(sqlite3 *handle, sqlite3_stmt *statement)
{
	static _Thread_local size_t next;
	struct kept *place = &kept[next++ % MOST_KEPT];

	if (!place->taken)
		sqlite3_finalize(place->statement);
	*place = (struct kept){ statement, handle, true };
}

int statement_take(sqlite3 *handle, const char *sql, sqlite3_stmt **statement)
{
	array_each (one, kept, MOST_KEPT) {
		if (one->statement && one->handle == handle && !one->taken &&
		    strcmp(sqlite3_sql(one->statement), sql) == 0) {
			one->taken = true;
			*statement = one->statement;
			return SQLITE_OK;
		}
	}
	int code = sqlite3_prepare_v2(handle, sql, -1, statement, NULL);

	if (code == SQLITE_OK && can_run_again(sql))
		keep(handle, *statement);
	return code;
}

void statement_give_back(sqlite3_stmt *statement)
{
	array_each (one, kept, statement ? MOST_KEPT : 0) {
		if (one->statement == statement) {
			sqlite3_reset(statement);
			sqlite3_clear_bindings(statement);
			one->taken = false;
			return;
		}
	}
	sqlite3_finalize(statement);
}

void statements_drop(sqlite3 *handle)
{
	array_each (one, kept, handle ? MOST_KEPT : 0) {
		if (one->handle != handle)
			continue;
		if (!one->taken)
			sqlite3_finalize(one->statement);
		*one = (struct kept){ 0 };
	}
}
