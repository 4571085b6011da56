/*
 * What the box's own commits rest on. Usually that is the tip. After a pull, a merge or a switch of branch it
 * is other commits, and what those have is not the box's work.
 */
#include <stdlib.h>
#include <string.h>

#include "box/merge.h"
#include "landed.h"
#include "lineage.h"

/* Past this many, the box is on a far branch, and the search for copies ends. */
#define MOST_WITHOUT_COPY 100

static void add_base(const struct lineage *lineage, const char *id, struct strv *bases)
{
	if (id && !node_is_own(lineage_find(lineage, id)))
		strv_add_unique(bases, id);
}

static void find_bases(const struct lineage *lineage, struct history *history)
{
	add_base(lineage, history->head, &history->bases);
	array_each (node, lineage->nodes, lineage->count)
		strv_each (parent, node_is_own(node) ? &node->commit->parents : &(struct strv){ 0 })
			add_base(lineage, *parent, &history->bases);
}

/* Were the box believed, it could name any commit that the project's repository happens to hold. */
static int check_base(const struct lineage *lineage, const struct known *known, const char *id,
		      struct error *err)
{
	const struct root *root = lineage->scan->root;
	struct oid parsed;

	if (lineage_find(lineage, id) || str_equal(id, root->head) || str_equal(id, lineage->scan->set.tip) ||
	    strv_has_sorted(&known->ids, id) ||
	    (root->head && oid_parse(id, &parsed) &&
	     git_is_ancestor(root_path(root), id, root->head, err) > 0))
		return 0;
	return error_set(err, "its commits rest on one that the project does not have");
}

static bool is_same_change(const struct commit *a, const struct commit *b)
{
	size_t subject = strcspn(a->message, "\n");

	return a->time == b->time && str_equal(a->email, b->email) && subject == strcspn(b->message, "\n") &&
	       !memcmp(a->message, b->message, subject);
}

static bool mark_copies(const struct lineage *lineage, const struct commit *commit)
{
	bool found = false;

	array_each (node, lineage->nodes, lineage->count) {
		if (node_is_own(node) && is_same_change(node->commit, commit))
			found = node->commit->is_copy = true;
	}
	return found;
}

/*
 * Marks the copies. Returns whether each commit from the tip down to `common` is there again, as after an
 * amend or a rebase. A cherry-pick of only some says nothing against the others.
 */
static bool find_copies_to(const struct lineage *lineage, const char *common)
{
	const struct change_set *set = &lineage->scan->set;
	cleanup_free char *at = xstrdup(set->tip);
	size_t missing = 0;

	while (at && !str_equal(at, common) && missing < MOST_WITHOUT_COPY) {
		const struct node *listed = lineage_find(lineage, at);
		CLEANUP(commit_free) struct commit projects = { 0 };
		const struct commit *commit = listed ? listed->commit : &projects;
		cleanup_buf struct buf object = { 0 };
		struct error ignored;
		struct oid id;

		if (!listed && oid_parse(at, &id))
			objects_get_as(set->objects, &id, GIT_OBJECT_COMMIT, &object, &ignored);
		commit_parse(&projects, buf_text(&object), object.length);
		missing += !mark_copies(lineage, commit);
		free(at);
		at = xstrdup_or_null(commit_parent(commit));
	}
	return !missing;
}

/* Under --ref the tip stays with HEAD, so a branch that has landed before is compared with its own last
 * commit. */
static int find_rewritten_ref(struct lineage *lineage, const char **last, struct error *err)
{
	struct scan *scan = lineage->scan;
	struct history *history = &scan->set.history;
	cleanup_free char *common = NULL;
	const char *found = NULL;
	struct oid id;

	array_each (landing, scan->landings.items,
		    scan->set.ref && history->branch ? scan->landings.count : 0)
		if (landing->commits.count && str_equal(landing->tip_branch, history->branch))
			found = landing->commits.items[landing->commits.count - 1];
	if (!found || strv_has(&history->bases, found) ||
	    !(lineage_find(lineage, found) ||
	      (oid_parse(found, &id) && objects_has(scan->set.objects, &id, GIT_OBJECT_COMMIT))))
		return 0;
	if (lineage_merge_base(lineage, found, &history->bases, &common, err) < 0)
		return -1;
	if (!str_equal(common, found)) {
		history->rewritten = true;
		*last = found;
	}
	return 0;
}

