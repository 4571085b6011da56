/* Takes changes back in the box itself: out of its files, its index and its own commits. */
#pragma once

#include "box/change_set.h"
#include "box/snapshot.h"
#include "box/view.h"

/* What one path is to become. */
struct reversal {
	const struct change *change;
	struct version version;
	bool as_snapshot; /* the snapshot's file is copied, and `version` has only a mode */
	bool in_part; /* the commits keep the rest of what they do to it */
	struct stat written; /* by revert_prepare: what the upper directory has */
};

/* In one root. It borrows all but the items. */
struct revert {
	const struct root *root;
	const struct change_set *set;
	const struct stack *snapshot;
	int upper;
	bool git_touched;
	struct reversal *items;
	size_t count;
	size_t rewritten,
		dropped; /* by revert_history: commits that have changed, and that were left empty */
};

/*
 * Sorts the items, and fails if a file that stays is in the way. It comes before the checkpoint: a file that
 * a live box writes after this may not be in that, and so is not replaced.
 */
int revert_prepare(struct revert *revert, struct error *err);
/* Fails if a shared path has come to cover one of the box's changes: the host's file is there instead. */
int revert_check_mounts(const struct revert *revert, const struct view *view, struct error *err);
/* Has git do it in the box. If this fails, the commits are as they were. */
int revert_history(struct revert *revert, const struct view *view, struct store *store, const struct box *box,
		   struct error *err);
/* Through the box's own mounts, following no link. */
int revert_files(struct revert *revert, const struct view *view, struct error *err);
