/* Reads as much of a change set as its use needs, and has it judged. */
#include <string.h>

#include "box/fs.h"
#include "parts.h"

static bool share_dir(const char *a, const char *b)
{
	size_t length = (size_t)(path_base(a) - a);

	return (size_t)(path_base(b) - b) == length && strncmp(a, b, length) == 0;
}

/* From the project as it is now, as that is the git that would run what lands. */
static void find_host_code(struct scan *scan)
{
	const char *project = root_path(scan->root);
	cleanup_strv struct strv repos = { 0 }, dirs = { 0 };
	struct error ignored;

	array_each (change, scan->set.changes, scan->set.count)
		if (change == scan->set.changes || !share_dir(change[-1].path, change->path))
			path_each_dir (dir, change->path)
				strv_add(&dirs, dir);
	strv_sort(&dirs);
	strv_add(&repos, project);
	strv_each (dir, &dirs) {
		cleanup_free char *path = path_join(project, *dir);

		if (fs_exists_in(path, ".git"))
			strv_add(&repos, path);
	}
	/* The work can be looked at even if the project is gone or its config is broken. None can land then.
	 */
	host_code_find(project, &repos, &scan->host_code, &ignored);
	scan->host_code_known = true;
}

int scan_select(struct scan *scan, const struct selection *selection, struct error *err)
{
	struct change_set *set = &scan->set;
	cleanup_free struct change **released = NULL;
	size_t count = 0;

	selection_free(&set->selection);
	pathspecs_extend(&set->selection.paths, &selection->paths);
	pathspecs_extend(&set->selection.includes, &selection->includes);
	pathspecs_extend(&set->selection.excludes, &selection->excludes);
	set->selection.inside = xstrdup_or_null(selection->inside);
	set->selection.untracked = selection->untracked;
	set->selection.exact = selection->exact;
	array_each (change, set->changes, set->count)
		if (!change->loaded && !verdict_judge(change->path, &change->facts, selection))
			*array_push(released, count) = change;
	/* The guard is here, as a large or ignored file is only read once it has been released. */
	if (content_load_all(scan, released, count, err) < 0 || uncommitted_judge(scan, err) < 0)
		return -1;
	verdicts_assign(set);
	passing_judge(set);
	array_each (change, set->changes, set->count)
		if (!scan->host_code_known && change_lands(change) && change->after.mode)
			find_host_code(scan);
	return flags_raise(set, &scan->host_code, err);
}

static bool project_has_changed(const struct scan *scan, const struct stack *fresh,
				const struct change *change)
{
	struct stat old, now;
	bool had = stack_find(&scan->snapshot, change->path, &old) >= 0;
	bool has = stack_find(fresh, change->path, &now) >= 0;

	return had != has ||
	       (has && (old.st_size != now.st_size || old.st_mtim.tv_sec != now.st_mtim.tv_sec ||
			old.st_mtim.tv_nsec != now.st_mtim.tv_nsec));
}

/* A tracked file follows its directory, which takes a merge. */
static bool has_lost_dir(const struct scan *scan, const struct stack *fresh, const struct change *change)
{
	struct stat st;

	path_each_dir (dir, change->path)
		if (stack_find(&scan->snapshot, dir, &st) >= 0 && stack_find(fresh, dir, &st) < 0)
			return change_is_tracked(change);
	return false;
}

int scan_load_for(struct scan *scan, const struct draft *draft, struct error *err)
{
	cleanup_trees struct sandbox_trees trees = { 0 };
	cleanup_stack struct stack fresh = { 0 };

	if (workspace_state_trees(draft->store, draft->box, &draft->state, &trees, err) < 0 ||
	    stack_open(&fresh, &workspace_find_tree(&trees, scan->root, TREE_PROJECT)->lowers, err) < 0)
		return -1;
	array_each (change, scan->set.changes, scan->set.count) {
		const struct rule *rule = change->rule;
		bool is_installed = rule && rule->is_cache && rule->fact != FACT_IGNORED;

		if (!change->loaded && !is_installed && !change_stays_behind(change) &&
		    (project_has_changed(scan, &fresh, change) || has_lost_dir(scan, &fresh, change)) &&
		    scan_load(scan, change, err) < 0)
			return -1;
	}
	return 0;
}
