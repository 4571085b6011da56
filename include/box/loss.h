/* What would be lost: the one answer for every command that drops something. docs/attempts.md has the rules.
 */
#pragma once

#include "box/handover.h"

struct scan;

enum loss_kind {
	LOSS_CHANGES, /* that could land */
	LOSS_HELD, /* files that do not land and are no cache */
	LOSS_IGNORED, /* such files that only the box's own rules ignore, by name */
	LOSS_STORE, /* history in the store of another version control system */
	LOSS_COMMITS, /* on the project's current branch */
	LOSS_TAKEN_BACK, /* those of them whose work is in no file any more */
	LOSS_BRANCH,
	LOSS_TAG,
	LOSS_REF,
	LOSS_STASH,
	LOSS_DETACHED,
	LOSS_WORKTREE,
	LOSS_MESSAGES, /* that are queued for the agent */
	LOSS_COMMENTS, /* of a review, that have not been sent */
	LOSS_VOLUME, /* of a container: it is named as it goes, like a cache */
	LOSS_UNCHECKED, /* a check failed, and `name` says why */
	LOSS_CACHE, /* no work, but only the box says so: it is named as it goes, and stops nothing */
};

struct loss_item {
	enum loss_kind kind;
	size_t count;
	char *name; /* or NULL; the box chose it */
	char *repository; /* for messages; NULL for the project's own */
	char *checkpoint; /* NULL for the state that was asked about */
	bool in_home;
};

struct loss {
	struct loss_item *items;
	size_t count;
};
#define cleanup_loss CLEANUP(loss_free)

enum loss_event {
	LOST_BY_DESTROY,
	LOST_BY_SYNC,
	LOST_BY_EXPORT,
	LOST_BY_RESET,
	LOST_BY_PRUNING, /* of a reset-N or a sync-N */
};

/* Adds what `event` would leave behind of a state. It cannot fail: what it cannot check is an item too. */
void loss_find(struct store *store, const struct box *box, const struct state *state, enum loss_event event,
	       struct loss *loss);
/* Moves the caches out, which leaves the work. */
void loss_take_caches(struct loss *loss, struct loss *caches);
/* Fills in scan->set.others, for a scan of a box's present. It starts no git unless another ref was written.
 */
void loss_find_other_refs(struct scan *scan);
/* Whether some of it needs the box's home. */
bool loss_needs_home(const struct loss *loss);
/* Such as "the branch idea in ~/lib". The caller frees it. */
char *loss_item_text(const struct loss_item *item);
/* The first few in the same way, and a count of the rest. The caller frees it. */
char *loss_text(const struct loss *loss);
void loss_free(struct loss *loss);

/*
 * Adds to handover->drops those of the old checkpoints that may go. `spared` gets what keeps
 * the others, and `dropped` the commits that go, and the files that only the box ignores.
 */
int loss_plan_pruning(struct handover *handover, const struct draft *draft, struct loss *spared,
		      struct loss *dropped, struct error *err);

/*
 * Saves the work in a jail's home, says where, and then releases the jail's directory. If it fails, that
 * stays held. These two need no libgit2.
 */
int loss_rescue_jail(struct store *store, const struct tempdir *jail, struct error *err);
/* The same for the jails that were killed, or whose work could not be saved. A failure is a warning. */
void loss_rescue_abandoned(struct store *store);
struct loss_item *loss_add(struct loss *loss, enum loss_kind kind, const char *name, size_t count);
