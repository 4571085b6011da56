/* How the watcher lets others know: by the record, and by the user's hook. */
#include <sys/wait.h>
#include <unistd.h>

#include "box/workspace.h"
#include "watcher.h"

#define MOST_HOOKS 8

void watcher_note_arrival(struct watcher *watcher, struct turn_record *record)
{
	if (!record->sending)
		return;
	watcher->arrived.number = record->queue[0].number;
	record_set(&watcher->arrived.text, record->queue[0].text);
	queue_arrived(record);
}

/* What looks like a command, and needs no turn, may have been a message that starts with a path. */
void watcher_keep_message(const struct watcher *watcher, struct turns *turns)
{
	cleanup_free char *path = turns_unsure_path(turns, watcher->arrived.number);
	struct error err = { 0 };

	if (!watcher->arrived.text)
		return;
	if (turns_keep_unsure(turns, &watcher->arrived, &err) < 0) {
		notice_error(&err);
		return;
	}
	workspace_log(watcher->box, watcher->is_command ? "tell" : "warning",
		      "a message began no turn that the agent reported; its text is in %s", path);
	if (!watcher->is_command)
		turns->record.unsure = watcher->arrived.number;
}

int watcher_open_record(struct watcher *watcher, struct turns *turns, struct error *err)
{
	if (turns_open(watcher->box, turns, err) < 0)
		return -1;
	if (turns->record.sending && turns->record.queue[0].number == watcher->arrived.number)
		queue_arrived(&turns->record);
	return 0;
}

void watcher_update(struct watcher *watcher, watcher_change *change, const void *context)
{
	cleanup_turns struct turns turns = TURNS_INIT;
	struct error err = { 0 };

	if (watcher_open_record(watcher, &turns, &err) < 0 ||
	    (turns.record.running && change(watcher, &turns, context) && turns_save(&turns, &err) < 0))
		notice_error(&err);
}

void watcher_note_thread(const struct watcher *watcher, struct turn_record *record)
{
	struct thread *thread = record_thread(record, record->agent, true);

	if (watcher->conversation)
		record_set(&thread->conversation, watcher->conversation);
	record_set(&thread->dir, watcher->dir);
	thread->continues = true;
}

__attribute__((noreturn)) static void run_hook(const struct box *box, enum activity activity,
					       const char *text)
{
	const struct hook_subject subject = { box->name, box->id, box->project };
	struct buf words = { 0 };
	struct error err = { 0 };

	close_range(3, ~0U, 0);
	buf_puts(&words, text ? text : "");
	if (text && !str_ends(text, "\n"))
		buf_puts(&words, "\n");
	if (hook_run_on_wait(&subject, activity_name(activity), &words, &err) < 0)
		notice_error(&err);
	_exit(0);
}

void watcher_hook(struct watcher *watcher, enum activity activity, const char *text)
{
	if (!hook_exists("on-wait"))
		return;
	while (watcher->hooks && waitpid(-1, NULL, WNOHANG) > 0)
		watcher->hooks--;
	if (watcher->hooks >= MOST_HOOKS) {
		notice_warn("the on-wait hook was left out, as %d are still running", MOST_HOOKS);
		return;
	}
	store_disconnect(watcher->session->store);
	pid_t pid = fork();

	if (pid == 0)
		run_hook(watcher->box, activity, text);
	if (pid < 0)
		notice_warn("cannot start a process for the on-wait hook");
	watcher->hooks += pid > 0;
}
