/* A box's log, as it grows. */
#include "box/ops/log.h"

#include <string.h>

#include "box/logs.h"
#include "calls.h"

#define ENTRIES_AT_ONCE 1000

static const struct kind {
	const char *name;
	enum log_kind kind;
	log_describer *describe;
} kinds[] = {
	{ "events", LOG_OF_EVENTS, log_describe_event },
	{ "connections", LOG_OF_CONNECTIONS, log_describe_connection },
	{ "programs", LOG_OF_PROGRAMS, log_describe_program },
	{ "output", LOG_OF_OUTPUT, NULL },
};

/* What is still to be sent. */
struct batch {
	log_describer *describe;
	json_t *entries;
	struct buf text;
};

static void batch_free(struct batch *batch)
{
	json_decref(batch->entries);
	buf_free(&batch->text);
}

static void send_text(struct batch *batch, size_t length)
{
	if (length)
		worker_report(json_pack("{s:{s:o}}", "update", "text", web_bytes(batch->text.data, length)));
	buf_drop(&batch->text, length);
}

/* Text goes in whole lines, so that no character is cut in two. */
static int flush(void *context, struct error *err)
{
	struct batch *batch = context;
	const char *newline = memrchr(buf_text(&batch->text), '\n', batch->text.length);

	(void)err;
	if (newline)
		send_text(batch, (size_t)(newline - batch->text.data) + 1);
	if (json_array_size(batch->entries))
		worker_report(json_pack("{s:{s:O}}", "update", "entries", batch->entries));
	return json_array_clear(batch->entries);
}

static void add_entry(void *context, json_t *entry)
{
	struct batch *batch = context;
	cleanup_buf struct buf line = { 0 };
	json_t *copy = web_spell(json_deep_copy(entry));

	batch->describe(entry, &line);
	json_object_set_new(copy, "text", web_text(buf_text(&line)));
	json_array_append_new(batch->entries, copy);
	if (json_array_size(batch->entries) >= ENTRIES_AT_ONCE)
		flush(batch, NULL);
}

static void add_output(void *context, const struct buf *bytes)
{
	buf_add(&((struct batch *)context)->text, buf_text(bytes), bytes->length);
}

static int follow(const struct call *call, const struct kind *kind, struct error *err)
{
	CLEANUP(batch_free) struct batch batch = { .describe = kind->describe, .entries = json_array() };
	const struct log_request request = {
		.box = call->box,
		.kind = kind->kind,
		.follow = true,
		.as_text = true,
		.sink = { add_entry, add_output, flush, &batch },
	};
	int status = op_log(call->session, &request, err);

	if (batch.text.length)
		send_text(&batch, batch.text.length);
	return status;
}

int web_log(const struct call *call, struct error *err)
{
	array_each (kind, kinds, COUNT(kinds))
		if (str_equal(kind->name, call_text(call, "kind")))
			return follow(call, kind, err);
	return error_usage(err, "there is no such kind of log");
}
