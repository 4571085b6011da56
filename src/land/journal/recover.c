/* Ends an apply or an undo that has failed or was cut off. It may itself be cut off, and run again. */
#include "box/fs.h"
#include "box/notice.h"
#include "transact.h"

/* Where one landing stands. */
struct standing {
	const struct landing *landing;
	bool gone; /* its project is */
	bool through; /* it has, or is to get, what the apply or undo was for */
	bool pinned; /* the user has moved its branch since, so it cannot turn */
};

static bool has_branch(const struct standing *standing)
{
	return !standing->gone && standing->landing->ref;
}

static bool is_landed(const struct standing *standing)
{
	return standing->through == (standing->landing->phase == LANDING_APPLYING);
}

static int look(const struct landing *landing, struct standing *standing, struct error *err)
{
	cleanup_free char *now = NULL;

	standing->landing = landing;
	standing->gone = !fs_is_dir(landing->project) || (landing->git_dir && !fs_is_dir(landing->git_dir));
	if (standing->gone)
		return 0;
	files_clean_up(landing);
	index_clean_up(landing);
	if (!landing->ref)
		return 0;
	int landed = ref_has_landing(landing, err);

	if (landed < 0 || git_resolve(landing->project, landing->ref, &now, err) < 0)
		return -1;
	standing->through = landed == (landing->phase == LANDING_APPLYING);
	standing->pinned = !str_equal(now, landed ? landing->new_head : landing->old_head);
	return 0;
}

/* Past the commit point, or the user has built on a branch that had moved. */
static bool goes_through(const struct standing *all, size_t count)
{
	size_t branches = 0, through = 0;

	array_each (standing, all, count) {
		if (standing->through && standing->pinned)
			return true;
		branches += has_branch(standing);
		through += standing->through;
	}
	return branches && through == branches;
}

static void warn_of_left(struct strv *left)
{
	strv_sort(left);
	strv_each (path, left)
		notice_warn("left %s as it is: it has been changed since", *path);
}

static int prepare_index(const struct move *move, struct error *err)
{
	return staged_restore(move, err) < 0 ? -1 : index_prepare(move, err);
}

/* Files go back only once all branches have, so that a branch that has moved always has its files. */
static int turn(struct store *store, struct standing *standing, int lock, struct error *err)
{
	cleanup_strv struct strv left = { 0 };

	if (standing->pinned) {
		notice_warn("%s is out of step with the other repositories: you have moved %s there since",
			    standing->landing->project, ref_display_name(standing->landing->ref));
		return 0;
	}
	standing->through = !standing->through;
	if (!standing->landing->ref)
		return 0;
	const struct move move = { store, standing->landing, is_landed(standing), lock, &left };
	bool failed = prepare_index(&move, err) < 0 || (standing->through && files_move(&move, err) < 0) ||
		      index_install(move.landing, err) < 0 || ref_move(&move, err) < 0;

	index_clean_up(move.landing);
	warn_of_left(&left);
	return failed ? -1 : 0;
}

static int finish(struct store *store, const struct standing *standing, int lock, struct error *err)
{
	cleanup_strv struct strv left = { 0 };
	const struct landing *landing = standing->landing;
	const struct move move = { store, landing, is_landed(standing), lock, &left };
	/* Past the commit point the files are done, and what differs now is the user's doing. */
	bool failed = ref_sync(landing, err) < 0 ||
		      (standing->through ? prepare_index : files_move)(&move, err) < 0 ||
		      index_install(landing, err) < 0;

	files_clean_up(landing);
	index_clean_up(landing);
	warn_of_left(&left);
	return failed ? -1 : 0;
}

static int settle(struct store *store, const struct standing *all, size_t count, struct error *err)
{
	array_each (standing, all, count)
		if (ledger_settle(store, standing->landing, is_landed(standing), err) < 0)
			return -1;
	return 0;
}

int journal_resolve(struct store *store, const struct landings *landings, int lock, struct error *err)
{
	size_t count = landings->count;
	cleanup_free struct standing *all = xcalloc(count, sizeof(*all));

	for (size_t i = 0; i < count; i++)
		if (look(&landings->items[i], &all[i], err) < 0)
			return -1;
	bool through = goes_through(all, count);

	array_each (standing, all, count)
		if (!standing->gone && standing->through != through && turn(store, standing, lock, err) < 0)
			return -1;
	array_each (standing, all, count)
		if (!standing->gone && finish(store, standing, lock, err) < 0)
			return -1;
	if (store_begin(store, err) < 0 || store_end(store, settle(store, all, count, err), err) < 0)
		return -1;
	return through;
}

static int recover(struct store *store, const struct landings *landings, int lock, struct error *err)
{
	const char *what = landings->items->phase == LANDING_APPLYING ? "apply" : "undo";
	cleanup_strv struct strv projects = { 0 };

	array_each (landing, landings->items, landings->count) {
		strv_add(&projects, landing->project);
		ref_clean_up(landing);
	}
	cleanup_free char *places = strv_join(&projects, " and ");
	int result = journal_resolve(store, landings, lock, err);

	if (result < 0) {
		error_wrap(err, "cannot finish the %s that was cut off in %s", what, places);
		return error_hint(err,
				  "Nothing is lost. Put that right, and the next box command tries again.");
	}
	notice_warn("an %s in %s was cut off, and has now been %s", what, places,
		    result ? "completed" : "rolled back");
	return 0;
}

/* `missing` gets the projects that an unfinished apply also needs, and that are not among the `locked`. */
static int recover_locked(struct store *store, const struct strv *locked, int lock, struct strv *missing,
			  struct error *err)
{
	strv_each (project, locked) {
		cleanup_landings struct landings landings = { 0 };

		if (ledger_unfinished_apply(store, *project, &landings, err) < 0)
			return -1;
		array_each (landing, landings.items, landings.count)
			if (!strv_has(locked, landing->project))
				strv_add(missing, landing->project);
		if (landings.count && !missing->count && recover(store, &landings, lock, err) < 0)
			return -1;
	}
	return 0;
}

int journal_lock_projects(struct store *store, const struct strv *projects, struct error *err)
{
	cleanup_strv struct strv wanted = { 0 };

	strv_extend(&wanted, projects);
	/* To keep the locks in order, one more means letting go of all. */
	for (;;) {
		cleanup_close int lock = store_lock_all(store, &wanted, err);
		cleanup_strv struct strv missing = { 0 };

		if (lock < 0 || recover_locked(store, &wanted, lock, &missing, err) < 0)
			return -1;
		if (!missing.count)
			return fd_take(&lock);
		strv_extend(&wanted, &missing);
	}
}

int journal_lock_project(struct store *store, const char *project, struct error *err)
{
	cleanup_strv struct strv projects = { 0 };

	strv_add(&projects, project);
	return journal_lock_projects(store, &projects, err);
}

int journal_lock_roots(struct store *store, const struct state *state, struct error *err)
{
	cleanup_strv struct strv projects = { 0 };

	state_each_root (root, state)
		strv_add(&projects, root_path(root));
	array_each (root, state->submodules, state->submodule_count)
		strv_add(&projects, root_path(*root));
	return journal_lock_projects(store, &projects, err);
}

int journal_recover(struct store *store, struct error *err)
{
	cleanup_strv struct strv projects = { 0 };

	if (ledger_unfinished_projects(store, &projects, err) < 0)
		return -1;
	strv_each (project, &projects) {
		struct error trouble = { 0 };
		cleanup_close int lock = journal_lock_project(store, *project, &trouble);

		if (lock < 0)
			notice_error(&trouble);
	}
	return 0;
}
