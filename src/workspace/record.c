/* Records a draft, in one transaction: as a new box, a checkpoint, or a box's new present. */
#include <fcntl.h>
#include <string.h>

#include "adopt.h"
#include "box/fs.h"
#include "box/handover.h"
#include "box/homes.h"
#include "box/proc.h"
#include "state.h"

struct flush {
	const struct store *store;
	const char *dir;
};

static int sync_dir(void *context, struct buf *out, struct error *err)
{
	const struct flush *flush = context;
	cleanup_close int home = open(store_home(flush->store), O_PATH | O_DIRECTORY | O_CLOEXEC);

	(void)out;
	if (home < 0 || fs_sync_tree(home, path_below(flush->dir, store_home(flush->store))) < 0)
		return error_sys(err, "cannot write %s", flush->dir);
	return 0;
}

/* A box's work means something only beside the snapshot that it was done on. */
static int sync_snapshot(struct store *store, const struct root *root, struct error *err)
{
	root_each_tree (tree, root)
		if (snapshot_sync(store, tree, err) < 0)
			return -1;
	return 0;
}

static int sync_state(struct store *store, const struct box *box, const struct state *state,
		      struct error *err)
{
	cleanup_free char *dir = box_state_dir(box, state);

	state_each_root (root, state)
		if (sync_snapshot(store, root, err) < 0)
			return -1;
	return proc_call_as_owner(sync_dir, &(struct flush){ store, dir }, NULL, err);
}

int draft_sync(const struct draft *draft, struct error *err)
{
	return sync_state(draft->store, draft->box, &draft->state, err);
}

struct changed_paths {
	const char *dir;
	const struct strv *paths;
};

static int sync_changes(void *context, struct buf *out, struct error *err)
{
	const struct changed_paths *changed = context;
	cleanup_close int upper = open(changed->dir, O_PATH | O_DIRECTORY | O_CLOEXEC);

	(void)out;
	if (upper < 0 || fs_sync_changes(upper, changed->paths) < 0)
		return error_sys(err, "cannot write %s", changed->dir);
	return 0;
}

int workspace_root_sync_paths(struct store *store, const struct box *box, const struct root *root,
			      const struct strv *paths, struct error *err)
{
	cleanup_free char *dir = root_upper(box, root);
	cleanup_strv struct strv placed = { 0 };
	cleanup_buf struct buf nothing = { 0 };

	strv_each (path, paths)
		strv_add_owned(&placed, root_upper_path(root, *path));
	if (proc_call_with_access(sync_changes, &(struct changed_paths){ dir, &placed }, &nothing, err) < 0)
		return -1;
	return sync_snapshot(store, root, err);
}

/* The directories that every state needs, before a record names them. */
static int sync_frame(const struct draft *draft, struct error *err)
{
	cleanup_close int home = open(store_home(draft->store), O_PATH | O_DIRECTORY | O_CLOEXEC);
	cleanup_strv struct strv dirs = { 0 }, paths = { 0 };

	state_each_root (root, &draft->state) {
		strv_add_owned(&dirs, root_file(draft->box, root, ROOT_TRACKED_FILE));
		if (root != draft->state.roots)
			strv_add_owned(&dirs, root_file(draft->box, root, ROOT_PATH_FILE));
		root_each_tree (tree, root) {
			strv_add_owned(&dirs, tree_dir(draft->box, root, tree, "upper"));
			strv_add_owned(&dirs, tree_dir(draft->box, root, tree, "work"));
		}
	}
	strv_add_owned(&dirs, box_run_dir(draft->box));
	strv_add_owned(&dirs, box_log_dir(draft->box));
	strv_each (dir, &dirs)
		strv_add(&paths, path_below(*dir, store_home(draft->store)));
	return home < 0 || fs_sync_paths(home, &paths) < 0
		       ? error_sys(err, "cannot write %s", draft->box->dir)
		       : 0;
}

static int add_layers(struct draft *draft, struct error *err)
{
	draft_each_new_root (root, draft)
		root_each_tree (tree, root)
			if (store_add_layers(draft->store, tree, err) < 0)
				return -1;
	return 0;
}

static int add_state(struct draft *draft, struct error *err)
{
	if (add_layers(draft, err) < 0)
		return -1;
	return store_add_state(draft->store, draft->box, &draft->state,
			       *draft->baseline_from ? draft->baseline_from : NULL, err);
}

void draft_unlock(struct draft *draft)
{
	fd_close(&draft->roots_lock);
	fd_close(&draft->building_lock);
}

