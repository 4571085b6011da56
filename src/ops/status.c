#include "box/ops/status.h"

#include "box/fs.h"
#include "box/loss.h"
#include "box/saved_turns.h"
#include "scans.h"
#include "shared.h"
#include "summary.h"

static long long commits_behind(const struct root *root)
{
	struct error ignored;
	long long count;

	if (!root->git_dir)
		return -1;
	cleanup_free char *range = root->head ? xformat("%s..HEAD", root->head) : xstrdup("HEAD");
	cleanup_free char *text =
		git_line(root_path(root), GIT_ARGS("rev-list", "--count", range, "--"), &ignored);

	return text && str_to_number(text, 0, INT32_MAX, &count) ? count : -1;
}

static bool is_in_snapshot(const struct store *store, const struct tree *tree, const char *path)
{
	cleanup_free char *base = layer_files(store, tree->base), *delta = layer_files(store, tree->delta);

	return fs_exists_in(base, path) || (*tree->delta && fs_exists_in(delta, path));
}

/* As the user would name it from the project. */
static void add_path(struct strv *list, const struct box *box, const struct root *root, const char *path)
{
	cleanup_free char *place = path_between(box->project, root_path(root));

	strv_add_owned(list, path_join(place, path));
}

/* A `hide` that matches nothing may be misspelled, so it is singled out. */
static void list_hide(const struct store *store, const struct box *box, const char *path,
		      struct status_result *result)
{
	const struct root *root = state_root_around(&box->state, path);
	const char *inside = root ? path_below(path, root_path(root)) : NULL;

	if (!root)
		strv_add(&result->hidden, path);
	if (fs_exists(path))
		return;
	if (!root)
		strv_add(&result->unmatched, path);
	else if (!is_in_snapshot(store, &root->trees[TREE_PROJECT], inside))
		add_path(&result->unmatched, box, root, inside);
}

static void list_paths(const struct store *store, const struct box *box, struct status_result *result)
{
	state_each_root (root, &box->state) {
		cleanup_strv struct strv masked = { 0 };

		workspace_root_masked(box, root, &masked);
		strv_each (path, &masked)
			add_path(&result->hidden, box, root, *path);
		strv_each (path, &root->skipped)
			add_path(&result->skipped, box, root, *path);
	}
	strv_each (path, &box->options.hide)
		list_hide(store, box, *path, result);
}

int op_status(struct session *session, const struct status_request *request, struct status_result *result,
	      struct error *err)
{
	cleanup_box struct box *box = NULL;
	cleanup_scans struct scans scans = { 0 };

	if (session_lock_box(session, request->box, LOCK_SHARED, &box, err) < 0 ||
	    scans_as_configured(&scans, session->store, box, err) < 0 ||
	    store_checkpoint_names(session->store, box, &result->checkpoints, &result->saved_turns, err) < 0)
		return -1;
	cleanup_free char *run_dir = box_run_dir(box);

	sandbox_unpublished_ports(run_dir, &result->unpublished);
	result->use = limits_read_use(run_dir);
	list_paths(session->store, box, result);
	result->behind = xcalloc(box->state.root_count, sizeof(*result->behind));
	state_each_root (root, &box->state)
		result->behind[root - box->state.roots] = commits_behind(root);
	result->own_bytes = disk_use(box->dir);
	state_each_root (root, &box->state)
		root_each_tree (tree, root)
			result->shared_bytes += snapshot_size(session->store, tree);
	scans_each (one, &scans)
		loss_find_other_refs(&one->scan);
	result->sets = scans_take(&scans);
	result->summary = box_summarize(&box, &result->sets);
	return 0;
}

void status_result_free(struct status_result *result)
{
	box_summary_free(&result->summary);
	change_sets_free(&result->sets);
	mem_free_pointer(&result->behind);
	strv_free(&result->skipped);
	strv_free(&result->checkpoints);
	strv_free(&result->saved_turns);
	strv_free(&result->hidden);
	strv_free(&result->unmatched);
}
