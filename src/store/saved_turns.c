#include "saved_turns.h"

#include <errno.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "sql.h"

/* A turn that changed nothing is remembered for this many more, as it can have a checkpoint of its start. */
#define IDLE_TURNS_KEPT 200

bool checkpoint_is_of_turn(const char *label)
{
	return str_starts(label, TURN_LABEL) || str_starts(label, TURN_START_LABEL);
}

static int load_up_to(struct store *store, const struct box *box, int64_t number, struct saved_turn *turn,
		      struct error *err)
{
	cleanup_query sqlite3_stmt *query =
		sql_query(store, err,
			  "SELECT number, ended, label_before, label_after FROM saved_turn"
			  " WHERE box = ? AND number <= ? ORDER BY number DESC",
			  "sl", box->id, number);
	int found = sql_next(store, query, err);

	if (found > 0)
		*turn = (struct saved_turn){ sqlite3_column_int64(query, 0), sqlite3_column_int(query, 1),
					     sql_text(query, 2), sql_text(query, 3) };
	return found < 0 ? -1 : 0;
}

int store_last_turn(struct store *store, const struct box *box, struct saved_turn *turn, struct error *err)
{
	return load_up_to(store, box, INT64_MAX, turn, err);
}

int store_load_turn(struct store *store, const struct box *box, int64_t number, struct saved_turn *turn,
		    struct error *err)
{
	cleanup_saved_turn struct saved_turn last = { 0 };

	if (store_last_turn(store, box, &last, err) < 0 || load_up_to(store, box, number, turn, err) < 0)
		return -1;
	if (turn->number == number && (turn->ended || number == last.number))
		return 0;
	if (!last.number) {
		error_set(err, "'%s' has had no turn", box->name);
		error_hint(err, "'box tell %s TEXT' gives its agent one.", box->name);
	} else if (number > last.number) {
		error_set(err, "'%s' has had no turn %" PRId64, box->name, number);
		error_hint(err, "Its last is turn %" PRId64 ".", last.number);
	} else if (!turn->number) {
		error_set(err, "turn %" PRId64 " of '%s' is no longer kept", number, box->name);
		error_hint(err, "A box keeps the last %d of its own turns. 'box status %s' lists them.",
			   TURNS_KEPT, box->name);
	} else {
		error_set(err, "turn %" PRId64 " of '%s' has no checkpoint of its own", number, box->name);
		error_hint(err, "Whatever it changed is in the next one. 'box status %s' lists them.",
			   box->name);
	}
	err->code = ENOENT;
	return -1;
}

static int prune(struct store *store, const struct box *box, struct error *err)
{
	cleanup_strv struct strv unused = { 0 };

	if (sql_run(store, err,
		    "DELETE FROM saved_turn WHERE box = ?1 AND (number < (SELECT number FROM saved_turn"
		    "  WHERE box = ?1 AND label_after IS NOT label_before ORDER BY number DESC LIMIT 1 OFFSET ?2)"
		    " OR label_after IS label_before AND number < (SELECT number FROM saved_turn"
		    "  WHERE box = ?1 ORDER BY number DESC LIMIT 1 OFFSET ?3))",
		    "sii", box->id, TURNS_KEPT - 1, IDLE_TURNS_KEPT) < 0 ||
	    sql_texts(store, &unused, err,
		      "SELECT label FROM state WHERE box = ?1"
		      " AND (label GLOB '" TURN_LABEL "*' OR label GLOB '" TURN_START_LABEL "*')"
		      " EXCEPT SELECT label_before FROM saved_turn WHERE box = ?1"
		      " EXCEPT SELECT label_after FROM saved_turn WHERE box = ?1",
		      "s", box->id) < 0)
		return -1;
	strv_each (label, &unused)
		if (sql_run(store, err, "DELETE FROM state WHERE box = ? AND label = ?", "ss", box->id,
			    *label) < 0)
			return -1;
	return (int)unused.count;
}

int store_save_turn(struct store *store, const struct box *box, const struct saved_turn *turn,
		    struct error *err)
{
	if (store_begin(store, err) < 0)
		return -1;
	int result = sql_run(store, err, "INSERT OR REPLACE INTO saved_turn VALUES (?, ?, ?, ?, ?)", "sliss",
			     box->id, turn->number, (int)turn->ended, turn->before, turn->after);

	return store_end(store, result < 0 ? -1 : prune(store, box, err), err);
}

void saved_turn_free(struct saved_turn *turn)
{
	free(turn->before);
	free(turn->after);
	*turn = (struct saved_turn){ 0 };
}

static bool is_numbered(const char *name, const char *prefix, long long least, long long *number)
{
	return str_starts(name, prefix) && str_to_number(name + strlen(prefix), least, INT64_MAX, number);
}

int turn_find_label(struct store *store, const struct box *box, const char *name, char **label,
		    struct error *err)
{
	cleanup_saved_turn struct saved_turn turn = { 0 };
	long long number;
	bool before = is_numbered(name, "before-turn-", 1, &number);

	if (!before && !is_numbered(name, "turn-", 0, &number) && !is_numbered(name, TURN_LABEL, 0, &number))
		return 0;
	if (store_load_turn(store, box, number ? number : 1, &turn, err) < 0)
		return -1;
	before |= !number;
	if (before || turn.ended)
		*label = mem_take(before ? &turn.before : &turn.after);
	return 0;
}

int store_checkpoint_names(struct store *store, const struct box *box, struct strv *names,
			   struct strv *of_turns, struct error *err)
{
	cleanup_strv struct strv labels = { 0 };

	if (sql_texts(store, &labels, err, "SELECT label FROM state WHERE box = ? ORDER BY rowid", "s",
		      box->id) < 0)
		return -1;
	strv_each (label, &labels) {
		if (!checkpoint_is_of_turn(*label))
			strv_add(names, *label);
		if (!str_starts(*label, TURN_LABEL))
			continue;
		cleanup_free char *usual = xformat("turn-%s", *label + strlen(TURN_LABEL));
		const char *name = strv_has(&labels, usual) ? *label : usual;

		strv_add(names, name);
		if (of_turns)
			strv_add(of_turns, name);
	}
	return 0;
}
