#include "scans.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

#include "box/fs.h"
#include "selection.h"

static struct root_scan *add_root(struct scans *scans, const struct box *box, const struct root *root)
{
	struct root_scan *one = array_push(scans->items, scans->count);

	one->root = root;
	if (root != box->state.roots)
		one->scan.set.place = path_between(box->project, root_path(root));
	return one;
}

static int leave_out(struct root_scan *one, struct store *store, const struct box *box, struct error *err)
{
	struct change_set *set = &one->scan.set;

	set->box = xstrdup(box->name);
	set->project = xstrdup(root_path(one->root));
	memcpy(set->root, one->root->id, ID_SIZE);
	set->left_out = true;
	return objects_open(store, &set->objects, err);
}

int scans_choose(struct scans *scans, struct store *store, const struct box *box,
		 const struct selection_request *request, struct error *err)
{
	state_each_root (root, &box->state) {
		struct root_scan *one = add_root(scans, box, root);
		int chosen = selection_resolve(request, box, root, &one->selection, &one->may_offer, err);

		if (chosen < 0 || (!chosen && leave_out(one, store, box, err) < 0))
			return -1;
		one->scan.set.ref = xstrdup_or_null(request->ref);
	}
	return 0;
}

static int judge(struct root_scan *one, struct error *err)
{
	return scan_select(&one->scan, &one->selection, err) < 0 ? -1 : selection_check(&one->scan, err);
}

/* Returns whether any of the submodule is asked for. */
static bool narrow(struct selection *inner, const struct selection *outer, const char *path)
{
	cleanup_pathspecs struct pathspecs paths = { 0 };
	bool whole = pathspecs_cover(&outer->paths, path);

	inner->untracked = outer->untracked;
	inner->exact = outer->exact;
	inner->inside = path_join(outer->inside ? outer->inside : "", path);
	pathspecs_extend(&inner->excludes, &outer->excludes);
	pathspecs_narrow(&inner->includes, &outer->includes, path);
	pathspecs_narrow(&paths, &outer->paths, path);
	array_each (spec, paths.items, paths.count)
		if (!whole || pathspec_is_exclusion(spec))
			pathspecs_extend(&inner->paths, &(struct pathspecs){ spec, 1 });
	return !pathspecs_exclude(&outer->paths, path) && !selection_excludes(outer, path) &&
	       (whole || pathspecs_choose(&paths));
}

static int add_submodule(struct scans *scans, size_t index, struct store *store, struct box *box,
			 const char *path, struct error *err)
{
	cleanup_free char *dir = path_join(root_path(scans->items[index].root), path);
	cleanup_selection struct selection selection = { 0 };

	if (!narrow(&selection, &scans->items[index].selection, path))
		return 0;
	const struct root *root = workspace_submodule(store, box, &scans->items[index].scan.trees, dir, err);

	if (!root)
		return error_wrap(err, "cannot review the submodule %s", path);
	struct root_scan *one = add_root(scans, box, root), *outer = &scans->items[index];

	one->may_offer = outer->may_offer;
	one->scan.branch = outer->scan.branch;
	one->scan.logs_all = outer->scan.logs_all;
	one->selection = selection;
	selection = (struct selection){ 0 };
	if (scan_open(&one->scan, store, box, &box->state, root, FROM_BASELINE, err) < 0 ||
	    scan_select(&one->scan, &one->selection, err) < 0)
		return scans_blame(scans, one, err);
	return 0;
}

/* Only a scan tells which submodules are named, and so one that has any is made again without their files. */
static int release_submodules(struct scans *scans, size_t index, struct store *store, struct box *box,
			      struct error *err)
{
	cleanup_strv struct strv paths = { 0 };
	size_t first = scans->count;

	scan_named_submodules(&scans->items[index].scan, &paths);
	strv_each (path, &paths)
		if (add_submodule(scans, index, store, box, *path, err) < 0)
			return -1;
	size_t end = scans->count;

	for (size_t i = first; i < end; i++)
		if (release_submodules(scans, i, store, box, err) < 0)
			return -1;
	if (first == end)
		return 0;
	struct root_scan *one = &scans->items[index];
	struct scan fresh = { .branch = one->scan.branch,
			      .logs_all = one->scan.logs_all,
			      .set.place = mem_take(&one->scan.set.place) };

	scan_close(&one->scan);
	one->scan = fresh;
	for (size_t i = first; i < end; i++)
		scan_release_submodule(&one->scan, one->root, &scans->items[i].scan);
	if (scan_open(&one->scan, store, box, &box->state, one->root, FROM_BASELINE, err) < 0)
		return -1;
	return scan_select(&one->scan, &one->selection, err);
}

