#include "box/ops/revert.h"

#include <stdlib.h>

#include "box/escape.h"
#include "box/revert.h"
#include "scans.h"
#include "shared.h"

/* One for each of the scans. */
struct reverts {
	struct revert *items;
	size_t count;
};

static void reverts_free(struct reverts *reverts)
{
	array_each (revert, reverts->items, reverts->count)
		free(revert->items);
	free(reverts->items);
}

/* Git's own files, and a submodule's pointer, are no files of the project's that have a baseline. */
static bool is_gits(const struct change *change)
{
	static const enum fact facts[] = { FACT_GIT_HOOK, FACT_GIT_CONFIG, FACT_IN_GIT, FACT_SUBMODULE };

	array_each (fact, facts, COUNT(facts))
		if (facts_have(&change->facts, *fact))
			return true;
	return false;
}

/* The snapshot's files are not read, as they may be too large for that. */
static int add_whole(struct scan *scan, struct revert *revert, const struct change *change, struct error *err)
{
	struct reversal *item = array_push(revert->items, revert->count);
	struct stat st;

	*item = (struct reversal){ change, .version = change->before };
	if (change->in_baseline)
		return baseline_read(scan, change->path, &item->version, err);
	item->as_snapshot = change->before.mode && stack_find(&scan->snapshot, change->path, &st) >= 0;
	return 0;
}

static int add_selected(struct scan *scan, struct revert *revert, struct strv *gits, struct error *err)
{
	array_each (change, scan->set.changes, scan->set.count) {
		if (!change->selected || (change->gone && !change->in_history))
			continue;
		if (is_gits(change))
			strv_add_owned(gits, change_set_name(&scan->set, change->path));
		else if (add_whole(scan, revert, change, err) < 0)
			return -1;
	}
	return 0;
}

static bool is_as_shown(const struct change *from, const struct change *to, const struct pick *pick)
{
	return from && to && to->selected && to->loaded && !to->gone && !is_gits(to) &&
	       to->pair == (from == to ? NULL : from) && version_equal(&from->before, &pick->before) &&
	       version_equal(&to->after, &pick->after);
}

static int add_pick(struct scan *scan, struct revert *revert, const struct pick *pick, struct error *err)
{
	const struct change *to = change_set_find(&scan->set, pick->path);
	const struct change *from = pick->old_path ? change_set_find(&scan->set, pick->old_path) : to;
	bool moves = from != to && str_equal(pick_target(pick, PICK_BACK), pick->old_path);
	struct version version;

	if (!is_as_shown(from, to, pick)) {
		cleanup_free char *name = escape_name(pick->path);

		error_set(err, "%s has changed in the box since it was shown", name);
		return error_hint(err, "Nothing was changed. Look at it again, and choose anew.");
	}
	if (moves && add_whole(scan, revert, to, err) < 0)
		return -1;
	if (pick->whole)
		return add_whole(scan, revert, from, err);
	if (pick_version(scan->set.objects, pick, PICK_BACK, &version, err) < 0)
		return -1;
	*array_push(revert->items, revert->count) =
		(struct reversal){ moves ? from : to, version, .in_part = !moves };
	return 0;
}

static int plan_root(struct scan *scan, const struct picks *picks, struct revert *revert, struct strv *gits,
		     struct error *err)
{
	*revert = (struct revert){ scan->root, &scan->set, &scan->snapshot, scan->upper.root,
				   .git_touched = scan->git_touched };
	if (!picks && add_selected(scan, revert, gits, err) < 0)
		return -1;
	array_each (pick, picks ? picks->items : NULL, picks->count)
		if (str_equal(pick->root, scan->set.project) && add_pick(scan, revert, pick, err) < 0)
			return -1;
	return revert->count ? revert_prepare(revert, err) : 0;
}

static int plan(struct scans *scans, const struct picks *picks, struct reverts *reverts,
		struct revert_result *result, struct error *err)
{
	cleanup_strv struct strv gits = { 0 };

	*reverts = (struct reverts){ xcalloc(scans->count, sizeof(*reverts->items)), scans->count };
	if (picks && scans_check_picks(scans, picks, err) < 0)
		return -1;
	scans_each (one, scans) {
		struct revert *revert = &reverts->items[one - scans->items];

		if (plan_root(&one->scan, picks, revert, &gits, err) < 0)
			return scans_blame(scans, one, err);
		array_each (item, revert->items, revert->count)
			if (!change_is_rename_source(item->change))
				strv_add_owned(&result->paths,
					       change_set_name(revert->set, item->change->path));
	}
	cleanup_free char *names = escape_list(&gits);

	if (!gits.count)
		return 0;
	error_set(err, "git's own files and a submodule's commits are not taken back: %s", names);
	error_hint(err, "They stay in the box, where 'box run %s' lets you change them.",
		   scans->items->scan.set.box);
	if (!result->paths.count)
		return -1;
	notice_error(err);
	*err = (struct error){ 0 };
	return 0;
}