/* 1 if the box has left the tip for another line of history, which takes nothing back. */
static int has_switched(struct lineage *lineage, struct error *err)
{
	struct scan *scan = lineage->scan;
	struct history *history = &scan->set.history;
	cleanup_free char *common = NULL;

	if (!scan->set.tip || strv_has(&history->bases, scan->set.tip))
		return 0;
	if (lineage_merge_base(lineage, scan->set.tip, &history->bases, &common, err) < 0)
		return -1;
	if (str_equal(common, scan->set.tip))
		return 0;
	history->rewritten = find_copies_to(lineage, common) ||
			     (history->branch && str_equal(history->branch, scan->tip_branch));
	return !history->rewritten;
}

/* A version that was merged as it landed may be nowhere but in the box. */
static int fetch_landed(const struct lineage *lineage, struct error *err)
{
	cleanup_ids struct id_list wanted = { 0 };

	array_each (node, lineage->nodes, lineage->count)
		array_each (entry, node->commit->entries, node->landing ? node->commit->entry_count : 0)
			if (!landed_left_out(node->landing, entry->path))
				blobs_want(lineage->scan, &entry->after, &wanted);
	return blobs_fetch(lineage->scan, &wanted, err);
}

/* A commit's tree, without what stayed in the box when it landed. Of the tip, the box's files show that. */
static int landed_tree(struct lineage *lineage, const char *id, struct oid *tree, struct error *err)
{
	const struct change_set *set = &lineage->scan->set;
	const struct node *node = lineage_find(lineage, id);
	cleanup_tree_changes struct tree_changes changes = { 0 };
	cleanup_updates struct updates updates = { 0 };
	struct oid foot;

	if (lineage_tree(lineage, id, tree, err) < 0)
		return -1;
	if (!node || (str_equal(id, set->tip) && !(set->ref && node->landing)))
		return 0;
	if (lineage_tree(lineage, lineage_foot(lineage, id), &foot, err) < 0 ||
	    tree_diff(set->objects, &foot, tree, &changes, err) < 0)
		return -1;
	array_each (change, changes.items, changes.count)
		if (node->landing ? landed_left_out(node->landing, change->path)
				  : !ledger_rows_find(&set->baseline, change->path))
			updates_add(&updates, change->path, &change->before);
	return updates_apply(set->objects, &updates, tree, err);
}

/* Where the two conflict, `tree` keeps its own version, and the box's way of joining them shows as its work.
 */
static int add_difference(const struct scan *scan, const struct oid *from, const struct oid *to,
			  struct oid *tree, struct error *err)
{
	cleanup_tree_changes struct tree_changes changes = { 0 };
	cleanup_updates struct updates updates = { 0 };
	struct objects *objects = scan->set.objects;
	cleanup_merger struct merger *merger = merger_open(scan->store, objects, scan->set.project);
	cleanup_strv struct strv conflicts = { 0 };
	struct error ignored;

	if (merger_trees(merger, from, tree, to, tree, &conflicts, &ignored) == 0)
		return 0;
	if (tree_diff(objects, from, to, &changes, err) < 0)
		return -1;
	array_each (change, changes.items, changes.count) {
		struct version now, merged;

		if (tree_find_file(objects, tree, change->path, &now, err) < 0)
			return -1;
		if (version_merge(objects, &change->before, &now, &change->after, &merged, &ignored) == 0)
			updates_add(&updates, change->path, &merged);
	}
	return updates_apply(objects, &updates, tree, err);
}

