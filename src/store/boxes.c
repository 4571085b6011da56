/* Boxes and their options. */
#include <errno.h>
#include <stdlib.h>
#include <time.h>

#include "sql.h"

struct box *box_new(const struct store *store, const char *name, const char *project)
{
	struct box *box = xcalloc(1, sizeof(*box));

	store_new_id(box->id);
	store_new_id(box->home);
	box->name = xstrdup(name);
	box->project = xstrdup(project);
	box->dir = xformat("%s/boxes/%s", store->home, box->id);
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

int store_box_names(struct store *store, const char *project, struct strv *names, struct error *err)
{
	return sql_texts(store, names, err,
			 "SELECT name FROM box WHERE ?1 IS NULL OR project = ?1 ORDER BY name", "s", project);
}

static int unknown_box(struct store *store, const char *name, struct error *err)
{
	cleanup_strv struct strv names = { 0 };

	if (store_box_names(store, NULL, &names, err) < 0)
		return -1;
	error_set(err, "there is no box called '%s'", name);
	err->code = ENOENT;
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

int store_load_box(struct store *store, const char *name, struct box **box, struct error *err)
{
	/* While this query is open, those below see the same moment of the database. */
	cleanup_query sqlite3_stmt *query =
		sql_query(store, err, "SELECT id, home, project, created FROM box WHERE name = ?", "s", name);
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
	loaded->dir = xformat("%s/boxes/%s", store->home, loaded->id);
	loaded->lock = -1;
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

int store_remove_box(struct store *store, const struct box *box, struct error *err)
{
	return sql_run(store, err, "DELETE FROM box WHERE id = ?", "s", box->id);
}

int store_save_home(struct store *store, const struct box *box, struct error *err)
{
	return sql_run(store, err, "UPDATE box SET home = ? WHERE id = ?", "ss", box->home, box->id);
}
