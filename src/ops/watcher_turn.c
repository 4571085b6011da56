/* The turns within a run: what the agent's events mean, and when a message may be typed. */
#include "box/proc.h"
#include "box/workspace.h"
#include "watcher.h"

/* An interface takes a moment to come back from the hook that has reported. */
#define SETTLE_MS 300
/* The user's own arguments may hold a prompt, whose turn starts just after the interface is up. */
#define FIRST_SETTLE_MS 2000
/* From when an interface that does not say that it is up has taken its terminal. */
#define GUESS_READY_MS 5000
#define LOOK_EVERY_MS 250
/* How long after Enter a turn has to start. */
#define START_WITHIN_MS 30000
#define COMMAND_START_WITHIN_MS 3000

static bool has_interface(const struct watcher *watcher)
{
	return watcher->kind == RUN_INTERFACE ||
	       (watcher->kind == RUN_OWN_ARGUMENTS && typing_is_raw(&watcher->typing));
}

static bool note_work(struct watcher *watcher, struct turns *turns, const void *prompt)
{
	struct turn_record *record = &turns->record;

	if (watcher->typing.phase == TYPING_ENTERED) {
		watcher_note_arrival(watcher, record);
		watcher->typing.phase = TYPING_IDLE;
	}
	if (watcher->conversation)
		watcher_note_thread(watcher, record);
	record_note_prompt(record, prompt);
	record_set(&record->question, NULL);
	record->activity = ACTIVITY_WORKING;
	record->in_turn = true;
	return true;
}

static void begin_turn(struct watcher *watcher, const char *prompt)
{
	watcher->in_turn = true;
	watcher->asks = watcher->waits = false;
	watcher_update(watcher, note_work, prompt);
}

static bool note_question(struct watcher *watcher, struct turns *turns, const void *question)
{
	(void)watcher;
	record_set(&turns->record.question, question ? question : "");
	turns->record.activity = ACTIVITY_WAITING;
	return true;
}

static bool note_answer(struct watcher *watcher, struct turns *turns, const void *unused)
{
	(void)unused;
	if (watcher->conversation)
		watcher_note_thread(watcher, &turns->record);
	if (watcher->answer)
		record_set(&turns->record.answer, watcher->answer);
	return true;
}

static bool note_end(struct watcher *watcher, struct turns *turns, const void *unused)
{
	struct turn_record *record = &turns->record;

	note_answer(watcher, turns, unused);
	watcher_note_thread(watcher, record);
	reply_leave(turns, &(struct reply){ .answer = watcher->answer });
	record_set(&record->question, NULL);
	record->activity = record->sending ? ACTIVITY_WORKING : ACTIVITY_WAITING;
	record->in_turn = false;
	record->count = watcher->count;
	return true;
}

/* The agent stands still in its hook only for the checkpoint. */
static void end_turn(struct watcher *watcher, int *caller)
{
	agent_run_save(watcher->session, watcher->box, TURN_ENDS, ++watcher->count);
	fd_close(caller);
	watcher->in_turn = watcher->turn_is_reported = watcher->asks = false;
	watcher->waits = watcher->rung = true;
	watcher->ready_at = proc_now_ms() + SETTLE_MS;
	watcher_update(watcher, note_end, NULL);
	workspace_log(watcher->box, "turn", "%lld has ended", (long long)watcher->count);
	watcher_hook(watcher, ACTIVITY_WAITING, watcher->answer);
	mem_free_pointer(&watcher->answer);
}

static bool note_waiting(struct watcher *watcher, struct turns *turns, const void *unused)
{
	(void)watcher, (void)unused;
	record_set(&turns->record.question, NULL);
	turns->record.activity = turns->record.sending ? ACTIVITY_WORKING : ACTIVITY_WAITING;
	return true;
}

/* These return whether the event has made work. */
static bool on_ready(struct watcher *watcher, struct turn_event *event)
{
	bool asked = watcher->asks;

	/* The user has interrupted the turn, of which agents say nothing else. */
	if (watcher->turn_is_reported && has_interface(watcher)) {
		end_turn(watcher, &event->caller);
		return true;
	}
	if (!watcher->ready_at || watcher->ready_at > proc_now_ms())
		watcher->ready_at =
			proc_now_ms() + (watcher->kind == RUN_OWN_ARGUMENTS ? FIRST_SETTLE_MS : SETTLE_MS);
	watcher->asks = false;
	if (asked && watcher->in_turn)
		begin_turn(watcher, NULL);
	else if (asked)
		watcher_update(watcher, note_waiting, NULL);
	return asked;
}

static bool on_start(struct watcher *watcher, const struct turn_event *event, bool is_new_conversation)
{
	if (watcher->turn_is_reported && !watcher->asks && !is_new_conversation)
		return false;
	if (!watcher->in_turn)
		agent_run_save(watcher->session, watcher->box, TURN_STARTS, watcher->count + 1);
	watcher->turn_is_reported = watcher->reports_start = true;
	begin_turn(watcher, event->text);
	return true;
}

