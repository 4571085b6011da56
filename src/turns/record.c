/* Changes to the record in memory. */
#include <stdlib.h>
#include <string.h>

#include "box/agent.h"
#include "box/turn_record.h"

struct thread *record_thread(struct turn_record *record, const char *agent, bool make)
{
	array_each (thread, record->threads, record->thread_count)
		if (str_equal(thread->agent, agent))
			return thread;
	if (!make)
		return NULL;
	struct thread *added = array_push(record->threads, record->thread_count);

	added->agent = xstrdup_or_null(agent);
	return added;
}

/* The last one that ran, even by --agent for one run, unless the user has given the box another since. */
const char *record_agent(const struct turn_record *record, const struct options *options)
{
	const char *name = record->agent && str_equal(record->box_agent, options->agent) ? record->agent
											 : options->agent;

	return str_equal(name, AGENT_NONE) ? NULL : name;
}

void record_set(char **field, const char *text)
{
	char *copy = xstrdup_or_null(text);

	free(*field);
	*field = copy;
}

void record_note_prompt(struct turn_record *record, const char *prompt)
{
	if (!prompt || !*prompt || (record->task && !record->task_is_borrowed))
		return;
	record_set(&record->task, prompt);
	record->task_is_borrowed = false;
}

void record_end_run(struct turn_record *record, bool failed, int status)
{
	record->activity = failed ? ACTIVITY_FAILED : ACTIVITY_DONE;
	record->status = failed ? status : 0;
	record->running = record->in_turn = record->closing = record->sending = false;
	record->awaited = 0;
	record_set(&record->question, NULL);
}

int64_t queue_add(struct turn_record *record, const char *text, bool awaited, struct error *err)
{
	size_t bytes = strlen(text);

	array_each (message, record->queue, record->queued)
		bytes += strlen(message->text);
	if (record->queued >= MOST_QUEUED || bytes > MOST_QUEUED_BYTES)
		return error_set(err, "its queue is full: it takes %d messages, or %d MiB", MOST_QUEUED,
				 MOST_QUEUED_BYTES >> 20);
	*array_push(record->queue, record->queued) =
		(struct queued_message){ ++record->told, xstrdup(text), awaited };
	return record->told;
}

bool queue_has(const struct turn_record *record, int64_t number)
{
	array_each (message, record->queue, record->queued)
		if (message->number == number)
			return true;
	return false;
}

void queue_remove(struct turn_record *record, int64_t number)
{
	size_t kept = 0;

	if (record->queued && record->queue[0].number == number)
		record->sending = false;
	array_each (message, record->queue, record->queued) {
		if (message->number == number)
			free(message->text);
		else
			record->queue[kept++] = *message;
	}
	record->queued = kept;
}

void queue_arrived(struct turn_record *record)
{
	if (!record->sending)
		return;
	record_note_prompt(record, record->queue[0].text);
	record->awaited = record->queue[0].awaited ? record->queue[0].number : 0;
	queue_remove(record, record->queue[0].number);
}

void record_free(struct turn_record *record)
{
	array_each (thread, record->threads, record->thread_count) {
		free(thread->agent);
		free(thread->model);
		free(thread->conversation);
		free(thread->dir);
	}
	array_each (message, record->queue, record->queued)
		free(message->text);
	free(record->threads);
	free(record->queue);
	free(record->agent);
	free(record->box_agent);
	free(record->task);
	free(record->answer);
	free(record->question);
	*record = (struct turn_record){ 0 };
}
