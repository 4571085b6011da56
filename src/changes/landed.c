/* A root's baseline is worked out for each review, since work has landed only while the project has it. */
#include "landed.h"

#include <stdlib.h>
#include <string.h>

#include "box/escape.h"
#include "box/fs.h"

/* What an amend, a rebase and a cherry-pick keep of a commit, after its id. */
#define IDENTITY "--format=%H %at %ae %s"

/* Where a landing's commits have to be, besides the branch that the work is to land on. */
static const char *other_place(const struct scan *scan, const struct landed *landed)
{
	const char *target = scan->branch ? scan->branch : "HEAD";

	return landed->aside || !landed->ref ? target : landed->ref;
}

static bool may_count(const struct scan *scan, const struct landed *landed)
{
	return !scan->branch || str_equal(landed->ref, scan->branch);
}

/* Adds the commits of those landings that are `aside`, or of the others, which are in neither place. */
static void find_gone(const struct scan *scan, const struct landed_list *list, bool aside, struct strv *gone)
{
	cleanup_strv struct strv heads = { 0 }, args = { 0 }, known = { 0 };

	array_each (landed, list->items, list->count) {
		if (!landed->head || landed->aside != aside || !may_count(scan, landed))
			continue;
		strv_add(&heads, landed->head);
		strv_add(&args, landed->head);
		strv_addf(&args, "^%s", other_place(scan, landed));
	}
	if (!heads.count)
		return;
	strv_addf(&args, "^%s", scan->branch ? scan->branch : "HEAD");
	strv_sort(&heads);
	strv_sort(&args);
	strv_add(&args, "--");
	strv_add(&heads, "--");
	/* If git cannot tell, the files do. */
	if (project_git_lines(scan, GIT_ARGS("rev-list", "--ignore-missing"), &args, gone) == 0)
		project_git_lines(scan, GIT_ARGS("rev-list", "--ignore-missing", "--no-walk"), &heads,
				  &known);
	strv_sort(&known);
	strv_each (head, &heads)
		if (!strv_has_sorted(&known, *head))
			strv_add(gone, *head);
	strv_sort(gone);
}

static const char *identity_of(const char *line)
{
	return line + strcspn(line, " ");
}

/* Whether each commit that led to the landing's, and that the current branch lacks, is among `later`. */
static bool were_all_copied(const struct scan *scan, const struct landed *landed, const struct strv *later)
{
	cleanup_strv struct strv copies = { 0 }, own = { 0 };

	strv_each (line, later)
		strv_add(&copies, identity_of(*line));
	strv_sort(&copies);
	if (project_git_lines(scan,
			      GIT_ARGS("rev-list", "--no-commit-header", IDENTITY, "--no-merges",
				       "--ignore-missing", landed->head, "--not", "HEAD",
				       scan->root->head ? scan->root->head : "HEAD", "--"),
			      NULL, &own) != 0)
		return false;
	strv_each (line, &own)
		if (!strv_has_sorted(&copies, identity_of(*line)))
			return false;
	return true;
}

/* On the branch that it landed on, a copy of the last commit speaks for all. Elsewhere it may be the only one
 * picked. */
static bool speaks_for_all(const struct scan *scan, const struct landed *landed, const char *copy)
{
	return scan->branch || (!landed->aside && git_is_ancestor(root_path(scan->root), copy, landed->ref,
								  &(struct error){ 0 }) > 0);
}

/* Whether the user has rewritten the landing's commit. What they changed on the way is their decision. */
static int was_rewritten(const struct scan *scan, const struct landed *landed, struct error *err)
{
	cleanup_strv struct strv own = { 0 }, later = { 0 };

	if (!landed->ref ||
	    project_git_lines(scan,
			      GIT_ARGS("rev-list", "--no-commit-header", IDENTITY, "-1", landed->head, "--"),
			      NULL, &own) < 0 ||
	    own.count != 1)
		return 0;
	project_git_lines(scan,
			  GIT_ARGS("rev-list", "--no-commit-header", IDENTITY, "--ignore-missing",
				   scan->branch ? scan->branch : "HEAD", other_place(scan, landed), "--not",
				   landed->head, "--"),
			  NULL, &later);
	strv_each (line, &later) {
		if (!str_equal(identity_of(*line), identity_of(own.items[0])))
			continue;
		/* Two applies within a second can look alike. */
		cleanup_free char *id = xstrndup(*line, strcspn(*line, " "));
		int ours = ledger_is_landed_commit(scan->store, id, err);

		if (ours <= 0)
			return ours < 0 ? -1
					: speaks_for_all(scan, landed, id) ||
						  were_all_copied(scan, landed, &later);
	}
	return 0;
}

static int confirm_in_box(struct scan *scan, struct landed *landed, struct error *err)
{
	cleanup_strv struct strv dirs = { 0 };

	traces_box_dirs(scan, &dirs);
	return traces_confirm(scan, &dirs, landed, err);
}

/* Returns 1 if a commit of the project's vouches for all of it. Otherwise it keeps what the files bear out.
 */
static int confirm_in_project(struct scan *scan, const struct strv *gone, const struct landed_list *list,
			      struct landed *landed, struct error *err)
{
	cleanup_strv struct strv dirs = { 0 };
	bool by_commit = landed->proof == PROOF_COMMIT || (landed->proof == PROOF_BOX && landed->head);
	int there;

