/* A scan from start to end: collect the changes, gather facts about them, judge them. */
#include <stdlib.h>
#include <string.h>

#include "box/rehash.h"
#include "landed.h"

static int hash_content(void *objects, const struct buf *content, struct oid *id, struct error *err)
{
	return objects_hash(objects, GIT_OBJECT_BLOB, content->data, content->length, id, err);
}

static int open_objects(struct scan *scan, struct error *err)
{
	if (objects_open(scan->store, &scan->set.objects, err) < 0)
		return -1;
	if (!scan->root->sha256)
		return 0;
	objects_use_hash(scan->set.objects, HASH_SHA256);
	return ledger_rehash(scan->store, scan->root->id, hash_content, scan->set.objects, err);
}

int scan_attach(struct scan *scan, struct store *store, const struct box *box, const struct state *state,
		const struct root *root, struct error *err)
{
	scan->store = store;
	scan->box = box;
	scan->root = root;
	scan->set.box = xstrdup(box->name);
	scan->set.project = xstrdup(root_path(scan->root));
	memcpy(scan->set.root, root->id, ID_SIZE);
	if (workspace_root_trees(store, box, state, root, &scan->trees, err) < 0)
		return -1;
	const struct sandbox_tree *project = workspace_find_tree(&scan->trees, root, TREE_PROJECT);

	if (stack_open(&scan->snapshot, &project->lowers, err) < 0 ||
	    upper_open(&scan->upper, project->upper, path_is_git_objects, err) < 0 ||
	    workspace_root_tracked(box, root, &scan->tracked, err) < 0)
		return -1;
	stack_freeze(&scan->snapshot);
	scan->upper.covered = workspace_is_covered(&scan->trees, project);
	return open_objects(scan, err);
}

int scan_examine(struct scan *scan, struct error *err)
{
	if ((!scan->set.ref && changes_in_git_dir(scan, err) < 0) || history_read(scan, err) < 0 ||
	    (scan->set.ref ? changes_at_ref(scan, err) < 0
			   : changes_collect(scan, err) < 0 || modes_from_index(scan, err) < 0))
		return -1;
	submodules_settle(scan);
	change_set_settle(&scan->set);
	changes_add_submodules(scan);
	change_set_settle(&scan->set);
	if (!scan->compares_boxes)
		passing_mark(scan);
	places_judge(scan);
	if (ignore_judge(scan, err) < 0 || content_examine(scan, err) < 0 || renames_pair(scan, err) < 0)
		return -1;
	return scan_select(scan, &(struct selection){ 0 }, err);
}

/* If one cannot be read, all its files stay held. */
static void look_into_submodules(struct scan *scan, const struct state *state)
{
	array_each (root, state->submodules, state->submodule_count) {
		cleanup_scan struct scan inner = { .branch = scan->branch };
		struct error ignored;

		if (submodule_is_wanted(scan, *root) &&
		    scan_open(&inner, scan->store, scan->box, state, *root, FROM_BASELINE, &ignored) == 0)
			submodule_note(scan, &inner);
	}
}

int scan_open(struct scan *scan, struct store *store, const struct box *box, const struct state *state,
	      const struct root *root, enum scan_start start, struct error *err)
{
	scan->compares_boxes = start == FROM_SNAPSHOT;
	scan->owns_pulled = start == FROM_BASELINE_WITH_PULLED;
	if (scan_attach(scan, store, box, state, root, err) < 0)
		return error_wrap(err, "cannot review '%s'", box->name);
	if (start != FROM_SNAPSHOT)
		look_into_submodules(scan, state);
	if ((start != FROM_SNAPSHOT && landed_load(scan, err) < 0) || scan_examine(scan, err) < 0)
		return error_wrap(err, "cannot review '%s'", box->name);
	return 0;
}

struct change_set scan_take(struct scan *scan)
{
	struct change_set set = scan->set;

	scan->set = (struct change_set){ 0 };
	return set;
}

void scan_close(struct scan *scan)
{
	change_set_free(&scan->set);
	landed_list_free(&scan->landings);
	free(scan->tip_branch);
	strv_free(&scan->part_branches);
	submodules_free(scan);
	host_code_free(&scan->host_code);
	strv_free(&scan->work_trees);
	workspace_tracked_free(&scan->tracked);
	upper_close(&scan->upper);
	stack_close(&scan->snapshot);
	sandbox_trees_free(&scan->trees);
	*scan = (struct scan){ 0 };
}
