/* Which landings hold work of which root. A landing counts for every root that has the work. */
#include <stdlib.h>

#include "box/ledger.h"
#include "versions.h"

#define COLUMNS "root, landing, number, ref, head, tip, proof"
#define COMMIT_COLUMNS "tip_branch, aside, commits, left_out"

void landed_free(struct landed *landed)
{
	free(landed->ref);
	free(landed->head);
	free(landed->tip);
	free(landed->tip_branch);
	strv_free(&landed->commits);
	strv_free(&landed->left_out);
	ledger_rows_free(&landed->rows);
}

void landed_list_free(struct landed_list *list)
{
	array_each (landed, list->items, list->count)
		landed_free(landed);
	free(list->items);
	*list = (struct landed_list){ 0 };
}

static int load_paths(struct store *store, struct landed *landed, struct error *err)
{
	cleanup_query sqlite3_stmt *query = sql_query(
		store, err,
		"SELECT path, mode, id FROM landed_path WHERE root = ? AND landing = ? ORDER BY path", "ss",
		landed->root, landed->landing);
	int more;

	while ((more = sql_next(store, query, err)) > 0) {
		struct ledger_row *row = array_push(landed->rows.items, landed->rows.count);

		row->path = sql_text(query, 0);
		row->version = column_version(query, 1);
	}
	return more;
}

static void column_lines(sqlite3_stmt *query, int column, struct strv *lines)
{
	cleanup_free char *text = sql_text(query, column);

	strv_split(lines, text ? text : "", "\n");
}

int ledger_landed(struct store *store, const char *root, struct landed_list *list, struct error *err)
{
	cleanup_query sqlite3_stmt *query =
		sql_query(store, err,
			  "SELECT root, landing, ref, head, tip, proof, " COMMIT_COLUMNS
			  " FROM landed WHERE root = ? AND"
			  " landing NOT IN (SELECT id FROM landing WHERE phase = ?) ORDER BY number, landing",
			  "si", root, LANDING_APPLYING);
	int more;

	while ((more = sql_next(store, query, err)) > 0) {
		struct landed *landed = array_push(list->items, list->count);

		sql_copy(query, 0, landed->root, ID_SIZE);
		sql_copy(query, 1, landed->landing, ID_SIZE);
		landed->ref = sql_text(query, 2);
		landed->head = sql_text(query, 3);
		landed->tip = sql_text(query, 4);
		landed->proof = (enum landed_proof)sqlite3_column_int(query, 5);
		landed->tip_branch = sql_text(query, 6);
		landed->aside = sqlite3_column_int(query, 7);
		column_lines(query, 8, &landed->commits);
		column_lines(query, 9, &landed->left_out);
		if (load_paths(store, landed, err) < 0)
			return -1;
	}
	return more;
}

char *ledger_landed_stamp(struct store *store, const char *root, struct error *err)
{
	cleanup_strv struct strv ids = { 0 };

	if (sql_texts(store, &ids, err, "SELECT landing FROM landed WHERE root = ? ORDER BY landing", "s",
		      root) < 0)
		return NULL;
	return strv_join(&ids, " ");
}

bool ledger_is_settling(struct store *store, const char *root)
{
	cleanup_strv struct strv ids = { 0 };

	sql_texts(
		store, &ids, &(struct error){ 0 },
		"SELECT id FROM landed JOIN landing ON id = landed.landing WHERE landed.root = ? AND phase != ?",
		"si", root, LANDING_APPLIED);
	return ids.count > 0;
}

static int add_share(struct store *store, const struct landed *own, const struct landed *share,
		     struct error *err)
{
	/* Another box is not locked, so its state may have gone meanwhile. */
	if (sql_run(store, err,
		    "INSERT INTO landed (" COLUMNS
		    ") SELECT id, ?, (SELECT ifnull(max(number), 0) + 1 FROM landed), ?, ?, ?, ?"
		    " FROM root WHERE id = ?",
		    "ssssis", own->landing, own->ref, own->head, share->tip, PROOF_COMMIT, share->root) < 0)
		return -1;
	array_each (row, share->rows.items, share->rows.count)
		if (sql_run(store, err,
			    "INSERT INTO landed_path SELECT id, ?, ?, ?, ? FROM root WHERE id = ?", "ssiss",
			    own->landing, row->path, (int)row->version.mode, version_id(&row->version).text,
			    share->root) < 0)
			return -1;
	return 0;
}

int ledger_add_landed(struct store *store, const struct landed *own, const struct landed_list *shares,
		      struct error *err)
{
	/* Kin that could not be read, or has only just been made, finds its share when it is reviewed. */
	static const char *const for_the_rest[] = {
		"INSERT OR IGNORE INTO landed (" COLUMNS
		") SELECT kin.root, landing, number, ref, head, NULL, ?3 FROM kin, landed"
		" WHERE family = (SELECT family FROM kin WHERE root = ?1) AND landed.root = ?1 AND landing = ?2",
		"INSERT INTO landed_path SELECT landed.root, ?2, path, mode, id FROM landed, landed_path own"
		" WHERE landed.landing = ?2 AND proof = ?3 AND own.root = ?1 AND own.landing = ?2",
	};

