/* What each command would leave behind: which places it affects, and what in them is work. */
#include <stdlib.h>
#include <string.h>

#include "box/carried.h"
#include "box/fs.h"
#include "box/homes.h"
#include "box/saved_turns.h"
#include "box/turn_record.h"
#include "files.h"

enum part {
	PART_CHANGES = 1, /* every file that has not landed */
	PART_UNCARRIED = 2, /* only the files that a sync does not take along */
	PART_HISTORY = 4, /* the history that neither a landing nor a sync takes along */
	PART_COMMITS = 8, /* all the commits on the current branch */
	PART_REPOSITORIES = 16, /* the rest of the project's repository, and those in the project */
	PART_HOME = 32,
	PART_IGNORED = 64, /* only the files that the box's own rules ignore */
	PART_AFTER_SYNC = 128, /* less the commits and tags that the sync has handed on */
	PART_SYSTEM = 256, /* the repositories in what --root has written */
};

#define BESIDE_PROJECT (PART_HOME | PART_SYSTEM)
#define OF_SYNC_CHECKPOINT (PART_UNCARRIED | PART_HISTORY | PART_REPOSITORIES | PART_AFTER_SYNC)

/* A sync and an export name the files that they leave behind themselves. */
static const unsigned parts_of[] = {
	[LOST_BY_DESTROY] = PART_CHANGES | PART_HISTORY | PART_REPOSITORIES | BESIDE_PROJECT,
	[LOST_BY_SYNC] = PART_HISTORY | PART_REPOSITORIES | PART_AFTER_SYNC,
	[LOST_BY_EXPORT] = PART_HISTORY | PART_REPOSITORIES | BESIDE_PROJECT,
	[LOST_BY_RESET] = PART_REPOSITORIES | BESIDE_PROJECT,
	[LOST_BY_PRUNING] = PART_COMMITS | PART_IGNORED | PART_REPOSITORIES | BESIDE_PROJECT,
};

/* A worktree can hold work that is in no commit, so it counts for being there. */
static void add_worktrees(struct search *search, const struct scan *scan)
{
	strv_each (name, &scan->work_trees)
		loss_add(search->loss, LOSS_WORKTREE, *name, 1);
}

static int add_files(struct search *search, struct scan *scan, unsigned parts, struct error *err)
{
	if (parts & PART_REPOSITORIES)
		add_worktrees(search, scan);
	if (parts & PART_HISTORY)
		files_add_history(search, scan);
	if (parts & PART_UNCARRIED)
		files_add_uncarried(search, scan);
	if (parts & PART_IGNORED)
		files_add_ignored(search, scan);
	return parts & PART_CHANGES ? files_add_changes(search, scan, err) : 0;
}

/* *dir stays NULL for a checkpoint that keeps no home. */
static int find_home(const struct search *search, const struct state *state, char **dir, struct error *err)
{
	char id[ID_SIZE];

	memcpy(id, search->box->home, ID_SIZE);
	if (state->label && store_kept_home(search->store, state, id, err) < 0)
		return -1;
	*dir = *id ? box_home_dir_of(search->box, id) : NULL;
	return 0;
}

static int search_root(struct search *search, const struct state *state, unsigned parts, struct error *err)
{
	cleanup_scan struct scan scan = { 0 };
	cleanup_free char *home_dir = NULL, *system_dir = workspace_system_dir(search->box, state);
	bool has_system = (parts & PART_SYSTEM) && search->root == state->roots && fs_exists(system_dir);

	if ((parts & PART_HOME) && search->root == state->roots &&
	    find_home(search, state, &home_dir, err) < 0)
		return -1;
	if (!home_dir && !has_system && !(parts & PART_REPOSITORIES))
		return 0;
	if (scan_open(&scan, search->store, search->box, state, search->root, FROM_BASELINE, err) < 0)
		return -1;
	search->trees = &scan.trees;
	files_note_landed(search, &scan);
	if (parts & PART_AFTER_SYNC)
		carried_read(search->box, search->root, &search->carried);
	strv_extend(&search->carried, &scan.submodule_tips);
	if (parts & PART_REPOSITORIES)
		search_trees(search);
	if (home_dir)
		search_home(search, home_dir);
	if (has_system)
		search_system(search, system_dir);
	return add_files(search, &scan, parts, err);
}

static bool is_wanted(enum loss_kind kind, unsigned parts)
{
	if (kind == LOSS_IGNORED || kind == LOSS_CACHE)
		return parts & (PART_CHANGES | PART_IGNORED);
	return kind != LOSS_COMMITS || (parts & PART_COMMITS);
}

/* Moves the items over in the order of their kinds, which puts first what 'box diff' shows. */
static void take_items(struct loss *to, struct loss *from, unsigned parts, const char *checkpoint)
{
	for (enum loss_kind kind = LOSS_CHANGES; kind <= LOSS_CACHE; kind++) {
		array_each (item, from->items, from->count) {
			if (item->kind != kind || !is_wanted(kind, parts))
				continue;
			struct loss_item *copy = loss_add(to, kind, item->name, item->count);

			copy->repository = mem_take(&item->repository);
			copy->checkpoint = xstrdup_or_null(checkpoint);
			copy->in_home = item->in_home;
		}
	}
}

static void find_in(struct store *store, const struct box *box, const struct state *state, unsigned parts,
		    struct strv *superseded, struct loss *loss)
{
	cleanup_loss struct loss found = { 0 };

