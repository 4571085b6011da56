/* A conversation belongs to an attempt, and is put aside, brought back and forked with it. */
#include "box/agent.h"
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

static void take_queue(const struct box *box, struct turn_record *record, const struct turn_record *kept)
{
	if (record->queued)
		notice_info("%zu queued message%s stayed with the attempt that was put aside.",
			    record->queued, str_plural(record->queued));
	while (record->queued)
		queue_remove(record, record->queue[0].number);
	array_each (message, kept->queue, kept->queued)
		queue_add(record, message->text, false, &(struct error){ 0 });
	if (record->queued)
		notice_info(
			"%zu queued message%s came back, and will go first when you next tell it something. "
			"To drop them: box tell %s --cancel",
			record->queued, str_plural(record->queued), box->name);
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
		take_queue(box, record, &kept);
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

bool turns_need_home(const struct box *box)
{
	cleanup_turns struct turns turns = TURNS_INIT;
	cleanup_agents struct agents agents = { 0 };
	struct error ignored;

	if (!turns_exist(box))
		return false;
	if (turns_open(box, &turns, &ignored) < 0 || agents_load(&agents, &ignored) < 0)
		return true;
	array_each (thread, turns.record.threads, turns.record.thread_count) {
		const struct agent *agent = agents_find(&agents, thread->agent, &ignored);

		if (thread->continues && (!agent || !agent->history.count))
			return true;
	}
	return false;
}

static int load_origin(const struct box *origin, const struct state *state, struct turn_record *record,
		       struct error *err)
{
	cleanup_turns struct turns turns = TURNS_INIT;
	cleanup_free char *dir = box_state_dir(origin, state), *kept = path_join(dir, KEPT_FILE);

	if (fs_exists(kept))
		return record_load(kept, record, err);
	if (turns_open(origin, &turns, err) < 0)
		return -1;
	*record = turns.record;
	turns.record = (struct turn_record){ 0 };
	return 0;
}

/* Without a copy the fork would resume what is in its origin's home, which it lacks, or share it with that.
 */
static char *copy_conversation(const struct box *box, const struct thread *old, const char *box_home,
			       struct error *err)
{
	cleanup_agents struct agents agents = { 0 };
	const struct agent *agent =
		agents_load(&agents, err) < 0 ? NULL : agents_find(&agents, old->agent, err);

	if (!agent)
		return NULL;
	if (old->conversation && (agent->history.count || agent->fork.count))
		return agent_copy_conversation(agent, box_home, box->project, old->conversation, err);
	error_set(err, "box knows no way to copy the one that it had");
	error_hint(err, "It has the files, so say the whole task in its first prompt.");
	return NULL;
}

static void copy_thread(const struct box *box, const struct thread *old, const char *box_home,
			struct thread *thread)
{
	struct error err = { 0 };

	record_set(&thread->model, old->model);
	if (old->conversation || old->continues) {
		thread->conversation = copy_conversation(box, old, box_home, &err);
		if (!thread->conversation) {
			error_wrap(&err, "%s starts a new conversation in '%s'", old->agent, box->name);
			notice_error(&err);
			return;
		}
	}
	record_set(&thread->dir, old->dir);
	thread->continues = old->continues;
}

static int fork_record(const struct box *box, const struct turn_record *old, const char *box_home,
		       struct error *err)
{
	cleanup_turns struct turns turns = TURNS_INIT;
	struct turn_record *record = &turns.record;

	if (turns_open(box, &turns, err) < 0)
		return -1;
	array_each (thread, old->threads, old->thread_count)
		copy_thread(box, thread, box_home, record_thread(record, thread->agent, true));
	record_set(&record->agent, old->agent);
	record_set(&record->box_agent, old->box_agent);
	record_set(&record->task, old->task);
	record->task_is_borrowed = true;
	return turns_save(&turns, err);
}

void turns_fork(const struct box *box, const struct box *origin, const struct state *state,
		const char *box_home)
{
	CLEANUP(record_free) struct turn_record old = { 0 };
	struct error err = { 0 };

	if (turns_exist(origin) &&
	    (load_origin(origin, state, &old, &err) < 0 || fork_record(box, &old, box_home, &err) < 0)) {
		error_wrap(&err, "the agent starts a new conversation in '%s'", box->name);
		notice_error(&err);
	}
}

int turns_choose_model(const struct box *box, const char *model, struct error *err)
{
	cleanup_turns struct turns turns = TURNS_INIT;
	struct turn_record *record = &turns.record;

	if (turns_open(box, &turns, err) < 0)
		return -1;
	record_set(&record_thread(record, record_agent(record, &box->options), true)->model, model);
	return turns_save(&turns, err);
}