static bool on_ask(struct watcher *watcher, struct turn_event *event)
{
	if (!has_interface(watcher) || watcher->asks)
		return false;
	watcher->asks = true;
	watcher_update(watcher, note_question, event->text);
	fd_close(&event->caller);
	watcher_hook(watcher, ACTIVITY_WAITING, event->text);
	return true;
}

/* Without an interface a run is one turn, whatever it reports, and that ends when the agent has gone. */
static bool on_end(struct watcher *watcher, struct turn_event *event)
{
	if (event->text)
		record_set(&watcher->answer, event->text);
	if (watcher->typing.phase == TYPING_ENTERED || (!watcher->in_turn && !has_interface(watcher)))
		begin_turn(watcher, NULL);
	if (has_interface(watcher))
		end_turn(watcher, &event->caller);
	else
		watcher_update(watcher, note_answer, NULL);
	return true;
}

static bool handle(struct watcher *watcher, struct turn_event *event)
{
	/* Agents name a conversation before they have saved it, and cannot resume one that is empty. */
	bool is_new = event->kind != EVENT_READY && event->conversation &&
		      !str_equal(event->conversation, watcher->conversation);

	if (is_new)
		record_set(&watcher->conversation, event->conversation);
	switch (event->kind) {
	case EVENT_READY:
		return on_ready(watcher, event);
	case EVENT_START:
		return on_start(watcher, event, is_new);
	case EVENT_ASK:
		return on_ask(watcher, event);
	default:
		return on_end(watcher, event);
	}
}

void watcher_on_event(struct watcher *watcher, struct turn_event *event)
{
	if (handle(watcher, event))
		inbox_charge(&watcher->inbox);
}

/* The record says that it is on its way before a byte of it is. */
static bool take_message(struct watcher *watcher, struct turns *turns, const void *unused)
{
	struct turn_record *record = &turns->record;
	struct error err = { 0 };

	(void)unused;
	if (!record->queued || record->held)
		return false;
	record->sending = true;
	record->activity = ACTIVITY_WORKING;
	if (turns_save(turns, &err) < 0) {
		notice_error(&err);
		return false;
	}
	watcher->waits = false;
	watcher->is_command = *record->queue[0].text == '/';
	typing_begin(&watcher->typing, record->queue[0].text);
	return false;
}

static bool note_ignored(struct watcher *watcher, struct turns *turns, const void *unused)
{
	watcher_note_arrival(watcher, &turns->record);
	watcher_keep_message(watcher, turns);
	reply_leave(turns, &(struct reply){ .ignored = true });
	return note_waiting(watcher, turns, unused);
}

static void follow_message(struct watcher *watcher)
{
	struct typing *typing = &watcher->typing;
	int64_t allowed = watcher->is_command ? COMMAND_START_WITHIN_MS : START_WITHIN_MS;

	typing_go_on(typing, !watcher->asks && !watcher->in_turn);
	if (typing->phase != TYPING_ENTERED)
		return;
	if (!watcher->reports_start && !watcher->is_command) {
		begin_turn(watcher, NULL);
	} else if (!watcher->asks && proc_now_ms() - typing->since > allowed) {
		typing->phase = TYPING_IDLE;
		watcher->waits = watcher->rung = true;
		watcher_update(watcher, note_ignored, NULL);
	}
}

int64_t watcher_serve_interface(struct watcher *watcher)
{
	if (watcher->guess_by && !watcher->ready_at && !watcher->in_turn) {
		if (!typing_is_raw(&watcher->typing) && proc_now_ms() < watcher->guess_by)
			return proc_now_ms() + LOOK_EVERY_MS;
		watcher->ready_at = proc_now_ms() + GUESS_READY_MS;
	}
	if (watcher->typing.phase != TYPING_IDLE)
		follow_message(watcher);
	if (watcher->typing.phase != TYPING_IDLE || watcher->in_turn || watcher->asks || !watcher->ready_at)
		return 0;
	if (watcher->ready_at > proc_now_ms())
		return watcher->ready_at;
	if (!has_interface(watcher))
		return watcher->typing.master < 0 ? 0 : proc_now_ms() + LOOK_EVERY_MS;
	if (!watcher->waits)
		watcher_update(watcher, note_waiting, NULL);
	watcher->waits = true;
	if (watcher->rung && watcher->typing.master >= 0)
		watcher_update(watcher, take_message, NULL);
	watcher->rung = false;
	if (watcher->typing.phase != TYPING_IDLE && !watcher->reports_start)
		agent_run_save(watcher->session, watcher->box, TURN_STARTS, watcher->count + 1);
	return 0;
}
