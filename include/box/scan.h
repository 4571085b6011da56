/* From a box's files and history to a change set. */
#pragma once

#include "box/picks.h"
#include "box/upper.h"
#include "box/verdict.h"
#include "box/workspace.h"

/* One that is a root of its own, as the root around it sees it. */
struct submodule {
	char *path;
	struct version
		pointer; /* none if the box has not moved it; no id if a landing has yet to make the commit */
	struct strv unlanded; /* sorted: the changes in it that the outer root still lists */
};

/* A change set with the sources from which more of it can be read. Borrows the store, box and root. */
struct scan {
	struct change_set set;
	struct store *store;
	const struct box *box;
	const struct root *root;
	/* These, and set.ref, may be set before the scan is opened: */
	const char *branch; /* "refs/heads/...": where the work is to land, in place of the checkout */
	bool logs_all; /* scan_load_commits makes files that came and went viewable */
	bool keeps_files; /* for what carries files elsewhere: one that a commit untracks is no deletion */
	bool remembers; /* for what only shows: an idle box's git is not asked the same thing twice */

	struct landed_list landings; /* those whose commits the project has */
	char *tip_branch; /* that the box was on at the set's tip */
	struct strv part_branches; /* that it was on when some of its paths have landed since */
	struct oid ref_tree; /* under set.ref */
	struct submodule *submodules;
	size_t submodule_count;
	struct strv submodule_tips; /* their last commits that are no longer the box's alone */
	struct strv work_trees; /* the names of those that the box has added to its repository */
	struct sandbox_trees trees;
	struct stack snapshot;
	struct upper upper;
	struct tracked tracked;
	struct host_code host_code;
	bool host_code_known;
	uint64_t bytes_read;
	bool git_touched, compares_boxes, owns_pulled;
	bool refs_written; /* so that there may be commits that its HEAD does not lead to */
	bool is_fleeting; /* it rests on more than the box, and the project's refs, objects and settings */
	bool excludes_written; /* info/exclude */
};
#define cleanup_scan CLEANUP(scan_close)

enum scan_start {
	FROM_BASELINE,
	FROM_BASELINE_WITH_PULLED, /* what only the upstream has is the box's too, so that it moves with it */
	FROM_SNAPSHOT
};

/* Finds the changes in one root, and judges them with nothing released. The box must be locked. */
int scan_open(struct scan *scan, struct store *store, const struct box *box, const struct state *state,
	      const struct root *root, enum scan_start start, struct error *err);
/* The same, from what another scan's box sees instead of from the baseline. */
int scan_open_against(struct scan *scan, struct scan *other, const struct box *box, const struct state *state,
		      const struct root *root, struct error *err);
/* Judges again. After this, each change that lands is loaded and flagged. */
int scan_select(struct scan *scan, const struct selection *selection, struct error *err);
/* Lets only the picks land that are about its root, and judges again. It may add a path to the selection. */
int scan_narrow(struct scan *scan, const struct picks *picks, struct selection *selection, struct error *err);
/* The baseline's version of a path, which this makes private. */
int baseline_read(struct scan *scan, const char *path, struct version *version, struct error *err);
/* The checked-out submodules with changes that the selection names. */
void scan_named_submodules(const struct scan *scan, struct strv *paths);
/* Before the scan of `outer` is opened: leaves the submodule's files to `inner`, which has been judged. */
void scan_release_submodule(struct scan *scan, const struct root *outer, const struct scan *inner);
/* Brings both versions of a change into the objects, unless it turns out `gone` or too large. */
int scan_load(struct scan *scan, struct change *change, struct error *err);
/* Fetches and judges the versions that the commits have of the paths that land. */
int scan_load_commits(struct scan *scan, struct error *err);
/* Has the set show the way from what the last whole patch showed, and not from the baseline. */
int scan_since_review(struct scan *scan, struct error *err);
/* For a scan with a `branch`: gives the versions that have landed in the checkout, and sets the tip to
 * theirs. */
int scan_baseline(struct scan *scan, struct ledger_rows *rows, struct error *err);
/* What the checkpoints and forks have of the work that lands, with `commits` or as files. */
int scan_share(const struct scan *scan, bool commits, struct landed_list *shares, struct error *err);
/* Loads what a move to the draft's snapshot has to merge. */
int scan_load_for(struct scan *scan, const struct draft *draft, struct error *err);
/* Moves the change set out, so that it outlasts the scan and the box's lock. */
struct change_set scan_take(struct scan *scan);
void scan_close(struct scan *scan);