	state_each_root (root, state) {
		cleanup_search struct search search = {
			.store = store, .box = box, .root = root, .superseded = superseded, .loss = &found
		};
		size_t first = found.count;
		struct error err = { 0 };

		if (search_root(&search, state, parts, &err) < 0)
			loss_add(&found, LOSS_UNCHECKED, err.message, 1)->in_home = parts & PART_HOME;
		for (size_t i = first; i < found.count; i++)
			if (!found.items[i].repository)
				found.items[i].repository = search_root_name(&search);
	}
	take_items(loss, &found, parts, state->label);
}

/*
 * To reset, restore or revert is to part with that work, though not with a home that its checkpoint keeps,
 * nor with its system, which only a revert leaves in place. Nobody chose to part with what a sync left
 * behind, or with what they saved themselves. What a turn's checkpoint has is in the next state, unless the
 * box itself has put it aside.
 */
static unsigned parts_of_checkpoint(const char *label)
{
	if (checkpoint_is_of_turn(label))
		return 0;
	if (str_starts(label, "reset-") || str_starts(label, "restore-"))
		return BESIDE_PROJECT;
	if (str_starts(label, "revert-") &&
	    str_to_number(label + strlen("revert-"), 1, INT32_MAX, &(long long){ 0 }))
		return PART_HOME;
	return str_starts(label, "sync-") ? OF_SYNC_CHECKPOINT : parts_of[LOST_BY_DESTROY];
}

struct checkpoints {
	struct state *items; /* oldest first */
	struct strv *superseded; /* for each */
	size_t count;
};

static void checkpoints_free(struct checkpoints *all)
{
	array_each (state, all->items, all->count)
		state_free(state);
	array_each (paths, all->superseded, all->superseded ? all->count : 0)
		strv_free(paths);
	free(all->items);
	free(all->superseded);
}

/* `on_branch` has the paths whose present versions are on a branch of the project. */
static int add_checkpoints(struct store *store, const struct box *box, const struct strv *on_branch,
			   struct loss *loss, struct error *err)
{
	cleanup_strv struct strv labels = { 0 };
	CLEANUP(checkpoints_free) struct checkpoints all = { 0 };

	if (store_checkpoint_labels(store, box, &labels, err) < 0)
		return -1;
	strv_each (label, &labels)
		if (store_load_state(store, box, *label, array_push(all.items, all.count), err) < 0)
			return -1;
	size_t first = 0;

	while (first < all.count && !(parts_of_checkpoint(all.items[first].label) & PART_CHANGES))
		first++;
	all.superseded = xcalloc(all.count + 1, sizeof(*all.superseded));
	if (first < all.count && superseded_find(store, box, all.items + first, all.count - first,
						 all.superseded + first, err) < 0)
		return -1;
	for (size_t i = 0; i < all.count; i++) {
		unsigned parts = parts_of_checkpoint(all.items[i].label);

		strv_extend(&all.superseded[i], on_branch);
		strv_sort(&all.superseded[i]);
		if (parts)
			find_in(store, box, &all.items[i], parts, &all.superseded[i], loss);
		strv_free(&all.superseded[i]);
	}
	return 0;
}

static void add_messages(const struct box *box, struct loss *loss)
{
	cleanup_turns_view struct turns_view view = { 0 };

	turns_view(box, &view);
	if (view.queued)
		loss_add(loss, LOSS_MESSAGES, NULL, view.queued);
}

void loss_find(struct store *store, const struct box *box, const struct state *state, enum loss_event event,
	       struct loss *loss)
{
	bool of_sync = event == LOST_BY_PRUNING && str_starts(state->label, "sync-");
	cleanup_strv struct strv on_branch = { 0 };
	struct error err = { 0 };

	find_in(store, box, state, of_sync ? OF_SYNC_CHECKPOINT : parts_of[event], &on_branch, loss);
	if (event == LOST_BY_DESTROY && add_checkpoints(store, box, &on_branch, loss, &err) < 0)
		loss_add(loss, LOSS_UNCHECKED, err.message, 1);
	if (event == LOST_BY_DESTROY && turns_exist(box))
		add_messages(box, loss);
	if (event == LOST_BY_DESTROY)
		loss_add_volumes(box, loss);
}

/* The current branch and the files are the attempt, which a reset was asked to throw away. */
static bool is_of_attempt(enum loss_kind kind)
{
	return kind == LOSS_COMMITS || kind == LOSS_IGNORED || kind == LOSS_CACHE;
}

int loss_plan_pruning(struct handover *handover, const struct draft *draft, struct loss *spared,
		      struct loss *dropped, struct error *err)
{
	cleanup_strv struct strv old = { 0 };

	if (handover_old_labels(handover, draft, &old, err) < 0)
		return -1;
	strv_each (label, &old) {
		cleanup_state struct state state = { 0 };
		cleanup_loss struct loss loss = { 0 };
		bool may_go = true;

		if (store_load_state(draft->store, draft->box, *label, &state, err) < 0)
			return -1;
		loss_find(draft->store, draft->box, &state, LOST_BY_PRUNING, &loss);
		array_each (item, loss.items, loss.count)
			may_go &= is_of_attempt(item->kind);
		if (may_go)
			strv_add(&handover->drops, *label);
		take_items(may_go ? dropped : spared, &loss, may_go ? parts_of[LOST_BY_PRUNING] : 0, *label);
	}
	return 0;
}
