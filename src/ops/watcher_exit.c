/* The end of an agent's run, and the start of the next. */
#include <signal.h>

#include "box/workspace.h"
#include "shared.h"
#include "watcher.h"

struct ending {
	int status;
	bool by_force;
};

static bool note_closing(struct watcher *watcher, struct turns *turns, const void *unused)
{
	(void)watcher, (void)unused;
	turns->record.closing = true;
	return true;
}

/* An operation that stopped the agent may have given the box other files, which are not the turn's doing. */
static bool has_same_files(const struct watcher *watcher)
{
	cleanup_box struct box *box = NULL;

	return session_lock_box(watcher->session, watcher->box->name, LOCK_SHARED, &box,
				&(struct error){ 0 }) == 0 &&
	       str_equal(box->state.id, watcher->box->state.id);
}

/* An interface that is stopped while it waits has done all that it was asked. */
static bool has_failed(const struct watcher *watcher, const struct ending *ending)
{
	if (watcher->waits && !watcher->in_turn)
		return ending->status && !ending->by_force;
	return ending->status || ending->by_force;
}

static void note_exit(struct watcher *watcher, struct turns *turns, const struct ending *ending)
{
	struct turn_record *record = &turns->record;
	bool failed = has_failed(watcher, ending);
	int status = !failed ? 0 : ending->status ? ending->status : 128 + SIGTERM;

	/* Any other message that was on its way has begun no turn, and stays first in the queue. */
	if (watcher->typing.phase == TYPING_ENTERED && watcher->is_command)
		queue_arrived(record);
	/* It was stopped as it started, or could not log in: the message is in no conversation. */
	if (watcher->kind == RUN_ONE_TURN && failed && !watcher->turn_is_reported && !watcher->answer)
		watcher_keep_message(watcher, turns);
	if (watcher->in_turn && !failed)
		watcher_note_thread(watcher, record);
	reply_leave(turns, &(struct reply){ .answer = watcher->answer, .status = status });
	record->count = watcher->count;
	/* Whoever has ended the agent by a signal does not want another to start. */
	record->held |= !watcher->started || ending->by_force || ending->status > 128;
	record_end_run(record, failed, status);
}

/* The claim is kept for the next turn, or given up under the same lock that shows the queue to be empty. */
static void record_exit(struct watcher *watcher, const struct ending *ending)
{
	cleanup_turns struct turns turns = TURNS_INIT;
	struct turn_record *record = &turns.record;
	struct error err = { 0 };
	bool recorded = watcher_open_record(watcher, &turns, &err) == 0;

	if (recorded && record->running) {
		note_exit(watcher, &turns, ending);
		recorded = turns_save(&turns, &err) == 0;
	}
	if (!recorded)
		notice_error(&err);
	if (!recorded || record->held || !record->queued)
		turns_release(&watcher->claim);
}

static void start_next(struct watcher *watcher)
{
	struct error err = { 0 };

	if (agent_run_start(watcher->session, watcher->box, NULL, &watcher->claim, &err) >= 0)
		return;
	error_wrap(&err, "a queued message has to wait");
	notice_error(&err);
	watcher_hook(watcher, ACTIVITY_FAILED, NULL);
}

void watcher_on_exit(struct watcher *watcher, int status, bool by_force)
{
	const struct ending ending = { status, by_force };
	bool was_busy = watcher->started && (watcher->in_turn || !watcher->waits);

	typing_free(&watcher->typing);
	inbox_free(&watcher->inbox);
	if (watcher->started && watcher->in_turn) {
		watcher->count++;
		watcher_update(watcher, note_closing, NULL);
		if (has_same_files(watcher))
			agent_run_save(watcher->session, watcher->box, TURN_ENDS, watcher->count);
		workspace_log(watcher->box, "turn", "%lld has ended", (long long)watcher->count);
	}
	record_exit(watcher, &ending);
	fd_close(&watcher->starter);
	if (was_busy && (!by_force || status == STATUS_TIMEOUT || status == 128 + SIGKILL))
		watcher_hook(watcher, has_failed(watcher, &ending) ? ACTIVITY_FAILED : ACTIVITY_DONE,
			     watcher->answer);
	if (watcher->claim >= 0)
		start_next(watcher);
}
