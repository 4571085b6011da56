#include "selection.h"

/*
 * Returns the root that the pathspec is about, or NULL. As in git, a path starts at the user's directory if
 * that is in a root, and ":/" is the top of that root.
 */
static const struct root *parse(const char *given, const char *from, const struct box *box,
				struct pathspecs *specs, struct error *err)
{
	const struct root *here = from ? state_root_around(&box->state, from) : NULL;
	const struct root *root = here ? here : box->state.roots;
	const char *start = here ? from : box->project;
	int status = pathspecs_parse(specs, given, start, root_path(root), err);

	for (size_t i = 0; status > 0 && i < box->state.root_count; i++) {
		root = &box->state.roots[i];
		status = pathspecs_parse(specs, given, start, root_path(root), err);
	}
	if (status > 0)
		error_usage(err, "'%s' is not a path in the project, %s%s", given, box->project,
			    box->state.root_count > 1 ? ", or in a repository of --with" : "");
	return status == 0 ? root : NULL;
}

/* Adds those that are about `root`. Returns 1 if any, in any root, is no exclusion. */
static int add_pathspecs(const struct strv *given, const char *from, const struct box *box,
			 const struct root *root, struct pathspecs *specs, struct error *err)
{
	bool chooses = false;

	strv_each (text, given) {
		cleanup_pathspecs struct pathspecs one = { 0 };
		const struct root *about = parse(*text, from, box, &one, err);

		if (!about)
			return -1;
		if (about == root)
			pathspecs_extend(specs, &one);
		chooses |= pathspecs_choose(&one);
	}
	return chooses;
}

static int add_excludes(const struct selection_request *request, const struct box *box,
			const struct root *root, struct pathspecs *specs, struct error *err)
{
	int chooses = add_pathspecs(&request->excludes, request->from, box, root, specs, err);

	if (chooses || !request->excludes.count)
		return chooses;
	error_usage(err, "--exclude %s is itself an exclusion, which only narrows another --exclude",
		    request->excludes.items[0]);
	return error_hint(err, "Name what is to stay in the box, as in --exclude docs.");
}

int selection_resolve(const struct selection_request *request, const struct box *box, const struct root *root,
		      struct selection *selection, bool *may_offer, struct error *err)
{
	cleanup_options struct options configured = { 0 };
	struct pathspecs *paths = &selection->paths;

	if (config_load(root_path(root), &configured, err) < 0)
		return -1;
	selection->untracked = request->untracked || configured.untracked == UNTRACKED_LAND;
	*may_offer = !selection->untracked && configured.untracked == UNTRACKED_ASK;
	int limited = add_pathspecs(&request->paths, request->from, box, root, paths, err);

	if (limited < 0 ||
	    add_pathspecs(&request->includes, request->from, box, root, &selection->includes, err) < 0 ||
	    add_excludes(request, box, root, &selection->excludes, err) < 0)
		return -1;
	bool chosen = !limited || pathspecs_choose(paths);

	/* Naming one root of several takes all of it, and so keeps its commits. */
	if (box->state.root_count > 1 && paths->count == 1 && !*paths->items->pattern &&
	    pathspecs_choose(paths))
		pathspecs_free(paths);
	return chosen;
}

static bool matches_a_change(const struct scan *scan, const struct pathspec *spec)
{
	array_each (change, scan->set.changes, scan->set.count)
		if (pathspec_matches(spec, change->path))
			return true;
	return !*spec->pattern;
}

static bool names_a_path(const struct scan *scan, const struct pathspec *spec)
{
	cleanup_free char *path = path_normalize(spec->pattern);
	struct stat st;

	return stack_find(&scan->snapshot, path, &st) >= 0 || upper_find(&scan->upper, path);
}

static int check_matches(const struct scan *scan, const struct pathspecs *paths, const char *option,
			 struct error *err)
{
	array_each (spec, paths->items, paths->count) {
		if (pathspec_is_exclusion(spec) || matches_a_change(scan, spec) || names_a_path(scan, spec))
			continue;
		error_set(err, "%s'%s' matches nothing in '%s'", option, spec->given, scan->box->name);
		return error_hint(err, "'box diff %s --name-status' lists the changes.%s", scan->box->name,
				  *spec->given == ':' && !spec->magic
					  ? " Put ./ before a name that starts with a colon."
					  : "");
	}
	return 0;
}

int selection_check(const struct scan *scan, struct error *err)
{
	const struct pathspecs *includes = &scan->set.selection.includes, *paths = &scan->set.selection.paths;

	if (includes->count && !pathspecs_choose(includes))
		notice_warn("--include %s: an exclusion releases nothing, and only narrows another --include",
			    includes->items->given);
	array_each (spec, includes->items, includes->count)
		if (!pathspec_is_exclusion(spec) && !matches_a_change(scan, spec))
			notice_warn("--include %s matches none of the box's changes", spec->given);
	return check_matches(scan, paths, "", err) < 0
		       ? -1
		       : check_matches(scan, &scan->set.selection.excludes, "--exclude ", err);
}
