/* Takes back a box's last apply, if that loses nothing in any of its projects. */
#include "box/escape.h"
#include "transact.h"

static int check_branch(const struct landing *landing, struct error *err)
{
	cleanup_repo struct repo repo = { 0 };
	cleanup_free char *now = NULL;
	const char *name = ref_display_name(landing->ref);
	bool new_branch = landing->ref && !landing->step_count;

	if (!landing->git_dir)
		return 0;
	if (repo_open(landing->project, &repo, err) <= 0)
		return error_set(err, "%s is no longer a git work tree", landing->project);
	if (!new_branch && checkout_check_quiet(&repo, err) < 0)
		return -1;
	if (!landing->ref)
		return 0;
	if (str_equal(repo.branch ? repo.branch : "HEAD", landing->ref) == new_branch) {
		error_set(err,
			  new_branch ? "the project is on %s, which the apply made"
				     : "the project is no longer on %s",
			  name);
		return error_hint(err, "Nothing was changed. Switch %s it first.",
				  new_branch ? "away from" : "back to");
	}
	if ((new_branch && checkout_check_not_on(landing->project, landing->ref, err) < 0) ||
	    git_resolve(landing->project, landing->ref, &now, err) < 0)
		return -1;
	if (str_equal(now, landing->new_head))
		return 0;
	error_set(err, "%s has moved since the apply", name);
	return error_hint(err, "Nothing was changed. 'git revert' takes commits back from under later ones.");
}

/* Whether the user has removed the landing's commits by hand, with git reset or by deleting its branch. */
static bool is_taken_back(const struct landing *landing)
{
	cleanup_free char *now = NULL;
	struct error ignored;

	if (!landing->ref || git_resolve(landing->project, landing->ref, &now, &ignored) < 0)
		return false;
	if (!now || !landing->old_head)
		return !now && !landing->step_count;
	return !str_equal(landing->ref, "HEAD") &&
	       git_is_ancestor(landing->project, now, landing->old_head, &ignored) > 0;
}

static int check_files(struct store *store, const struct landing *landing, struct error *err)
{
	cleanup_strv struct strv changed = { 0 };
	const struct move back = { store, landing, false, -1, &changed };

	if (files_check(&back, err) < 0)
		return -1;
	if (!changed.count)
		return staged_check(&back, err);
	cleanup_free char *names = escape_list(&changed);

	error_set(err, "that would lose later changes to %s", names);
	return error_hint(err, "Nothing was changed. Set them aside with 'git stash', and try again.");
}

/* Moves each landing of `last` to the side of `undone` that it belongs on. */
static void sort_out(struct landings *last, struct undone *undone)
{
	array_each (landing, last->items, last->count) {
		struct landings *side = is_taken_back(landing) ? &undone->by_hand : &undone->moved;

		*array_push(side->items, side->count) = *landing;
		*landing = (struct landing){ 0 };
	}
}

static int record_start(struct store *store, const struct undone *undone, struct error *err)
{
	array_each (landing, undone->by_hand.items, undone->by_hand.count) {
		landing->phase = LANDING_UNDOING;
		if (ledger_settle(store, landing, false, err) < 0)
			return -1;
	}
	array_each (landing, undone->moved.items, undone->moved.count)
		if (ledger_start_undo(store, landing, err) < 0)
			return -1;
	return 0;
}

int journal_undo(struct store *store, const struct box *box, struct undone *undone, struct error *err)
{
	cleanup_close int lock = journal_lock_roots(store, &box->state, err);
	cleanup_landings struct landings last = { 0 };

	if (lock < 0 || ledger_last_apply(store, &box->state, &last, err) < 0)
		return -1;
	if (!last.count) {
		error_set(err, "nothing has landed since the box was made, reset, restored or synced");
		return error_hint(err, "To take back an earlier commit, use 'git revert' in the project.");
	}
	sort_out(&last, undone);
	array_each (landing, undone->moved.items, undone->moved.count)
		if (check_branch(landing, err) < 0 || check_files(store, landing, err) < 0)
			return str_equal(landing->project, box->project) ? -1
									 : journal_name_place(landing, err);
	if (store_begin(store, err) < 0 || store_end(store, record_start(store, undone, err), err) < 0)
		return -1;
	return undone->moved.count ? journal_transact(store, &undone->moved, lock, err) : 0;
}

void undone_free(struct undone *undone)
{
	landings_free(&undone->moved);
	landings_free(&undone->by_hand);
}