	/* Of a project that has gone, nothing can be borne out. */
	if (fs_is_dir(root_path(scan->root)))
		strv_add(&dirs, root_path(scan->root));
	if (!by_commit)
		there = landed->head ? 0 : traces_all_committed(scan, landed, err);
	else if (landed->head && strv_has_sorted(gone, landed->head))
		there = was_rewritten(scan, landed, err);
	else if (!landed->ref && scan->root->git_dir)
		return traces_drop_discarded(scan, &dirs, list, landed, err);
	else
		return 1;
	return there ? there : traces_confirm(scan, &dirs, landed, err);
}

/* A squash takes all the rounds of a branch at once, so those that have not counted pass their work on. */
static void take_over_rounds(const struct landed_list *list, struct landed *landed)
{
	for (struct landed *earlier = landed; earlier-- > list->items;) {
		if (!earlier->aside || !str_equal(earlier->ref, landed->ref))
			continue;
		ledger_rows_update(&earlier->rows, &landed->rows);
		landed->rows = earlier->rows;
		earlier->rows = (struct ledger_rows){ 0 };
		return;
	}
}

/* Work on a branch of its own counts once the user has merged, picked or squashed that. */
static int is_merged(struct scan *scan, const struct strv *gone, const struct landed_list *list,
		     struct landed *landed, struct error *err)
{
	int there = strv_has_sorted(gone, landed->head) ? was_rewritten(scan, landed, err) : 1;

	take_over_rounds(list, landed);
	return there || scan->branch ? there : traces_all_committed(scan, landed, err);
}

static const char *first_branch(const struct root *root)
{
	return root->own_branch.count ? root->own_branch.items[0] : root->branch;
}

static void count_in(struct scan *scan, struct landed *landed, bool with_commits)
{
	if (landed->tip) {
		free(scan->set.tip);
		free(scan->tip_branch);
		scan->set.tip = mem_take(&landed->tip);
		scan->tip_branch =
			xstrdup_or_null(landed->tip_branch ? landed->tip_branch : first_branch(scan->root));
		strv_free(&scan->part_branches);
	} else if (landed->rows.count && landed->tip_branch) {
		strv_add_unique(&scan->part_branches, landed->tip_branch);
	}
	ledger_rows_update(&scan->set.baseline, &landed->rows);
	scan->set.adds_to_branch |= scan->branch && landed->aside;
	if (!with_commits)
		return;
	*array_push(scan->landings.items, scan->landings.count) =
		(struct landed){ .commits = landed->commits,
				 .left_out = landed->left_out,
				 .tip_branch = mem_take(&landed->tip_branch) };
	landed->commits = landed->left_out = (struct strv){ 0 };
}

int landed_load(struct scan *scan, struct error *err)
{
	cleanup_landed struct landed_list list = { 0 };
	cleanup_strv struct strv gone = { 0 }, gone_aside = { 0 };

	if ((!scan->branch && ledger_baseline(scan->store, scan->root->id, &scan->set.baseline, err) < 0) ||
	    ledger_landed(scan->store, scan->root->id, &list, err) < 0)
		return -1;
	scan->set.tip = xstrdup_or_null(scan->branch ? scan->root->head : scan->root->tip);
	scan->tip_branch = xstrdup_or_null(first_branch(scan->root));
	find_gone(scan, &list, false, &gone);
	find_gone(scan, &list, true, &gone_aside);
	array_each (landed, list.items, list.count) {
		/* Where no commit vouches for it, the project's files or other boxes' landings decide. */
		scan->is_fleeting |= landed->proof != PROOF_COMMIT || !landed->head || !landed->ref ||
				     gone.count || gone_aside.count;
		if (!may_count(scan, landed))
			continue;
		if (landed->proof == PROOF_BOX && confirm_in_box(scan, landed, err) < 0)
			return -1;
		bool by_branch = landed->aside || scan->branch;
		int there = by_branch
				    ? is_merged(scan, landed->aside ? &gone_aside : &gone, &list, landed, err)
				    : confirm_in_project(scan, &gone, &list, landed, err);

		if (there < 0)
			return -1;
		if (there || !by_branch)
			count_in(scan, landed, there);
	}
	return 0;
}

bool landed_left_out(const struct landed *landing, const char *path)
{
	cleanup_free char *name = escape_name(path);

	return strv_has_sorted(&landing->left_out, name);
}

static void mark_left_out(struct history *history, struct landed *landing)
{
	strv_sort(&landing->commits);
	array_each (commit, history->commits, history->count)
		if (strv_has_sorted(&landing->commits, commit->id))
			array_each (entry, commit->entries, commit->entry_count)
				entry->left_out |= landed_left_out(landing, entry->path);
}

int scan_baseline(struct scan *scan, struct ledger_rows *rows, struct error *err)
{
	struct scan checkout = *scan;

	checkout.branch = NULL;
	checkout.tip_branch = checkout.set.tip = NULL;
	checkout.set.baseline = (struct ledger_rows){ 0 };
	checkout.part_branches = (struct strv){ 0 };
	checkout.landings = (struct landed_list){ 0 };
	int result = landed_load(&checkout, err);

	ledger_rows_update(rows, &checkout.set.baseline);
	array_each (landing, checkout.landings.items, checkout.landings.count)
		if (landing->left_out.count)
			mark_left_out(&scan->set.history, landing);
	free(scan->set.tip);
	scan->set.tip = checkout.set.tip;
	free(checkout.tip_branch);
	strv_free(&checkout.part_branches);
	landed_list_free(&checkout.landings);
	return result;
}