/* Ends the transaction. A present, which has no label, becomes the box's. */
static int finish(struct draft *draft, int result, struct error *err)
{
	/* A commit that fails may still have reached the disk, so from here on only the sweep may remove. */
	draft->recorded = result >= 0;
	if (store_end(draft->store, result, err) < 0)
		return -1;
	if (!draft->state.label) {
		state_free(&draft->box->state);
		draft->box->state = draft->state;
		draft->state = (struct state){ 0 };
	}
	draft_clear_adopted(draft);
	draft_unlock(draft);
	return 0;
}

int draft_record_box(struct draft *draft, struct error *err)
{
	if (sync_frame(draft, err) < 0 || store_begin(draft->store, err) < 0)
		return -1;
	bool failed = workspace_check_unused(draft->store, draft->box->name, err) < 0 ||
		      store_add_box(draft->store, draft->box, err) < 0 || add_state(draft, err) < 0;

	return finish(draft, failed ? -1 : 0, err);
}

int draft_record_checkpoint_within(struct draft *draft, const char *label, struct error *err)
{
	draft->state.label = xstrdup(label);
	draft->recorded = add_state(draft, err) == 0;
	return draft->recorded ? 0 : -1;
}

int draft_record_checkpoint(struct draft *draft, const char *label, struct error *err)
{
	if (store_begin(draft->store, err) < 0)
		return -1;
	return finish(draft, draft_record_checkpoint_within(draft, label, err), err);
}

static int add_new_roots(struct draft *draft, struct error *err)
{
	if (add_layers(draft, err) < 0)
		return -1;
	draft_each_new_root (root, draft)
		if (store_add_root(draft->store, draft->box, &draft->state, root, NULL, err) < 0)
			return -1;
	return store_save_options(draft->store, draft->box, err);
}

int draft_record_roots(struct draft *draft, struct error *err)
{
	if (sync_frame(draft, err) < 0 || store_begin(draft->store, err) < 0)
		return -1;
	return finish(draft, add_new_roots(draft, err), err);
}

/* N of "PREFIX-N", or 0 for another label. */
static long long label_number(const char *label, const char *prefix)
{
	size_t length = strlen(prefix);
	long long number;

	return str_starts(label, prefix) && label[length] == '-' &&
			       str_to_number(label + length + 1, 1, INT32_MAX, &number)
		       ? number
		       : 0;
}

char *checkpoint_next_label(const struct strv *labels, const char *prefix)
{
	long long highest = 0;

	strv_each (label, labels)
		if (label_number(*label, prefix) > highest)
			highest = label_number(*label, prefix);
	return xformat("%s-%lld", prefix, highest + 1);
}

int handover_old_labels(const struct handover *handover, const struct draft *draft, struct strv *old,
			struct error *err)
{
	cleanup_strv struct strv labels = { 0 };
	size_t newer = 1;

	if (store_checkpoint_labels(draft->store, draft->box, &labels, err) < 0)
		return -1;
	for (size_t i = labels.count; i-- > 0;)
		if (label_number(labels.items[i], handover->prefix) && newer++ >= ATTEMPTS_KEPT)
			strv_add(old, labels.items[i]);
	return 0;
}

static int replace_present(struct draft *draft, struct handover *handover, struct error *err)
{
	const struct state *old = &draft->box->state;
	cleanup_strv struct strv labels = { 0 };

	if (store_checkpoint_labels(draft->store, draft->box, &labels, err) < 0)
		return -1;
	handover->label = checkpoint_next_label(&labels, handover->prefix);
	strv_each (label, &handover->drops)
		if (store_remove_checkpoint(draft->store, draft->box, *label, err) < 0)
			return -1;
	if ((*handover->kept_home && store_keep_home(draft->store, old, handover->kept_home, err) < 0) ||
	    store_label_state(draft->store, old, handover->label, err) < 0 || add_state(draft, err) < 0)
		return -1;
	return store_save_home(draft->store, draft->box, err);
}

int handover_record(struct handover *handover, struct draft *draft, struct error *err)
{
	/* The old present becomes a checkpoint, and the unmount that would sync it may not be over. */
	if (sync_state(draft->store, draft->box, &draft->box->state, err) < 0 || sync_frame(draft, err) < 0 ||
	    store_begin(draft->store, err) < 0)
		return -1;
	return finish(draft, replace_present(draft, handover, err), err);
}

void handover_free(struct handover *handover)
{
	mem_free_pointer(&handover->label);
	strv_free(&handover->drops);
}
