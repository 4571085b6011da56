/* Makes a throwaway box, and sees to its end. */
#include "box/throwaway.h"

#include <stdlib.h>
#include <string.h>

#include "box/agent.h"
#include "box/fs.h"
#include "state.h"

static bool is_secret(const char *variable, const struct strv *agents_keys)
{
	cleanup_free char *name = xstrndup(variable, strcspn(variable, "="));
	const char *value = strchr(variable, '=') ? strchr(variable, '=') + 1 : getenv(name);
	cleanup_free char *whole = xformat("%s=%s", name, value ? value : "");

	return strv_has(agents_keys, name) || secret_is_variable(whole);
}

static int take_restrictions(struct options *options, const struct box *origin, struct error *err)
{
	cleanup_options struct options configured = { 0 };
	cleanup_agents struct agents agents = { 0 };
	cleanup_strv struct strv logins = { 0 }, keys = { 0 };

	if (agents_load(&agents, err) < 0)
		return -1;
	agents_hidden(&agents, &logins, &keys);
	strv_each (setting, &origin->options.settings)
		if (!options_find_setting(*setting)->own && options_restore(options, *setting, err) < 0)
			return -1;
	strv_each (variable, &origin->options.env)
		if (is_secret(*variable, &keys))
			options_unset(options, "env", *variable);
	/* A --show has taken the place of the config's `hide` for its path. */
	state_each_root (root, &origin->state)
		if (origin->options.show.count && config_load(root_path(root), &configured, err) < 0)
			return -1;
	strv_each (path, &configured.hide)
		if (strv_has(&origin->options.show, *path))
			strv_add_unique(&options->hide, *path);
	return 0;
}

/* Waits for the maker to let go of the directory. If it is still there then, the maker was killed. */
static void clear_up(void *context)
{
	const struct throwaway *throwaway = context;
	cleanup_free char *run_dir = box_run_dir(throwaway->box);
	struct error ignored;
	int lock = store_lock(throwaway->store, path_base(throwaway->temp.dir), LOCK_EXCLUSIVE, &ignored);

	if (lock < 0 || !fs_exists(throwaway->temp.dir))
		return;
	sandbox_stop(run_dir, &ignored);
	fd_close(&lock);
	sweep_later(throwaway->store);
}

static int hold_layer(struct throwaway *throwaway, const char *id, struct error *err)
{
	int lock = *id ? store_lock(throwaway->store, id, LOCK_SHARED, err) : 0;

	if (*id && lock >= 0)
		*array_push(throwaway->locks, throwaway->lock_count) = lock;
	return lock < 0 ? -1 : 0;
}

int throwaway_open(struct throwaway *throwaway, struct store *store, const struct box *origin,
		   struct error *err)
{
	const struct state *state = &throwaway->draft.state;
	cleanup_strv struct strv dirs = { 0 };

	throwaway->store = store;
	if (tempdir_make(store, &throwaway->temp, err) < 0)
		return -1;
	struct box *box = throwaway->box = box_new(store, origin->name, origin->project);

	free(box->dir);
	box->dir = path_join(throwaway->temp.dir, "box");
	store_disconnect(store);
	proc_background(clear_up, throwaway);
	state_each_root (root, &origin->state)
		strv_add(&dirs, root_path(root));
	if (take_restrictions(&box->options, origin, err) < 0 ||
	    draft_snapshot_of(&throwaway->draft, store, box, &dirs, err) < 0)
		return -1;
	state_each_root (root, state)
		root_each_tree (tree, root)
			if (hold_layer(throwaway, tree->base, err) < 0 ||
			    hold_layer(throwaway, tree->delta, err) < 0)
				return -1;
	draft_unlock(&throwaway->draft);
	return workspace_state_trees(store, box, state, &throwaway->trees, err);
}

void throwaway_close(struct throwaway *throwaway)
{
	cleanup_free char *run_dir = throwaway->box ? box_run_dir(throwaway->box) : NULL;

	if (run_dir)
		sandbox_stop(run_dir, &(struct error){ 0 });
	sandbox_trees_free(&throwaway->trees);
	draft_free(&throwaway->draft);
	array_each (lock, throwaway->locks, throwaway->lock_count)
		fd_close(lock);
	free(throwaway->locks);
	box_free(&throwaway->box);
	tempdir_free(&throwaway->temp);
	*throwaway = (struct throwaway){ 0 };
}
