/* Facts about where a change is, which take a look at the directories above it. */
#include <string.h>

#include "box/gitdir.h"
#include "parts.h"

/* The last directory and those above it. Changes come sorted, so this answers for most. */
struct trail {
	char *dir;
	struct facts facts;
};

static bool in_snapshot(const struct scan *scan, const char *path)
{
	struct stat st;

	return stack_find(&scan->snapshot, path, &st) >= 0;
}

/* In the box or on the host's side, as what lands is added to what the project has. */
static bool has_path(const void *view, const char *path)
{
	const struct scan *scan = view;
	const struct upper_entry *entry = upper_find(&scan->upper, path);
	const struct ledger_row *row = ledger_rows_find(&scan->set.baseline, path);
	const struct change *change = scan->set.ref ? change_set_find(&scan->set, path) : NULL;

	return (entry && !entry->whiteout) || (change && change->after.mode) || (row && row->version.mode) ||
	       in_snapshot(scan, path);
}

static bool has(const struct scan *scan, const char *dir, const char *name)
{
	cleanup_free char *path = path_join(dir, name);

	return has_path(scan, path);
}

static bool is_bare_repository(const struct scan *scan, const char *dir)
{
	return gitdir_kind(has_path, scan, dir) == GITDIR_WHOLE;
}

static bool was_never_there(const struct scan *scan, const char *dir)
{
	return !tracked_has_below(&scan->tracked, dir) && !ledger_rows_have_below(&scan->set.baseline, dir);
}

static void judge_dir(const struct scan *scan, const char *dir, struct facts *facts)
{
	size_t length = strlen(dir);
	struct stat st;
	bool exists = stack_find(&scan->snapshot, dir, &st) >= 0, is_dir = exists && S_ISDIR(st.st_mode);
	bool is_submodule = is_dir && tracked_find(&scan->tracked, dir) != NOT_TRACKED;

	if (!exists)
		facts_add(facts, FACT_NEW_DIR, length);
	if (!is_dir && !strchr(dir, '/') && was_never_there(scan, dir))
		facts_add(facts, FACT_NEW_TOP_DIR, length);
	if (is_bare_repository(scan, dir))
		facts_add(facts, FACT_BARE_REPO, length);
	if (has(scan, dir, "pyvenv.cfg"))
		facts_add(facts, FACT_VENV, length);
	/* Without git there are no commits that a nested repository's files could spoil. */
	if (scan->root->git_dir && (is_submodule || has(scan, dir, ".git")))
		facts_add(facts, FACT_NESTED_REPO, length);
}

static void follow(const struct scan *scan, struct trail *trail, const char *path)
{
	char *dir = path_dir(path);
	size_t shared = 0;

	for (size_t i = 0; trail->dir && (i == 0 || (dir[i - 1] && dir[i - 1] == trail->dir[i - 1])); i++)
		if ((dir[i] == '/' || !dir[i]) && (trail->dir[i] == '/' || !trail->dir[i]))
			shared = i;
	for (int fact = 0; fact < FACT_COUNT; fact++)
		if (trail->facts.dir[fact] > shared)
			facts_remove(&trail->facts, fact);
	for (size_t end = shared; dir[end];) {
		end += 1 + strcspn(dir + end + 1, "/");
		cleanup_free char *above = xstrndup(dir, end);

		judge_dir(scan, above, &trail->facts);
	}
	mem_free_pointer(&trail->dir);
	trail->dir = dir;
}

static void add_if_below(struct change *change, const char *dir, enum fact fact)
{
	const char *rest = dir ? path_below(change->path, dir) : NULL;

	if (rest)
		facts_add(&change->facts, fact, *rest ? strlen(dir) : 0);
}

static void add_if_below_any(struct change *change, const struct strv *dirs, enum fact fact)
{
	strv_each (dir, dirs)
		add_if_below(change, *dir, fact);
}

void places_judge(struct scan *scan)
{
	const struct root *root = scan->root;
	cleanup_strv struct strv masked = { 0 }, root_venv = { 0 }, root_bare = { 0 };
	struct trail trail = { 0 };

	workspace_root_masked(scan->box, root, &masked);
	/* The project as a whole is neither, so at its root only their own parts count. */
	if (has(scan, "", "pyvenv.cfg"))
		strv_split(&root_venv, "pyvenv.cfg bin lib lib64 include", " ");
	if (is_bare_repository(scan, ""))
		strv_split(&root_bare, "HEAD commondir config hooks objects refs", " ");
	array_each (change, scan->set.changes, scan->set.count) {
		enum tracking tracking = tracked_find(&scan->tracked, change->path);

		change->snapshot_tracks = !root->git_dir || tracking != NOT_TRACKED;
		/* Once its untracking has landed, a file is no longer the snapshot's to commit. */
		change->snapshot_tracks &= !change->in_baseline || !change->after.mode ||
					   !strv_has_sorted(&scan->set.history.removed, change->path);
		change->box_tracks = strv_has_sorted(&scan->set.history.added, change->path);
		change->gone |=
			!change->after.mode && strv_has_sorted(&scan->set.history.sparse, change->path);
		follow(scan, &trail, change->path);
		for (int fact = 0; fact < FACT_COUNT; fact++)
			if (facts_have(&trail.facts, fact) && (fact != FACT_BARE_REPO || change->after.mode))
				facts_add(&change->facts, fact, trail.facts.dir[fact]);
		facts_from_name(&change->facts, change->path);
		add_if_below_any(change, &masked, FACT_MASKED);
		add_if_below_any(change, &root->skipped, FACT_SKIPPED);
		add_if_below_any(change, &root_bare, FACT_BARE_REPO);
		add_if_below(change, root->hooks_dir, FACT_HOOKS_DIR);
		if (tracking == NOT_TRACKED)
			add_if_below_any(change, &root_venv, FACT_VENV);
		if (!change_is_tracked(change))
			facts_add(&change->facts, FACT_UNTRACKED, 0);
	}
	mem_free_pointer(&trail.dir);
}