/* Under --ref, the roots that have no such branch are left out, unless that is all of them. */
int scans_open(struct scans *scans, struct store *store, struct box *box, struct error *err)
{
	bool any = false;

	scans_each (one, scans) {
		struct change_set *set = &one->scan.set;

		if (scan_open(&one->scan, store, box, &box->state, one->root, FROM_BASELINE, err) < 0) {
			if (!set->ref || err->code != ESRCH)
				return scans_blame(scans, one, err);
			set->left_out = true;
			continue;
		}
		if (judge(one, err) < 0)
			return scans_blame(scans, one, err);
		any = true;
	}
	for (size_t i = 0; i < box->state.root_count; i++)
		if (release_submodules(scans, i, store, box, err) < 0)
			return -1;
	return any || !scans->items->scan.set.ref ? 0 : -1;
}

/* A root that the other state lacks is as it was in the snapshot there. */
static int open_against(struct root_scan *one, struct store *store, const struct box *box,
			const struct box *other, const struct state *state, struct error *err)
{
	const struct root *root = state_find_root(state, root_path(one->root));
	cleanup_scan struct scan theirs = { 0 };

	if (!root && one->root == box->state.roots)
		root = state->roots;
	if (!root)
		return scan_open(&one->scan, store, box, &box->state, one->root, FROM_SNAPSHOT, err);
	if (scan_open(&theirs, store, other, state, root, FROM_SNAPSHOT, err) < 0)
		return -1;
	return scan_open_against(&one->scan, &theirs, box, &box->state, one->root, err);
}

int scans_open_against(struct scans *scans, struct store *store, const struct box *box, const char *spec,
		       struct error *err)
{
	cleanup_box struct box *other = NULL;
	cleanup_state struct state state = { 0 };

	if (spec && workspace_open_state(store, spec, LOCK_SHARED, &other, &state, err) < 0)
		return -1;
	scans_each (one, scans)
		if (open_against(one, store, box, other, &state, err) < 0 || judge(one, err) < 0)
			return scans_blame(scans, one, err);
	return 0;
}

int scans_as_configured(struct scans *scans, struct store *store, const struct box *box, struct error *err)
{
	state_each_root (root, &box->state) {
		struct root_scan *one = add_root(scans, box, root);
		struct error ignored;

		one->scan.remembers = true;
		/* A slip in the config should not keep anyone from looking at their boxes. */
		selection_resolve(&(struct selection_request){ 0 }, box, root, &one->selection,
				  &one->may_offer, &ignored);
		if (scan_open(&one->scan, store, box, &box->state, root, FROM_BASELINE, err) < 0 ||
		    (one->selection.untracked && scan_select(&one->scan, &one->selection, err) < 0))
			return scans_blame(scans, one, err);
	}
	return 0;
}

int scans_for_moving(struct scans *scans, struct store *store, const struct box *box, struct error *err)
{
	state_each_root (root, &box->state)
		add_root(scans, box, root);
	scans_each (one, scans)
		if (scan_open(&one->scan, store, box, &box->state, one->root, FROM_BASELINE_WITH_PULLED,
			      err) < 0 ||
		    scan_load_commits(&one->scan, err) < 0)
			return scans_blame(scans, one, err);
	return 0;
}

int scans_check_picks(const struct scans *scans, const struct picks *picks, struct error *err)
{
	array_each (pick, picks->items, picks->count) {
		bool known = false;

		scans_each (one, scans)
			known |= str_equal(one->scan.set.project, pick->root);
		if (!known)
			return error_usage(err, "%s is not one of the repositories that were asked for",
					   pick->root);
	}
	return 0;
}

struct change_sets scans_peek(const struct scans *scans)
{
	struct change_sets sets = { 0 };

	array_each (one, scans->items, scans->count)
		*array_push(sets.items, sets.count) = one->scan.set;
	return sets;
}

struct change_sets scans_take(struct scans *scans)
{
	struct change_sets sets = { 0 };

	array_each (one, scans->items, scans->count)
		*array_push(sets.items, sets.count) = scan_take(&one->scan);
	return sets;
}

int scans_blame(const struct scans *scans, const struct root_scan *one, struct error *err)
{
	cleanup_free char *place = fs_abbreviate(root_path(one->root));

	return scans->count > 1 ? error_wrap(err, "in %s", place) : -1;
}

void scans_close(struct scans *scans)
{
	array_each (one, scans->items, scans->count) {
		scan_close(&one->scan);
		selection_free(&one->selection);
	}
	free(scans->items);
	*scans = (struct scans){ 0 };
}
