/* A landing in the project: all is worked out first, and a conflict changes nothing. */
#include "apply.h"

#include "box/escape.h"
#include "box/notice.h"
#include "journal/checkout.h"

#define MOST_CONFLICTS_NAMED 10

/* `others` are further paths in conflict, which may have no item. */
static int refuse_conflicts(const struct land_plan *apply, const struct strv *others, struct error *err)
{
	cleanup_buf struct buf text = { 0 };
	size_t count = 0;

	array_each (item, apply->plan.items, apply->plan.count) {
		cleanup_free char *name = item->conflict ? escape_name(item->path) : NULL;

		if (name && count++ < MOST_CONFLICTS_NAMED)
			buf_printf(&text, "%s%s %s", count > 1 ? "\n     " : "", name, item->conflict);
	}
	array_each (path, others ? others->items : NULL, others->count) {
		cleanup_free char *name = escape_name(*path);

		if (count++ < MOST_CONFLICTS_NAMED)
			buf_printf(&text, "%s%s " CHANGED_IN_BOTH, count > 1 ? "\n     " : "", name);
	}
	if (!count)
		return 0;
	if (count > MOST_CONFLICTS_NAMED)
		buf_printf(&text, "\n     and %zu more", count - MOST_CONFLICTS_NAMED);
	error_set(err, "%s", text.data);
	err->code = ERROR_CONFLICT;
	const char *name = apply->plan.set->box;

	if (!apply->source->root->git_dir || apply->request->branch)
		return error_hint(err, "Nothing was changed. Run 'box sync %s' to merge in the box.", name);
	return error_hint(
		err,
		"Nothing was changed. Run 'box sync %s' to merge in the box, or 'box apply %s --branch %s'.",
		name, name, name);
}

static void warn_of_entangled(const struct strv *paths, const char *outcome)
{
	cleanup_free char *names = escape_list(paths);

	notice_warn("the box's edits cannot be parted from your uncommitted ones in %s,\n     so %s", names,
		    outcome);
}

static bool is_one_commit(const struct land_plan *apply)
{
	return apply->request->squash || !apply->plan.set->history.loaded;
}

/* A branch has no files to fall back on, so it takes the user's edits with those that are built on them. */
static int plan_branch(struct land_plan *apply, struct error *err)
{
	struct plan *plan = &apply->plan;
	cleanup_strv struct strv conflicts = { 0 }, entangled = { 0 };

	apply->ref = xformat("refs/heads/%s", apply->request->branch);
	if (git_resolve(plan->set->project, apply->ref, &apply->branch_head, err) < 0)
		return -1;
	plan->parent = apply->branch_head ? apply->branch_head : apply->source->root->head;
	if (plan_open_repository(plan, apply->source->root, apply->repo.common_dir, apply->request->dry_run,
				 err) < 0)
		return -1;
	int status = plan_history(plan, is_one_commit(apply), &conflicts, err);

	array_each (item, plan->items, status > 0 ? plan->count : 0) {
		if (strv_has_sorted(&conflicts, item->path) &&
		    version_equal(&item->head.now, &item->at_snapshot) &&
		    !version_equal(&item->head.now, &item->base)) {
			item->base = item->head.now;
			strv_add(&entangled, item->path);
		}
	}
	if (entangled.count) {
		strv_free(&conflicts);
		status = plan_history(plan, is_one_commit(apply), &conflicts, err);
	}
	if (status == 0 && entangled.count)
		warn_of_entangled(&entangled, "the branch has both");
	return status > 0 ? refuse_conflicts(apply, &conflicts, err) : status;
}

static int read_checkout(struct land_plan *apply, struct error *err)
{
	return apply->repo.root && plan_read_index(&apply->plan, err) < 0 ? -1
									  : plan_read_disk(&apply->plan, err);
}

/* Plans the commits, and the index and files that go with them. Returns 1 with the paths that stand in the
 * way. */
static int plan_through_git(struct land_plan *apply, struct strv *conflicts, struct strv *entangled,
			    struct error *err)
{
	const struct land_request *request = apply->request;
	struct plan *plan = &apply->plan;

	if (plan_open_repository(plan, apply->source->root, apply->repo.common_dir,
				 request->dry_run || request->no_commit, err) < 0)
		return -1;
	array_each (item, plan->items, plan->count)
		item->disk_only = item->change->before.mode && !item->head.now.mode &&
				  !item->index.now.mode && !item->change->box_tracks &&
				  !item->change->snapshot_tracks && item->disk.now.mode;
	int status = plan_history(plan, is_one_commit(apply), conflicts, err);