static int join_bases(struct lineage *lineage, const char *first, struct oid *tree, struct error *err)
{
	struct change_set *set = &lineage->scan->set;
	cleanup_strv struct strv joined = { 0 };

	if (landed_tree(lineage, first, tree, err) < 0)
		return -1;
	if (first)
		strv_add(&joined, first);
	strv_each (base, &set->history.bases) {
		cleanup_free char *common = NULL;
		struct oid from, to;

		if (str_equal(*base, first))
			continue;
		if (lineage_merge_base(lineage, *base, &joined, &common, err) < 0 ||
		    landed_tree(lineage, common, &from, err) < 0 ||
		    landed_tree(lineage, *base, &to, err) < 0 ||
		    add_difference(lineage->scan, &from, &to, tree, err) < 0)
			return -1;
		strv_add(&joined, *base);
	}
	return 0;
}

static int add_picked(struct lineage *lineage, struct oid *tree, struct error *err)
{
	array_each (node, lineage->nodes, lineage->count) {
		struct oid from;

		if (node->picked && (lineage_tree(lineage, node->commit->id, &node->tree, err) < 0 ||
				     lineage_tree(lineage, commit_parent(node->commit), &from, err) < 0 ||
				     add_difference(lineage->scan, &from, &node->tree, tree, err) < 0))
			return -1;
	}
	return 0;
}

/* Those that a landing has to bring along: the upstream's, and on a branch the snapshot's after a sync. */
static void find_brought(const struct lineage *lineage, const struct known *known)
{
	const struct scan *scan = lineage->scan;
	struct history *history = &lineage->scan->set.history;
	const char *target = known->head || !scan->branch ? known->head : scan->root->head;
	cleanup_strv struct strv range = { 0 }, lacking = { 0 };

	strv_each (base, &history->bases)
		if (!str_equal(*base, target) && (strv_has_sorted(&known->ids, *base) ||
						  (scan->branch && str_equal(*base, scan->root->head))))
			strv_add(&range, *base);
	if (!range.count)
		return;
	if (target)
		strv_addf(&range, "^%s", target);
	strv_add(&range, "--");
	project_git_lines(scan, GIT_ARGS("rev-list", "--ignore-missing"), &range, &lacking);
	/* The newest first, so that one merge may do for several. */
	strv_each (id, &lacking)
		if (strv_has(&history->bases, *id))
			strv_add(&history->brought, *id);
	history->brought_count = lacking.count;
	history->brought_from = xstrdup(
		!strv_has(&history->brought, scan->root->head ? scan->root->head : "") && known->upstream_name
			? known->upstream_name
			: ref_display_name(scan->root->branch));
}

/* Marks what a merge only takes over from another parent, and what the project has anyway. */
static int compare_with_others(struct lineage *lineage, struct commit *commit, struct error *err)
{
	struct change_set *set = &lineage->scan->set;
	cleanup_strv struct strv others = { 0 };

	for (size_t i = 1; i < commit->parents.count; i++)
		strv_add(&others, commit->parents.items[i]);
	size_t parents = others.count;

	if (set->history.rewritten && lineage_foot(lineage, set->tip))
		strv_add(&others, lineage_foot(lineage, set->tip));
	for (size_t i = 0; i < others.count; i++) {
		struct oid tree;

		if (lineage_tree(lineage, others.items[i], &tree, err) < 0)
			return -1;
		array_each (entry, commit->entries, commit->entry_count) {
			struct version version;

			if (tree_find_file(set->objects, &tree, entry->path, &version, err) < 0)
				return -1;
			bool same = version_equal(&version, &entry->after);

			entry->inherited |= same && i < parents;
			entry->given |= same && !lineage_find(lineage, others.items[i]);
		}
	}
	return 0;
}

static bool is_kept(const struct node *node)
{
	return node_is_own(node) && !node->picked;
}