	if (add_share(store, own, own, err) < 0)
		return -1;
	array_each (share, shares->items, shares->count)
		if (add_share(store, own, share, err) < 0)
			return -1;
	array_each (sql, for_the_rest, COUNT(for_the_rest))
		if (sql_run(store, err, *sql, "ssi", own->root, own->landing, PROOF_BOX) < 0)
			return -1;
	cleanup_free char *commits = strv_join(&own->commits, "\n"),
			  *left_out = strv_join(&own->left_out, "\n");

	if (sql_run(store, err, "UPDATE landed SET (" COMMIT_COLUMNS ") = (?, ?, ?, ?) WHERE landing = ?",
		    "siees", own->tip_branch, own->aside, commits, left_out, own->landing) < 0)
		return -1;
	return sql_run(
		store, err,
		"DELETE FROM landed WHERE landing = ?1 AND tip IS NULL AND commits IS NULL AND NOT aside AND NOT EXISTS"
		" (SELECT 1 FROM landed_path WHERE root = landed.root AND landing = ?1)",
		"s", own->landing);
}

int ledger_inherit(struct store *store, const struct box *box, const struct root *root, const char *from,
		   struct error *err)
{
	static const char *const copies[] = {
		"INSERT INTO baseline SELECT ?, path, mode, id FROM baseline WHERE root = ?",
		"INSERT INTO landed SELECT ?, landing, number, ref, head, tip, proof, " COMMIT_COLUMNS
		" FROM landed WHERE root = ?",
		"INSERT INTO landed_path SELECT ?, landing, path, mode, id FROM landed_path WHERE root = ?",
	};

	array_each (copy, copies, from ? COUNT(copies) : 0)
		if (sql_run(store, err, *copy, "ss", root->id, from) < 0)
			return -1;
	if (sql_run(store, err,
		    "INSERT INTO kin VALUES (?1, coalesce((SELECT family FROM kin WHERE root = ?2),"
		    " (SELECT family FROM state JOIN root ON state = state.id JOIN kin ON kin.root = root.id"
		    "  JOIN tree ON tree.root = root.id WHERE box = ?3 AND kind = ?4 AND path = ?5), ?1))",
		    "sssis", root->id, from, box->id, TREE_PROJECT, root_path(root)) < 0)
		return -1;
	/* A new snapshot needs no baseline, but which commits have landed, and on which branches, still
	 * holds. */
	return from ? 0
		    : sql_run(store, err,
			      "INSERT OR IGNORE INTO landed SELECT ?1, landing, number, ref, head, NULL, ?2, NULL, aside, commits, left_out"
			      " FROM landed JOIN kin USING (root) WHERE family = (SELECT family FROM kin WHERE root = ?1)"
			      " AND ref NOT NULL AND (aside OR commits NOT NULL)",
			      "si", root->id, PROOF_COMMIT);
}

int ledger_kin(struct store *store, const char *root, struct strv *specs, struct error *err)
{
	return sql_texts(store, specs, err,
			 "SELECT name || ifnull('@' || label, '') FROM kin JOIN root ON root.id = kin.root"
			 " JOIN state ON state.id = root.state JOIN box ON box.id = state.box"
			 " WHERE family = (SELECT family FROM kin WHERE root = ?1) AND kin.root != ?1",
			 "s", root);
}

int ledger_is_landed_commit(struct store *store, const char *id, struct error *err)
{
	cleanup_query sqlite3_stmt *query =
		sql_query(store, err, "SELECT 1 FROM landed WHERE head = ? AND ref NOT NULL", "s", id);

	return sql_next(store, query, err);
}

static int note_undo(struct store *store, const struct landing *landing, struct error *err)
{
	/* A later landing may have found this one's work in place, and so brought none of its own. */
	if (sql_run(store, err,
		    "UPDATE landed SET proof = ?1 WHERE proof = ?2 AND ref IS NULL AND landing != ?3 AND"
		    " number > (SELECT min(number) FROM landed WHERE landing = ?3) AND (root, landing) IN"
		    " (SELECT root, landing FROM landed_path WHERE path IN"
		    "  (SELECT path FROM step WHERE landing = ?3 AND kind = ?4)) AND"
		    " root IN (SELECT root FROM tree WHERE path = ?5 AND kind = ?6)",
		    "iisisi", PROOF_FILES, PROOF_COMMIT, landing->id, STEP_FILE, landing->project,
		    TREE_PROJECT) < 0)
		return -1;
	/* In a fork, more of these paths will now land than its review has shown. */
	return sql_run(store, err,
		       "DELETE FROM reviewed WHERE (root, path) IN"
		       " (SELECT root, path FROM landed_path WHERE landing = ?1 UNION"
		       " SELECT root, '//glance/' || path FROM landed_path WHERE landing = ?1)",
		       "s", landing->id);
}

int ledger_take_back(struct store *store, const struct landing *landing, struct error *err)
{
	if (landing->phase == LANDING_UNDOING && note_undo(store, landing, err) < 0)
		return -1;
	return sql_run(store, err, "DELETE FROM landed WHERE landing = ?", "s", landing->id);
}