	if (status == 0)
		return plan_add_moved(plan, err) < 0 || read_checkout(apply, err) < 0 ||
				       plan_follow(plan, entangled, err) < 0
			       ? -1
			       : entangled->count > 0;
	array_each (item, plan->items, status > 0 ? plan->count : 0) {
		int edited = strv_has_sorted(conflicts, item->path) ? item_is_edited(plan, item, err) : 0;

		if (edited < 0)
			return -1;
		if (edited)
			strv_add(entangled, item->path);
	}
	return status;
}

static int plan_files(struct land_plan *apply, struct error *err)
{
	return plan_merge_disk(&apply->plan, err) < 0 ? -1 : refuse_conflicts(apply, NULL, err);
}

/* Whether a file that the box changed is not there, or does not merge: git may know what has become of it. */
static bool needs_git(const struct plan *plan)
{
	array_each (item, plan->items, plan->count) {
		struct version merged;
		struct error ignored;

		if (!item_is_submodule(item) && version_merge(plan->objects, &item->way.now, &item->disk.now,
							      &item->way.merged, &merged, &ignored) > 0)
			return true;
	}
	return false;
}

static int plan_checkout(struct land_plan *apply, struct error *err)
{
	const struct land_request *request = apply->request;
	struct plan *plan = &apply->plan;
	cleanup_strv struct strv root = { 0 }, conflicts = { 0 }, entangled = { 0 };

	apply->ref = xstrdup_or_null(apply->repo.branch);
	apply->files_only = request->no_commit || !apply->repo.root;
	plan->parent = apply->repo.head;
	strv_add(&root, plan->set->project);
	apply->index_stamp = apply->repo.root ? index_stamp(apply->repo.git_dir) : NULL;
	if (stack_open(&plan->disk, &root, err) < 0 || read_checkout(apply, err) < 0)
		return -1;
	if (!apply->repo.root || (request->no_commit && !needs_git(plan)))
		return plan_files(apply, err);
	int status = plan_through_git(apply, &conflicts, &entangled, err);

	if (status <= 0)
		return status < 0 ? -1 : plan_files(apply, err);
	/* No honest commit exists. The files may still merge, as those have the user's edits on both sides.
	 */
	plan_forget_commits(plan);
	if (plan_files(apply, err) < 0)
		return -1;
	array_each (item, plan->items, plan->count)
		if (!item->change && strv_has(&entangled, item->path))
			item->conflict = "would change, and has edits that you have staged";
	if (refuse_conflicts(apply,
			     entangled.count && !plan->set->selection.exact ? NULL
			     : entangled.count				    ? &entangled
									    : &conflicts,
			     err) < 0)
		return -1;
	if (!request->no_commit)
		warn_of_entangled(&entangled, "the files land with no commit");
	apply->files_only = true;
	return 0;
}

/* A replayed commit keeps its own message, so -m needs a commit of the rest. */
static void warn_of_unused_message(const struct land_plan *apply)
{
	const struct plan *plan = &apply->plan;

	if (apply->request->message && plan->commit_count &&
	    (plan->commits[plan->commit_count - 1].original || plan->commits[plan->commit_count - 1].message))
		notice_warn(
			"-m is not used: all the work is in the box's own commits (--squash makes them one)");
}

int land_plan(const struct land_source *source, const struct land_request *request, struct land_plan **plan,
	      struct land_result *result, struct error *err)
{
	struct land_plan *apply = *plan = xcalloc(1, sizeof(**plan));

	apply->source = source;
	apply->request = request;
	apply->plan =
		(struct plan){ .store = source->store, .set = source->set, .objects = source->set->objects };
	plan_add_changes(&apply->plan);
	if (land_open_project(source, request, &apply->repo, err) < 0 ||
	    (request->branch ? plan_branch : plan_checkout)(apply, err) < 0)
		return -1;
	warn_of_unused_message(apply);
	if (apply_reword(apply, err) < 0)
		return -1;
	*result = (struct land_result){
		.commits = apply_makes_commits(apply) ? apply->plan.commit_count : 0,
		.brought = apply_makes_commits(apply) && !source->set->selection.paths.count
				   ? source->set->history.brought_count
				   : 0,
		.files_only = apply->files_only,
		.unchanged = !apply_makes_commits(apply),
		.ref = xstrdup_or_null(apply->ref),
	};
	array_each (item, apply->plan.items, apply->plan.count)
		result->unchanged &= !item_changes_disk(item);
	return 0;
}

void land_plan_free(struct land_plan **plan)
{
	if (!*plan)
		return;
	plan_free(&(*plan)->plan);
	repo_free(&(*plan)->repo);
	mem_free_pointer(&(*plan)->ref);
	mem_free_pointer(&(*plan)->branch_head);
	mem_free_pointer(&(*plan)->index_stamp);
	mem_free_pointer(plan);
}