static int carry_out(struct store *store, const struct box *box, struct reverts *reverts,
		     struct revert_result *result, struct error *err)
{
	cleanup_view struct view view = { 0 };
	bool begun = false;

	if (view_open(&view, store, box, err) < 0)
		return -1;
	array_each (revert, reverts->items, reverts->count)
		if (revert->count && revert_check_mounts(revert, &view, err) < 0)
			return -1;
	array_each (revert, reverts->items, reverts->count) {
		if (!revert->count)
			continue;
		int status = revert_history(revert, &view, store, box, err);

		if (status < 0 && !begun)
			return -1;
		if (status < 0 || revert_files(revert, &view, err) < 0)
			return error_hint(err,
					  "The rest may be done. Run it again, or go back: box restore %s %s",
					  box->name, result->checkpoint);
		begun = true;
		result->rewritten += revert->rewritten;
		result->dropped += revert->dropped;
	}
	return 0;
}

static void list_committed(const struct history *history, struct strv *paths)
{
	array_each (commit, history->commits, history->trouble ? 0 : history->count)
		array_each (entry, commit->entries, commit->entry_count)
			if (!entry->inherited)
				strv_add(paths, entry->path);
	strv_sort(paths);
}

/* The box's git has had a hand in it, and a live box goes on writing. So only a new review can tell. */
static int confirm(struct store *store, const struct box *box, const struct revert *revert, struct strv *left,
		   struct error *err)
{
	cleanup_scan struct scan scan = { .keeps_files = true };
	cleanup_strv struct strv committed = { 0 };

	if (scan_open(&scan, store, box, &box->state, revert->root, FROM_BASELINE, err) < 0)
		return -1;
	list_committed(&scan.set.history, &committed);
	array_each (item, revert->items, revert->count) {
		const struct change *now =
			item->in_part ? NULL : change_set_find(&scan.set, item->change->path);
		bool is_whole = version_equal(&item->version, &item->change->before);

		if (now &&
		    ((is_whole && !now->gone) || (now->in_history && strv_has_sorted(&committed, now->path))))
			strv_add_owned(left, change_set_name(revert->set, now->path));
	}
	return 0;
}

static int confirm_all(struct store *store, const struct box *box, const struct reverts *reverts,
		       const char *checkpoint, struct error *err)
{
	cleanup_strv struct strv left = { 0 };

	array_each (revert, reverts->items, reverts->count)
		if (revert->count && confirm(store, box, revert, &left, err) < 0)
			return -1;
	cleanup_free char *names = escape_list(&left);

	if (!left.count)
		return 0;
	error_set(err, "the box's files or commits still change %s", names);
	return error_hint(err, "'box diff %s --log' shows how. Run it again, or go back: box restore %s %s",
			  box->name, box->name, checkpoint);
}

static void warn_of_submodules(const struct reverts *reverts)
{
	array_each (revert, reverts->items, reverts->count)
		array_each (item, revert->items, revert->count)
			if (facts_have(&item->change->facts, FACT_NESTED_REPO) && item->version.mode) {
				notice_warn(
					"in a submodule only the files are taken back, and not its own commits");
				return;
			}
}

int op_revert(struct session *session, const struct revert_request *request, struct revert_result *result,
	      struct error *err)
{
	const struct selection_request select = { .from = request->from, .paths = request->paths };
	cleanup_box struct box *box = NULL;
	cleanup_scans struct scans scans = { 0 };
	CLEANUP(reverts_free) struct reverts reverts = { 0 };

	if (!request->paths.count && !request->picks) {
		error_usage(err, "name the paths to take back, after --");
		return error_hint(err, "'-- :/' is all of them, and -p asks hunk by hunk.");
	}
	if (session_work_in(session, request->box, LOCK_EXCLUSIVE, &box, err) < 0 ||
	    store_check_landing(session->store, box, err) < 0 ||
	    scans_choose(&scans, session->store, box, &select, err) < 0 ||
	    scans_open(&scans, session->store, box, err) < 0)
		return -1;
	result->box = xstrdup(box->name);
	if (plan(&scans, request->picks, &reverts, result, err) < 0)
		return error_wrap(err, "cannot revert in '%s'", box->name);
	if (!result->paths.count)
		return 0;
	if (!(result->checkpoint = checkpoint_save_next(session->store, box, "revert", err)) ||
	    carry_out(session->store, box, &reverts, result, err) < 0 ||
	    confirm_all(session->store, box, &reverts, result->checkpoint, err) < 0)
		return error_wrap(err, "cannot revert in '%s'", box->name);
	cleanup_free char *names = escape_list(&result->paths);

	warn_of_submodules(&reverts);
	workspace_log(box, "revert", "%s; what was there is kept as %s", names, result->checkpoint);
	return 0;
}

void revert_result_free(struct revert_result *result)
{
	free(result->box);
	free(result->checkpoint);
	strv_free(&result->paths);
}
