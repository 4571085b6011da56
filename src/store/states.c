/* A box's present and its checkpoints. */
#include <errno.h>
#include <stdio.h>
#include <time.h>

#include "box/ledger.h"
#include "roots.h"
#include "saved_turns.h"
#include "sql.h"

static int add_root(struct store *store, const struct root *root, int position, struct error *err)
{
	if (sql_run(store, err, "INSERT INTO root VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, NULL)", "ssissssssi",
		    root->id, root->state, position, root->git_dir, root->common_dir, root->branch,
		    root->head, root->tip, root->hooks_dir, (int)root->sha256) < 0)
		return -1;
	root_each_tree (tree, root)
		if (sql_run(store, err, "INSERT INTO tree VALUES (?, ?, ?, ?, ?)", "sisse", root->id,
			    (int)root_tree_kind(root, tree), tree->path, tree->base, tree->delta) < 0)
			return -1;
	array_each (list, path_lists, COUNT(path_lists))
		strv_each (path, root_list(root, list))
			if (sql_run(store, err, "INSERT OR IGNORE INTO root_path VALUES (?, ?, ?)", "sss",
				    root->id, list->kind, *path) < 0)
				return -1;
	return 0;
}

static int find_root(struct store *store, const char *state, const struct root *like, struct strv *ids,
		     struct error *err)
{
	return sql_texts(
		store, ids, err,
		"SELECT id FROM root JOIN tree ON root = id WHERE state = ? AND kind = ? AND path = ?", "sis",
		state, TREE_PROJECT, root_path(like));
}

/* A root's forerunner is the one that the state `from` has of the same directory. */
static int inherit(struct store *store, const struct box *box, const struct root *root, const char *from,
		   struct error *err)
{
	cleanup_strv struct strv ids = { 0 };

	if (find_root(store, from, root, &ids, err) < 0)
		return -1;
	return ledger_inherit(store, box, root, ids.count ? ids.items[0] : NULL, err);
}

int store_add_root(struct store *store, const struct box *box, const struct state *state,
		   const struct root *root, const char *baseline_from, struct error *err)
{
	return add_root(store, root, (int)(root - state->roots), err) < 0
		       ? -1
		       : inherit(store, box, root, baseline_from, err);
}

/* Submodules have the positions below 0. */
static int add_submodule(struct store *store, const struct box *box, struct root *root,
			 const char *baseline_from, struct error *err)
{
	cleanup_strv struct strv ids = { 0 };
	int count = sql_number(store, err, "SELECT count(*) FROM root WHERE state = ? AND position < 0", "s",
			       root->state);

	if (count < 0 || find_root(store, root->state, root, &ids, err) < 0)
		return -1;
	if (!ids.count)
		return add_root(store, root, -count - 1, err) < 0
			       ? -1
			       : inherit(store, box, root, baseline_from, err);
	snprintf(root->id, ID_SIZE, "%s", ids.items[0]);
	return 0;
}

int store_add_submodule(struct store *store, const struct box *box, struct root *root, struct error *err)
{
	return store_begin(store, err) < 0
		       ? -1
		       : store_end(store, add_submodule(store, box, root, NULL, err), err);
}

int store_add_state(struct store *store, const struct box *box, const struct state *state,
		    const char *baseline_from, struct error *err)
{
	if (sql_run(store, err, "INSERT INTO state VALUES (?, ?, ?, ?, NULL)", "sssl", state->id, box->id,
		    state->label, state->created) < 0)
		return -1;
	state_each_root (root, state)
		if (store_add_root(store, box, state, root, baseline_from, err) < 0)
			return -1;
	array_each (root, state->submodules, state->submodule_count)
		if (add_submodule(store, box, *root, baseline_from, err) < 0)
			return -1;
	return 0;
}

int store_label_state(struct store *store, const struct state *state, const char *label, struct error *err)
{
	/* What it landed can no longer be undone: the work would not come back into the box. */
	if (sql_run(store, err,
		    "DELETE FROM landing WHERE root IN (SELECT id FROM root WHERE state = ?) AND phase = ?",
		    "si", state->id, LANDING_APPLIED) < 0)
		return -1;
	return sql_run(
		store, err,
		"UPDATE state SET label = ?, created = ?, rowid = (SELECT max(rowid) + 1 FROM state) WHERE id = ?",
		"sls", label, (int64_t)time(NULL), state->id);
}

int store_remove_checkpoint(struct store *store, const struct box *box, const char *label, struct error *err)
{
	return sql_run(store, err, "DELETE FROM state WHERE box = ? AND label = ?", "ss", box->id, label);
}

int store_checkpoint_labels(struct store *store, const struct box *box, struct strv *labels,
			    struct error *err)
{
	return sql_texts(store, labels, err, "SELECT label FROM state WHERE box = ? ORDER BY rowid", "s",
			 box->id);
}