static int describe_commits(struct lineage *lineage, struct history *history, struct error *err)
{
	const char *previous = NULL;

	history->linear = true;
	array_each (node, lineage->nodes, lineage->count) {
		struct commit *commit = node->commit;
		const char *parent = commit_parent(commit);

		if (!is_kept(node))
			continue;
		if (compare_with_others(lineage, commit, err) < 0 ||
		    (!is_kept(lineage_find(lineage, parent)) &&
		     lineage_tree(lineage, parent, &commit->parent_tree, err) < 0))
			return -1;
		history->linear &= commit->parents.count <= 1 &&
				   (previous ? str_equal(parent, previous)
					     : oid_equal(&commit->parent_tree, &history->base_tree));
		previous = commit->id;
	}
	array_each (node, lineage->nodes, lineage->count)
		if (node->picked)
			strv_add(&history->bases, node->commit->id);
	return 0;
}

static bool has_left_landed_files(const struct scan *scan)
{
	const struct change_set *set = &scan->set;
	const char *branch = set->history.branch ? set->history.branch : "HEAD";
	bool left = !str_equal(branch, scan->tip_branch ? scan->tip_branch : "HEAD");

	strv_each (other, &scan->part_branches)
		left |= !str_equal(branch, *other);
	return left && !set->ref && set->baseline.count;
}

/* The usual case, which needs no tree. */
static bool is_line_on_tip(const struct lineage *lineage)
{
	const struct scan *scan = lineage->scan;
	const struct strv *bases = &scan->set.history.bases;

	array_each (node, lineage->nodes, lineage->count)
		if (node_is_own(node) && (node->picked || node->commit->parents.count > 1))
			return false;
	if (scan->set.ref || has_left_landed_files(scan) || (scan->refs_written && scan->set.baseline.count))
		return false;
	return scan->set.tip ? bases->count == 1 && str_equal(bases->items[0], scan->set.tip) : !bases->count;
}

static int follow_bases(struct lineage *lineage, const struct known *known, struct error *err)
{
	struct scan *scan = lineage->scan;
	struct history *history = &scan->set.history;
	struct oid tip_tree;

	strv_each (base, &history->bases)
		if (check_base(lineage, known, *base, err) < 0)
			return -1;
	if (picked_find(lineage, known, err) < 0)
		return -1;
	find_brought(lineage, known);
	history->linear = is_line_on_tip(lineage);
	if (history->linear)
		return 0;
	int switched = has_switched(lineage, err);
	const char *first = switched <= 0	   ? scan->set.tip
			    : history->bases.count ? history->bases.items[0]
						   : NULL;

	if (switched < 0 || find_rewritten_ref(lineage, &first, err) < 0 || fetch_landed(lineage, err) < 0 ||
	    landed_tree(lineage, scan->set.tip, &tip_tree, err) < 0 ||
	    join_bases(lineage, first, &history->base_tree, err) < 0 ||
	    add_picked(lineage, &history->base_tree, err) < 0 ||
	    describe_commits(lineage, history, err) < 0 ||
	    (scan->set.ref && lineage_tree(lineage, history->stash ? history->stash : history->head,
					   &scan->ref_tree, err) < 0))
		return -1;
	bool left = has_left_landed_files(scan) && !history->rewritten;

	if (baseline_shift(scan, &tip_tree, &history->base_tree, err) < 0)
		return -1;
	return left || scan->refs_written ? baseline_leave_behind(scan, &history->base_tree, left, err) : 0;
}

int bases_settle(struct scan *scan, const struct known *known, struct error *err)
{
	struct history *history = &scan->set.history;
	cleanup_lineage struct lineage lineage = lineage_make(scan);
	size_t kept = 0;

	find_bases(&lineage, history);
	/* The files can be reviewed whatever has become of the history, or of the project. */
	if (!history->trouble && history->head && follow_bases(&lineage, known, err) < 0) {
		free(history->trouble);
		history->trouble = xstrdup(err->message);
	}
	array_each (node, lineage.nodes, lineage.count) {
		if (is_kept(node))
			history->commits[kept++] = *node->commit;
		else
			commit_free(node->commit);
	}
	history->count = kept;
	if (!scan->set.ref || !history->trouble)
		return 0;
	return error_set(err, "cannot read %s in the box: %s", scan->set.ref, history->trouble);
}
