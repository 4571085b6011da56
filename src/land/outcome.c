#include "box/outcome.h"

#include <stdlib.h>
#include <string.h>

#include "apply.h"

/* The upstream's commits come along with the box's work, and are no part of it. */
static char *find_base(const struct plan *plan)
{
	const struct strv *brought = &plan->set->history.brought;
	const char *base = brought->count ? plan->head : plan->parent;

	for (size_t i = brought->count ? plan->commit_count : 0; base && i-- > 0;) {
		const struct planned_commit *commit = &plan->commits[i];
		cleanup_free char *place = xformat("@%zu", i);

		if (!str_equal(base, commit->keeps_id ? commit->original->id : place))
			continue;
		if (commit->message && strv_has(brought, commit->parents.items[1]))
			return xstrdup(oid_text(&commit->id).text);
		base = commit->parents.count ? commit->parents.items[0] : NULL;
	}
	return xstrdup_or_null(base);
}

int outcome_of_plan(struct outcome *outcome, struct land_plan *apply, struct error *err)
{
	struct plan *plan = &apply->plan;

	*outcome = (struct outcome){ xstrdup(plan->set->project), plan->objects, .plan = apply };
	if (apply->files_only)
		return 0;
	cleanup_free char *message = apply_last_message(apply);

	outcome->common_dir = xstrdup(apply->repo.common_dir);
	outcome->ref = xstrdup_or_null(apply->ref);
	outcome->tree = plan->tree;
	plan->signs = false;
	if (plan_objects(plan, &outcome->ids, err) < 0 ||
	    (plan->head &&
	     !(outcome->head = plan_commit(plan, message, outcome->common_dir, &outcome->ids, err))))
		return -1;
	outcome->base = find_base(plan);
	return 0;
}

int outcome_of_root(struct outcome *outcome, struct store *store, const struct root *root,
		    const struct land_request *request, struct error *err)
{
	cleanup_repo struct repo repo = { 0 };

	*outcome = (struct outcome){ .dir = xstrdup(root_path(root)) };
	if (request->no_commit || !root->git_dir)
		return 0;
	if (project_check_present(outcome->dir, err) < 0 || repo_open(outcome->dir, &repo, err) < 0)
		return -1;
	if (!str_equal(repo.root, outcome->dir))
		return 0;
	cleanup_free char *branch = request->branch ? xformat("refs/heads/%s", request->branch) : NULL;
	cleanup_free char *objects = path_join(repo.common_dir, "objects");

	if ((branch && git_resolve(repo.root, branch, &outcome->head, err) < 0) ||
	    objects_open(store, &outcome->objects, err) < 0)
		return -1;
	outcome->ref = outcome->head ? mem_take(&branch) : mem_take(&repo.branch);
	outcome->head = outcome->head ? outcome->head : mem_take(&repo.head);
	outcome->base = xstrdup_or_null(outcome->head);
	outcome->common_dir = mem_take(&repo.common_dir);
	objects_use_hash(outcome->objects, repo.sha256 ? HASH_SHA256 : HASH_SHA1);
	if (objects_add_dir(outcome->objects, objects, err) < 0 ||
	    tree_of_commit(outcome->objects, outcome->head, &outcome->tree, err) < 0)
		return -1;
	return converter_open(store, outcome->objects, outcome->dir, true, &outcome->own_converter, err);
}

int outcome_look(struct outcome *outcome, struct error *err)
{
	cleanup_tree_changes struct tree_changes changes = { 0 };
	cleanup_buf struct buf status = { 0 };
	cleanup_free char *head = NULL;
	struct oid tree;
	size_t at = 0;

	if (!outcome->common_dir)
		return 0;
	if (git_resolve(outcome->dir, "HEAD", &head, err) < 0 ||
	    git_run(&(struct git_call){ .dir = outcome->dir,
					.args = GIT_ARGS("status", "--porcelain", "-z", "--no-renames",
							 "--untracked-files=all", "--ignore-submodules=all"),
					.output = &status },
		    err) < 0 ||
	    tree_of_commit(outcome->objects, head, &tree, err) < 0 ||
	    tree_diff(outcome->objects, &tree, &outcome->tree, &changes, err) < 0)
		return -1;
	for (const char *line; (line = buf_next_field(&status, &at));)
		if (strlen(line) > strlen("XY "))
			strv_add_owned(&outcome->differing, path_normalize(line + strlen("XY ")));
	array_each (change, changes.items, changes.count)
		strv_add(&outcome->differing, change->path);
	return 0;
}

static void add_file(struct ledger_rows *files, const char *path, const struct version *version)
{
	*array_push(files->items, files->count) = (struct ledger_row){ xstrdup(path), *version };
}

static int committed_files(struct outcome *outcome, struct ledger_rows *files, struct error *err)
{
	const struct plan *plan = outcome->plan ? &outcome->plan->plan : NULL;
	cleanup_free struct conversion *stored = NULL;
	size_t count = 0;

	array_each (item, plan ? plan->items : NULL, plan->count)
		if (item->disk_only)
			strv_add(&outcome->differing, item->path);
	strv_sort(&outcome->differing);
	strv_each (path, &outcome->differing)
		add_file(files, *path, &(struct version){ 0 });
	array_each (file, files->items, files->count) {
		const struct item *item = plan ? plan_find(plan, file->path) : NULL;

		if (tree_find_file(outcome->objects, &outcome->tree, file->path, &file->version, err) < 0)
			return -1;
		if (item && item->disk_only)
			file->version = item->disk.merged;
		else if (item && item->change && file->version.mode &&
			 version_equal(&file->version, &item->theirs))
			file->version = item->change->after;
		else
			*array_push(stored, count) = (struct conversion){ file->path, &file->version, NULL };
	}
	return convert_all_to_disk(plan ? plan->converter : outcome->own_converter, stored, count, err);
}

int outcome_files(struct outcome *outcome, struct ledger_rows *files, struct error *err)
{
	const struct plan *plan = outcome->plan ? &outcome->plan->plan : NULL;

	if (outcome->common_dir)
		return committed_files(outcome, files, err);
	array_each (item, plan ? plan->items : NULL, plan->count)
		if (item_changes_disk(item))
			add_file(files, item->path, &item->disk.merged);
	return 0;
}

void outcome_close(struct outcome *outcome)
{
	converter_close(&outcome->own_converter);
	if (!outcome->plan)
		objects_close(&outcome->objects);
	free(outcome->dir);
	free(outcome->common_dir);
	free(outcome->ref);
	free(outcome->base);
	free(outcome->head);
	id_list_free(&outcome->ids);
	strv_free(&outcome->differing);
	*outcome = (struct outcome){ 0 };
}

/* Not the trees' ids: a filter that encrypts, or a submodule's signed commit, makes new ones each time. */
char *outcome_stamp(const struct land_plan *apply)
{
	const struct plan *plan = &apply->plan;
	struct buf stamp = { 0 };

	buf_printf(&stamp, "%s %s %d", ref_display_name(apply->ref), plan->parent ? plan->parent : "",
		   apply->files_only);
	array_each (item, plan->items, plan->count)
		if (apply->files_only || item->disk_only)
			buf_printf(&stamp, " %o %s", item->disk.merged.mode,
				   version_id(&item->disk.merged).text);
	return buf_take(&stamp);
}
