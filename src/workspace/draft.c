/* Builds a new state out of sight. Until it is recorded, a crash leaves only rubbish for the sweep. */
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

#include "adopt.h"
#include "box/fs.h"
#include "box/subids.h"
#include "freeze.h"
#include "instant.h"
#include "mend.h"
#include "state.h"

static int begin(struct draft *draft, struct store *store, struct box *box, struct error *err)
{
	draft->store = store;
	draft->box = box;
	draft->roots_lock = -1;
	draft->building_lock = snapshot_lock_building(store, err);
	return draft->building_lock < 0 ? -1 : 0;
}

static int start(struct draft *draft, struct store *store, struct box *box, struct error *err)
{
	if (begin(draft, store, box, err) < 0)
		return -1;
	cleanup_free char *run = box_run_dir(box), *log = box_log_dir(box),
			  *dir = box_state_dir(box, &draft->state);

	bool is_new = !fs_exists(box->dir);

	strv_add(&draft->dirs, is_new ? box->dir : dir);
	if (is_new &&
	    (box_make_dir(box, err) < 0 || (box->options.root && workspace_use_subids(box, err) < 0)))
		return -1;
	return fs_mkdirs(dir, 0700, err) < 0 || fs_mkdirs(run, 0700, err) < 0 ? -1
									      : fs_mkdirs(log, 0700, err);
}

static int make_root_dir(const struct draft *draft, const struct root *root, struct error *err)
{
	cleanup_free char *dir = box_root_dir(draft->box, root), *note = path_join(dir, ROOT_PATH_FILE);

	if (root == draft->state.roots)
		return 0;
	if (fs_mkdirs(dir, 0700, err) < 0)
		return -1;
	return fs_write_file(AT_FDCWD, note, root_path(root), strlen(root_path(root)), 0600, err);
}

/* Two overlays cannot show one file. */
static int check_apart(const struct state *state, struct error *err)
{
	cleanup_strv struct strv earlier = { 0 };

	state_each_root (root, state) {
		root_each_tree (tree, root)
			strv_each (other, &earlier)
				if (path_below(tree->path, *other) || path_below(*other, tree->path)) {
					error_set(err, "cannot have both %s and %s in one box: they overlap",
						  *other, tree->path);
					return error_hint(
						err,
						"Leave one of them out. Work trees of one repository share its git directory.");
				}
		root_each_tree (tree, root)
			strv_add(&earlier, tree->path);
	}
	return 0;
}

static int add_roots(struct state *state, const struct strv *dirs, struct error *err)
{
	strv_each (dir, dirs) {
		if (project_check_present(*dir, err) < 0)
			return -1;
		state_add_root(state, *dir);
	}
	return check_apart(state, err);
}

static int freeze_new_roots(struct draft *draft, const struct strv *dirs, struct error *err)
{
	struct state *state = &draft->state;

	/* No apply is half done while we copy, and boxes that are made side by side share one copy. */
	draft->roots_lock = store_lock_all(draft->store, dirs, err);
	if (draft->roots_lock < 0)
		return -1;
	draft_each_new_root (root, draft)
		if (make_root_dir(draft, root, err) < 0 || root_freeze(draft, root, err) < 0)
			return -1;
	/* Only now are the git directories known. */
	return check_apart(state, err);
}

int draft_snapshot_of(struct draft *draft, struct store *store, struct box *box, const struct strv *dirs,
		      struct error *err)
{
	store_new_id(draft->state.id);
	draft->state.created = time(NULL);
	if (add_roots(&draft->state, dirs, err) < 0 || start(draft, store, box, err) < 0)
		return -1;
	return freeze_new_roots(draft, dirs, err);
}

static int snapshot_beside(struct draft *draft, struct store *store, struct box *box,
			   const struct state *kept, struct error *err)
{
	cleanup_strv struct strv dirs = { 0 };

	strv_add(&dirs, box->project);
	state_each_root (root, kept)
		strv_add_unique(&dirs, root_path(root));
	workspace_missing_roots(box, kept, &dirs);
	return draft_snapshot_of(draft, store, box, &dirs, err);
}

int draft_snapshot(struct draft *draft, struct store *store, struct box *box, struct error *err)
{
	return snapshot_beside(draft, store, box, &box->state, err);
}

