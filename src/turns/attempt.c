/* A conversation belongs to an attempt, and is put aside and brought back with it. */
#include "box/fs.h"
#include "box/notice.h"
#include "format.h"

#define KEPT_FILE "conversation"

/* The model is a choice of the user's, like the box's options, and stays. */
static void take_conversations(struct turn_record *record, struct turn_record *kept)
{
	array_each (thread, record->threads, record->thread_count) {
		record_set(&thread->conversation, NULL);
		record_set(&thread->dir, NULL);
		thread->continues = false;
	}
	array_each (old, kept->threads, kept->thread_count) {
		struct thread *thread = record_thread(record, old->agent, true);

		thread->conversation = mem_take(&old->conversation);
		thread->dir = mem_take(&old->dir);
		thread->continues = old->continues;
	}
	record_set(&record->task, kept->task);
	record_set(&record->answer, kept->answer);
	record->task_is_borrowed = kept->task_is_borrowed;
	record->activity = kept->activity;
	record->status = kept->status;
}

static void take_queue(struct turn_record *record, const struct turn_record *kept)
{
	if (record->queued)
		notice_info("%zu queued message%s stayed with the attempt that was put aside.",
			    record->queued, str_plural(record->queued));
	while (record->queued)
		queue_remove(record, record->queue[0].number);
	array_each (message, kept->queue, kept->queued)
		queue_add(record, message->text, false, &(struct error){ 0 });
}

static int change(const struct box *box, const char *left, const char *back, struct error *err)
{
	cleanup_turns struct turns turns = TURNS_INIT;
	CLEANUP(record_free) struct turn_record kept = { 0 };
	cleanup_free char *left_file = path_join(left, KEPT_FILE),
			  *back_file = back ? path_join(back, KEPT_FILE) : NULL;
	struct turn_record *record = &turns.record;

	if (turns_open(box, &turns, err) < 0 || (back && record_load(back_file, &kept, err) < 0))
		return -1;
	/* The watcher of a run that was stopped for this finds that the run is no longer its to record. */
	if (record->running) {
		record->count += record->in_turn;
		record_end_run(record, record->in_turn, STATUS_FAILED);
	}
	if (record_store(left_file, record, err) < 0)
		return -1;
	/* Any other checkpoint is a moment of the same attempt, whose conversation goes on. */
	if (!back || fs_exists(back_file)) {
		take_conversations(record, &kept);
		take_queue(record, &kept);
	}
	return turns_save(&turns, err);
}

void turns_change_attempt(const struct box *box, const char *left, const char *back)
{
	struct error err = { 0 };

	if (turns_exist(box) && change(box, left, back, &err) < 0) {
		error_wrap(&err, "the agent keeps its present conversation");
		notice_error(&err);
	}
}
