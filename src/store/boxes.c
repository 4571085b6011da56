/* Boxes and their options. */
#include <errno.h>
#include <stdlib.h>
#include <time.h>

#include "box/fs.h"
#include "box/subids.h"
#include "standing.h"

struct box *box_new(const struct store *store, const char *name, const char *project)
{
	struct box *box = xcalloc(1, sizeof(*box));

	store_new_id(box->id);
	store_new_id(box->home);
	box->name = xstrdup(name);
	box->project = xstrdup(project);
	box->dir = store_box_dir(store->home, box->id);
	box->created = time(NULL);
	box->lock = -1;
	return box;
}

void box_free(struct box **box)
{
	if (!*box)
		return;
	fd_close(&(*box)->lock);
	options_free(&(*box)->options);
	state_free(&(*box)->state);
	free((*box)->name);
	free((*box)->project);
	free((*box)->dir);
	mem_free_pointer(box);
}

char *box_run_dir(const struct box *box)
{
	return path_join(box->dir, "run");
}

char *box_log_dir(const struct box *box)
{
	return path_join(box->dir, "log");
}

char *box_home_dir(const struct box *box)
{
	return xformat("%s/homes/%s", box->dir, box->home);
}

char *box_state_dir(const struct box *box, const struct state *state)
{
	return xformat("%s/states/%s", box->dir, state->id);
}

char *box_root_dir(const struct box *box, const struct root *root)
{
	if (str_equal(root->id, root->state))
		return xformat("%s/states/%s", box->dir, root->state);
	return xformat("%s/states/%s/%s/%s", box->dir, root->state, root->inside ? SUBMODULES_DIR : ROOTS_DIR,
		       root->id);
}

int store_box_names(struct store *store, const char *project, struct strv *names, struct error *err)
{
	cleanup_query sqlite3_stmt *query =
		sql_query(store, err,
			  "SELECT name, id FROM box WHERE ?1 IS NULL OR project = ?1 OR id IN"
			  " (SELECT box FROM state JOIN root ON state = state.id JOIN tree ON root = root.id"
			  "  WHERE label IS NULL AND position > 0 AND kind = ?2 AND path = ?1) ORDER BY name",
			  "si", project, TREE_PROJECT);
	int more;

	while ((more = sql_next(store, query, err)) > 0) {
		cleanup_free char *dir =
			store_box_dir(store->home, (const char *)sqlite3_column_text(query, 1));

		if (!fs_exists_in(dir, MARK_DESTROYED))
			strv_add_owned(names, sql_text(query, 0));
	}
	return more;
}

char *store_box_project(struct store *store, const char *id, struct error *err)
{
	cleanup_strv struct strv found = { 0 };

	if (sql_texts(store, &found, err, "SELECT project FROM box WHERE id = ?", "s", id) < 0)
		return NULL;
	return xstrdup(found.count ? found.items[0] : "");
}

static int unknown_box(struct store *store, const char *name, struct error *err)
{
	cleanup_strv struct strv names = { 0 };

	if (store_box_names(store, NULL, &names, err) < 0)
		return -1;
	error_set(err, "there is no box called '%s'", name);
	err->code = ENOENT;
	if (store_has_unknown_boxes(store))
		return error_hint(
			err, "The database has lost some boxes. 'box doctor --repair' brings them back.");
	if (error_suggest(err, name, &names))
		return -1;
	return error_hint(err, names.count ? "'box ls' lists your boxes." : "'box new NAME' makes one.");
}

static int load_options(struct store *store, struct box *box, struct error *err)
{
	cleanup_strv struct strv settings = { 0 };

	if (sql_texts(store, &settings, err, "SELECT setting FROM option WHERE box = ? ORDER BY rowid", "s",
		      box->id) < 0)
		return -1;
	strv_each (setting, &settings)
		if (options_restore(&box->options, *setting, err) < 0)
			return -1;
	return 0;
}

/* A box is used only as its own record has it: an older account may have looser options. */
static int check_standing(struct store *store, const char *name, struct error *err)
{
	cleanup_strv struct strv ids = { 0 };
	struct error ignored;

	if (sql_texts(store, &ids, err, "SELECT id FROM box WHERE name = ?", "s", name) < 0)
		return -1;
	int standing = ids.count ? box_settle(store, ids.items[0], err) : BOX_IN_STEP;

	if (standing == BOX_DESTROYED) {
		store_forget_box(store, ids.items[0], &ignored);
		return unknown_box(store, name, err);
	}
	if (standing != BOX_NEWER)
		return standing < 0 ? -1 : 0;
	box_out_of_step(&store->db, BOX_NEWER, err);
	return error_wrap(err, "cannot open '%s'", name);
}

int store_load_box(struct store *store, const char *name, struct box **box, struct error *err)
{
	if (check_standing(store, name, err) < 0)
		return -1;
	/* While this query is open, those below see the same moment of the database. */
	cleanup_query sqlite3_stmt *query = sql_query(
		store, err,
		"SELECT id, home, project, created, number FROM box LEFT JOIN revision ON box = id WHERE name = ?",
		"s", name);
	int found = sql_next(store, query, err);

	if (found <= 0) {
		if (found == 0)
			unknown_box(store, name, err);
		return -1;
	}
	cleanup_box struct box *loaded = xcalloc(1, sizeof(*loaded));

	sql_copy(query, 0, loaded->id, ID_SIZE);
	sql_copy(query, 1, loaded->home, ID_SIZE);
	loaded->name = xstrdup(name);
	loaded->project = sql_text(query, 2);
	loaded->created = sqlite3_column_int64(query, 3);
	loaded->revision = sqlite3_column_int(query, 4);
	loaded->dir = store_box_dir(store->home, loaded->id);
	loaded->lock = -1;
	if (fs_exists_in(loaded->dir, MARK_SUBIDS))
		subids_need();
	if (load_options(store, loaded, err) < 0 ||
	    store_load_state(store, loaded, NULL, &loaded->state, err) < 0)
		return -1;
	*box = mem_take(&loaded);
	return 0;
}

int store_lock_box(struct store *store, const char *name, enum lock_mode mode, struct box **box,
		   struct error *err)
{
	cleanup_free char *key = xformat("box %s", name);
	cleanup_close int lock = store_lock(store, key, mode, err);

	if (lock < 0 || store_load_box(store, name, box, err) < 0)
		return -1;
	(*box)->lock = fd_take(&lock);
	return 0;
}

static int write_options(struct store *store, const struct box *box, struct error *err)
{
	if (sql_run(store, err, "DELETE FROM option WHERE box = ?", "s", box->id) < 0)
		return -1;
	strv_each (setting, &box->options.settings)
		if (sql_run(store, err, "INSERT INTO option VALUES (?, ?)", "ss", box->id, *setting) < 0)
			return -1;
	return 0;
}

int store_save_options(struct store *store, const struct box *box, struct error *err)
{
	return store_begin(store, err) < 0 ? -1 : store_end(store, write_options(store, box, err), err);
}

int store_add_box(struct store *store, const struct box *box, struct error *err)
{
	if (sql_run(store, err, "INSERT INTO box VALUES (?, ?, ?, ?, ?)", "sssls", box->id, box->name,
		    box->project, box->created, box->home) < 0)
		return -1;
	return write_options(store, box, err);
}

int store_save_home(struct store *store, const struct box *box, struct error *err)
{
	return sql_run(store, err, "UPDATE box SET home = ? WHERE id = ?", "ss", box->home, box->id);
}