int draft_start_over(struct draft *draft, struct store *store, struct box *box, struct error *err)
{
	return snapshot_beside(draft, store, box, &(struct state){ 0 }, err);
}

int draft_extend(struct draft *draft, struct store *store, struct box *box, struct error *err)
{
	if (store_need_record(store, box, err) < 0 ||
	    store_load_state(store, box, NULL, &draft->state, err) < 0 ||
	    state_mend(store, box, &draft->state, err) < 0)
		return -1;
	draft->old_roots = draft->state.root_count;
	return begin(draft, store, box, err);
}

int draft_add_roots(struct draft *draft, struct error *err)
{
	cleanup_strv struct strv dirs = { 0 };

	workspace_missing_roots(draft->box, &draft->state, &dirs);
	if (!dirs.count)
		return 0;
	if (add_roots(&draft->state, &dirs, err) < 0)
		return -1;
	draft_each_new_root (root, draft)
		strv_add_owned(&draft->dirs, box_root_dir(draft->box, root));
	if (freeze_new_roots(draft, &dirs, err) < 0)
		return -1;
	draft_each_new_root (root, draft)
		if (root_adopt(draft, root, err) < 0)
			return error_wrap(err, "cannot take over the box's work in %s", root_path(root));
	return draft->adopted.count ? draft_sync(draft, err) : 0;
}

/* `like` is a root of the draft's own box, or NULL. Only a checkpoint has use for stamps. */
static int prepare_copy(const struct draft *draft, const struct root *root, const struct box *owner,
			const struct root *origin, const struct root *like, struct mirrors *mirrors,
			struct error *err)
{
	cleanup_free char *list = root_file(owner, origin, ROOT_TRACKED_FILE);
	cleanup_free char *own = root_file(draft->box, root, ROOT_TRACKED_FILE);
	bool is_checkpoint = str_equal(origin->state, draft->box->state.id);

	if (make_root_dir(draft, root, err) < 0)
		return -1;
	if (link(list, own) < 0)
		return error_sys(err, "cannot make %s", own);
	root_each_tree (tree, root) {
		enum tree_kind kind = root_tree_kind(root, tree);
		cleanup_free char *work = tree_dir(draft->box, root, tree, "work");

		if (fs_mkdirs(work, 0700, err) < 0)
			return -1;
		*array_push(mirrors->items, mirrors->count) = (struct mirror){
			.from = tree_dir(owner, origin, &origin->trees[kind], "upper"),
			.to = tree_dir(draft->box, root, tree, "upper"),
			.like = like ? tree_dir(draft->box, like, &like->trees[kind], "upper") : NULL,
			.like_stamps = like ? tree_dir(draft->box, like, &like->trees[kind], "stamps") : NULL,
			.stamps = is_checkpoint ? tree_dir(draft->box, root, tree, "stamps") : NULL,
			.is_git_dir = kind == TREE_GIT,
		};
	}
	return 0;
}

int draft_copy(struct draft *draft, struct store *store, struct box *box, const struct box *owner,
	       const struct state *state, const struct state *like, struct error *err)
{
	cleanup_mirrors struct mirrors mirrors = { 0 };
	cleanup_free char *run_dir = state->label ? NULL : box_run_dir(owner);

	if (box != owner && store_need_record(store, owner, err) < 0)
		return -1;
	state_copy(&draft->state, state);
	draft->old_roots = state->root_count;
	memcpy(draft->baseline_from, state->id, ID_SIZE);
	if (start(draft, store, box, err) < 0)
		return -1;
	state_each_root (root, &draft->state)
		if (prepare_copy(draft, root, owner, state_find_root(state, root_path(root)),
				 like ? state_find_root(like, root_path(root)) : NULL, &mirrors, err) < 0)
			return -1;
	if (system_prepare_copy(draft, owner, state, like, &mirrors, err) < 0)
		return -1;
	return mirrors_make(&mirrors, run_dir, err) < 0 ? -1 : draft_sync(draft, err);
}

void draft_free(struct draft *draft)
{
	struct error ignored;

	if (draft->store) {
		for (size_t i = 0; !draft->recorded && i < draft->dirs.count; i++)
			subids_remove_tree(draft->dirs.items[i], &ignored);
		draft_unlock(draft);
	}
	state_free(&draft->state);
	strv_free(&draft->dirs);
	strv_free(&draft->adopted);
}
