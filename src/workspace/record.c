/* Records a draft, in one transaction: as a new box, a checkpoint, or a box's new present. */
#include <fcntl.h>
#include <string.h>

#include "box/fs.h"
#include "box/proc.h"
#include "state.h"

/* Stops once there are enough for the whole file system to be synced. */
static void list_some(int root, const char *path, struct strv *paths)
{
	cleanup_close int dir = fs_open_beneath(root, path, O_PATH | O_DIRECTORY, 0);
	cleanup_strv struct strv names = { 0 };

	strv_add(paths, path);
	if (dir >= 0)
		fs_list(dir, "", &names);
	for (size_t i = 0; i < names.count && paths->count <= FS_MOST_SYNCED_SINGLY; i++) {
		cleanup_free char *child = path_join(path, names.items[i]);

		list_some(root, child, paths);
	}
}

static int sync_tree(void *dir, struct buf *out, struct error *err)
{
	cleanup_close int root = open(dir, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
	cleanup_strv struct strv paths = { 0 };

	(void)out;
	list_some(root, "", &paths);
	return root < 0 || fs_sync_paths(root, &paths) < 0 ? error_sys(err, "cannot write %s", (char *)dir)
							   : 0;
}

int draft_sync(const struct draft *draft, struct error *err)
{
	cleanup_free char *dir = box_state_dir(draft->box, &draft->state);

	return proc_call_as_owner(sync_tree, dir, NULL, err);
}

static int add_state(struct draft *draft, struct error *err)
{
	for (int kind = 0; draft->snapshot && kind < TREE_KINDS && draft->state.trees[kind].path; kind++)
		if (store_add_layers(draft->store, &draft->state.trees[kind], err) < 0)
			return -1;
	return store_add_state(draft->store, draft->box, &draft->state,
			       *draft->baseline_from ? draft->baseline_from : NULL, err);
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
	fd_close(&draft->project_lock);
	fd_close(&draft->building_lock);
	return 0;
}

int draft_record_box(struct draft *draft, struct error *err)
{
	if (store_begin(draft->store, err) < 0)
		return -1;
	bool failed = workspace_check_unused(draft->store, draft->box->name, err) < 0 ||
		      store_add_box(draft->store, draft->box, err) < 0 || add_state(draft, err) < 0;

	return finish(draft, failed ? -1 : 0, err);
}

int draft_record_checkpoint(struct draft *draft, const char *label, struct error *err)
{
	draft->state.label = xstrdup(label);
	return store_begin(draft->store, err) < 0 ? -1 : finish(draft, add_state(draft, err), err);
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

static int replace_present(struct draft *draft, const char *prefix, size_t kept, char **label,
			   struct error *err)
{
	cleanup_strv struct strv labels = { 0 };
	size_t newer = 1;

	if (store_checkpoint_labels(draft->store, draft->box, &labels, err) < 0)
		return -1;
	*label = checkpoint_next_label(&labels, prefix);
	for (size_t i = labels.count; kept && i-- > 0;)
		if (label_number(labels.items[i], prefix) && newer++ >= kept &&
		    store_remove_checkpoint(draft->store, draft->box, labels.items[i], err) < 0)
			return -1;
	if (store_label_state(draft->store, &draft->box->state, *label, err) < 0 || add_state(draft, err) < 0)
		return -1;
	return store_save_home(draft->store, draft->box, err);
}

int draft_replace_present(struct draft *draft, const char *prefix, size_t kept, char **label,
			  struct error *err)
{
	if (store_begin(draft->store, err) < 0)
		return -1;
	return finish(draft, replace_present(draft, prefix, kept, label, err), err);
}
