#include "format.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>

#include "box/fs.h"
#include "box/json.h"

static const char *const activity_names[] = {
	[ACTIVITY_WORKING] = "working",
	[ACTIVITY_WAITING] = "waiting",
	[ACTIVITY_DONE] = "done",
	[ACTIVITY_FAILED] = "failed",
};

const char *activity_name(enum activity activity)
{
	return activity_names[activity];
}

static char *text_at(const json_t *object, const char *key)
{
	return xstrdup_or_null(json_string_value(json_object_get(object, key)));
}

static int64_t number_at(const json_t *object, const char *key)
{
	return json_integer_value(json_object_get(object, key));
}

static bool flag_at(const json_t *object, const char *key)
{
	return json_is_true(json_object_get(object, key));
}

static void unpack_lists(const json_t *object, struct turn_record *record)
{
	json_t *item;
	size_t index;

	json_array_foreach (json_object_get(object, "threads"), index, item)
		*array_push(record->threads, record->thread_count) = (struct thread){
			.agent = text_at(item, "agent"),
			.model = text_at(item, "model"),
			.conversation = text_at(item, "conversation"),
			.dir = text_at(item, "dir"),
			.continues = flag_at(item, "continues"),
		};
	json_array_foreach (json_object_get(object, "queue"), index, item)
		if (json_is_string(json_object_get(item, "text")))
			*array_push(record->queue, record->queued) =
				(struct queued_message){ number_at(item, "number"), text_at(item, "text"),
							 flag_at(item, "awaited") };
}

static void unpack(const json_t *object, struct turn_record *record)
{
	*record = (struct turn_record){
		.agent = text_at(object, "agent"),
		.box_agent = text_at(object, "box_agent"),
		.task = text_at(object, "task"),
		.answer = text_at(object, "answer"),
		.question = text_at(object, "question"),
		.task_is_borrowed = flag_at(object, "task_is_borrowed"),
		.status = (int)number_at(object, "status"),
		.count = number_at(object, "count"),
		.running = flag_at(object, "running"),
		.kind = (enum run_kind)number_at(object, "kind"),
		.in_turn = flag_at(object, "in_turn"),
		.closing = flag_at(object, "closing"),
		.told = number_at(object, "told"),
		.awaited = number_at(object, "awaited"),
		.sending = flag_at(object, "sending"),
		.held = flag_at(object, "held"),
		.unsure = number_at(object, "unsure"),
	};
	for (size_t i = 0; i < COUNT(activity_names); i++)
		if (str_equal(activity_names[i], json_string_value(json_object_get(object, "activity"))))
			record->activity = (enum activity)i;
	unpack_lists(object, record);
	record->sending &= record->queued > 0;
}

int record_load(const char *path, struct turn_record *record, struct error *err)
{
	cleanup_buf struct buf text = { 0 };

	if (fs_read_file(AT_FDCWD, path, &text, err) < 0)
		return err->code == ENOENT ? 0 : -1;
	cleanup_json json_t *object = json_loadb(buf_text(&text), text.length, 0, NULL);

	if (!json_is_object(object)) {
		error_set(err, "the record of the agent's turns is damaged");
		return error_hint(err, "Move %s away, and the agent starts a new conversation.", path);
	}
	unpack(object, record);
	return 0;
}

static json_t *pack(const struct turn_record *record)
{
	json_t *threads = json_array(), *queue = json_array();

	array_each (thread, record->threads, record->thread_count)
		json_array_append_new(threads,
				      json_pack("{s:o, s:o, s:o, s:o, s:b}", "agent",
						json_text(thread->agent), "model", json_text(thread->model),
						"conversation", json_text(thread->conversation), "dir",
						json_text(thread->dir), "continues", thread->continues));
	array_each (message, record->queue, record->queued)
		json_array_append_new(
			queue, json_pack("{s:I, s:o, s:b}", "number", (json_int_t)message->number, "text",
					 json_text(message->text), "awaited", message->awaited));
	json_t *object =
		json_pack("{s:o, s:o, s:o, s:o, s:b, s:o, s:o, s:o, s:i, s:I}", "threads", threads, "agent",
			  json_text(record->agent), "box_agent", json_text(record->box_agent), "task",
			  json_text(record->task), "task_is_borrowed", record->task_is_borrowed, "answer",
			  json_text(record->answer), "question", json_text(record->question), "activity",
			  json_text(activity_name(record->activity)), "status", record->status, "count",
			  (json_int_t)record->count);

	json_object_update_new(object, json_pack("{s:b, s:i, s:b, s:b}", "running", record->running, "kind",
						 (int)record->kind, "in_turn", record->in_turn, "closing",
						 record->closing));
	json_object_update_new(object, json_pack("{s:o, s:I, s:I, s:b, s:b, s:I}", "queue", queue, "told",
						 (json_int_t)record->told, "awaited",
						 (json_int_t)record->awaited, "sending", record->sending,
						 "held", record->held, "unsure", (json_int_t)record->unsure));
	return object;
}

int record_store(const char *path, const struct turn_record *record, struct error *err)
{
	cleanup_json json_t *object = pack(record);
	cleanup_free char *text = json_dumps(object, JSON_INDENT(1));

	if (!text)
		return error_set(err, "cannot write %s: out of memory", path);
	return fs_save_file(path, text, strlen(text), 0600, err);
}
