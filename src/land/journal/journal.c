/*
 * The order is: journal, new indexes (under git's locks), files, branches, indexes in place, journal settled.
 * Each step is taken in all projects before the next. The last branch is the commit point. An apply that
 * makes no commit counts once the journal is settled.
 */
#include <signal.h>

#include "box/fs.h"
#include "transact.h"

int journal_name_place(const struct landing *landing, struct error *err)
{
	cleanup_free char *place = fs_abbreviate(landing->project);

	return error_wrap(err, "in %s", place);
}

static int install_index(const struct move *move, struct error *err)
{
	return index_install(move->landing, err);
}

static int settle(struct store *store, const struct landings *landings, struct error *err)
{
	array_each (landing, landings->items, landings->count)
		if (ledger_settle(store, landing, landing->phase == LANDING_APPLYING, err) < 0)
			return -1;
	return 0;
}

static int go_through(struct store *store, const struct landings *landings, int lock, struct error *err)
{
	static int (*const steps[])(const struct move *, struct error *) = { index_prepare, files_move,
									     ref_move, install_index };

	array_each (step, steps, COUNT(steps)) {
		array_each (landing, landings->items, landings->count) {
			const struct move move = { store, landing, landing->phase == LANDING_APPLYING, lock,
						   NULL };

			if ((*step)(&move, err) < 0)
				return landings->count > 1 ? journal_name_place(landing, err) : -1;
		}
	}
	return store_begin(store, err) < 0 ? -1 : store_end(store, settle(store, landings, err), err);
}

int journal_transact(struct store *store, const struct landings *landings, int lock, struct error *err)
{
	struct error second = { 0 };
	sigset_t before;

	proc_defer_interrupts(&before);
	int result = go_through(store, landings, lock, err) == 0
			     ? 1
			     : journal_resolve(store, landings, lock, &second);

	sigprocmask(SIG_SETMASK, &before, NULL);
	if (result < 0)
		return error_hint(
			err,
			"It is half done (%s). Nothing is lost: the next box command finishes it or takes it back.",
			second.message);
	if (result == 0 && !err->hint[0])
		return error_hint(err, "Nothing was changed.");
	return result == 0 ? -1 : 0;
}