static int load_trees(struct store *store, struct root *root, struct error *err)
{
	cleanup_query sqlite3_stmt *query = sql_query(
		store, err,
		"SELECT kind, path, base, delta,"
		" EXISTS (SELECT 1 FROM layer WHERE id IN (base, delta) AND unsynced_boot != ?) FROM tree WHERE root = ?",
		"ss", store_boot_id(), root->id);
	int more;

	while ((more = sql_next(store, query, err)) > 0) {
		struct tree *tree =
			&root->trees[sqlite3_column_int(query, 0) == TREE_GIT ? TREE_GIT : TREE_PROJECT];

		tree->path = sql_text(query, 1);
		sql_copy(query, 2, tree->base, ID_SIZE);
		sql_copy(query, 3, tree->delta, ID_SIZE);
		root->unsynced |= sqlite3_column_int(query, 4);
	}
	return more;
}

static int load_paths(struct store *store, struct root *root, struct error *err)
{
	cleanup_query sqlite3_stmt *query =
		sql_query(store, err, "SELECT kind, path FROM root_path WHERE root = ?", "s", root->id);
	int more;

	while ((more = sql_next(store, query, err)) > 0)
		array_each (list, path_lists, COUNT(path_lists))
			if (str_equal(list->kind, (const char *)sqlite3_column_text(query, 0)))
				strv_add_owned(root_list(root, list), sql_text(query, 1));
	return more;
}

static int load_roots(struct store *store, struct state *state, struct error *err)
{
	cleanup_query sqlite3_stmt *query =
		sql_query(store, err,
			  "SELECT id, git_dir, common_dir, branch, head, tip, hooks_dir, sha256"
			  ", (SELECT path FROM tree WHERE root = id AND kind = ?2 AND position < 0)"
			  " FROM root WHERE state = ?1 ORDER BY position < 0, abs(position)",
			  "si", state->id, TREE_PROJECT);
	int more;

	while ((more = sql_next(store, query, err)) > 0) {
		const char *submodule = (const char *)sqlite3_column_text(query, 8);

		if (submodule && !state_root_around(state, submodule))
			continue;
		struct root *root =
			submodule ? state_add_submodule(state, submodule) : state_add_root(state, NULL);

		sql_copy(query, 0, root->id, ID_SIZE);
		root->git_dir = sql_text(query, 1);
		root->common_dir = sql_text(query, 2);
		root->branch = sql_text(query, 3);
		root->head = sql_text(query, 4);
		root->tip = sql_text(query, 5);
		root->hooks_dir = sql_text(query, 6);
		root->sha256 = sqlite3_column_int(query, 7);
		if (load_trees(store, root, err) < 0 || load_paths(store, root, err) < 0)
			return -1;
	}
	if (more < 0 || state->root_count)
		return more;
	error_set(err, "%s/box.db has lost the project of the state %s", store->home, state->id);
	return error_hint(err, "The box's files are still in %s/boxes.", store->home);
}

static int unknown_checkpoint(struct store *store, const struct box *box, const char *label,
			      struct error *err)
{
	cleanup_strv struct strv labels = { 0 };

	if (store_checkpoint_names(store, box, &labels, NULL, err) < 0)
		return -1;
	error_set(err, "'%s' has no checkpoint called '%s'", box->name, label ? label : "");
	err->code = ENOENT;
	if (label && error_suggest(err, label, &labels))
		return -1;
	return error_hint(err, "'box status %s' lists them.", box->name);
}

/* Returns whether there is one. */
static int load_state(struct store *store, const struct box *box, const char *label, struct state *state,
		      struct error *err)
{
	/* While this query is open, those for the roots see the same moment of the database. */
	cleanup_query sqlite3_stmt *query =
		sql_query(store, err, "SELECT id, created FROM state WHERE box = ? AND label IS ?", "ss",
			  box->id, label);
	int found = sql_next(store, query, err);

	if (found <= 0)
		return found;
	sql_copy(query, 0, state->id, ID_SIZE);
	state->label = xstrdup_or_null(label);
	state->created = sqlite3_column_int64(query, 1);
	return load_roots(store, state, err) < 0 ? -1 : 1;
}

int store_load_state(struct store *store, const struct box *box, const char *label, struct state *state,
		     struct error *err)
{
	cleanup_free char *of_turn = NULL;
	int found = load_state(store, box, label, state, err);

	if (!found && label && turn_find_label(store, box, label, &of_turn, err) < 0)
		return -1;
	if (of_turn)
		found = load_state(store, box, of_turn, state, err);
	return found < 0 ? -1 : found ? 0 : unknown_checkpoint(store, box, label, err);
}
