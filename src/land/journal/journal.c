/*
 * The order is: journal, new indexes (under git's locks) and staged files, files in place, branches, indexes
 * in place, journal settled. Each step is taken in all projects before the next. The last branch is the
 * commit point. An apply that makes no commit counts once the journal is settled.
 */
#include <signal.h>

#include "box/alongside.h"
#include "box/fs.h"
#include "transact.h"

int journal_name_place(const struct landing *landing, struct error *err)
{
	cleanup_free char *place = fs_abbreviate(landing->project);

	return error_wrap(err, "in %s", place);
}

/* One project's part. */
struct passage {
	struct move move;
	struct mover *files;
};

static int prepare_index(void *move, struct error *err)
{
	return index_prepare(move, err);
}

static int prepare(struct passage *passage, struct error *err)
{
	struct alongside index;

	if (!passage->move.landed && staged_restore(&passage->move, err) < 0)
		return -1;
	alongside_start(&index, prepare_index, &passage->move);
	return alongside_end(&index, files_stage(&passage->move, &passage->files, err), err);
}

static int install_files(struct passage *passage, struct error *err)
{
	return files_install(passage->files, err);
}

static int move_branch(struct passage *passage, struct error *err)
{
	return ref_move(&passage->move, err);
}

static int install_index(struct passage *passage, struct error *err)
{
	return index_install(passage->move.landing, err);
}

static int take_steps(struct passage *passages, size_t count, struct error *err)
{
	static int (*const steps[])(struct passage *, struct error *) = { prepare, install_files, move_branch,
									  install_index };

	array_each (step, steps, COUNT(steps))
		array_each (passage, passages, count)
			if ((*step)(passage, err) < 0)
				return count > 1 ? journal_name_place(passage->move.landing, err) : -1;
	return 0;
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
	cleanup_free struct passage *passages = NULL;
	size_t count = 0;

	array_each (landing, landings->items, landings->count)
		array_push(passages, count)->move =
			(struct move){ store, landing, landing->phase == LANDING_APPLYING, lock, NULL };
	int result = take_steps(passages, count, err);

	array_each (passage, passages, count)
		mover_close(&passage->files);
	if (result < 0)
		return -1;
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
