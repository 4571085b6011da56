#include "box/ops/log.h"

#include <poll.h>
#include <sys/param.h>

#include "box/logs.h"
#include "box/net.h"
#include "box/sandbox.h"
#include "box/screen.h"
#include "shared.h"

#define FOLLOW_INTERVAL_MS 100
#define UNKNOWN_HEIGHT 100

static const char *const file_names[] = {
	[LOG_OF_EVENTS] = "events",
	[LOG_OF_CONNECTIONS] = "net",
	[LOG_OF_PROGRAMS] = "exec",
	[LOG_OF_OUTPUT] = "output",
};

static void pass_entries(struct log_reader *log, const struct log_sink *sink)
{
	for (json_t *entry; (entry = log_next(log));)
		sink->entry(sink->context, entry);
}

/* The limit is for a box that never stops writing. With no `text`, the sink gets the bytes as they are. */
static int pass_output(struct log_reader *log, const struct log_sink *sink, struct screen_reader *text,
		       struct error *err)
{
	cleanup_buf struct buf bytes = { 0 };

	while (bytes.length < 3 * LOG_LIMIT && log_read(log, &bytes))
		continue;
	if (text)
		return screen_reader_feed(text, buf_text(&bytes), bytes.length, err);
	sink->output(sink->context, &bytes);
	return 0;
}

/* A screen that is too short would have the program write over its own lines. */
static int tallest_screen(const char *log_dir)
{
	cleanup_log struct log_reader log = log_open(log_dir, "screen", 0);
	int tallest = 0;

	for (json_t *entry; (entry = log_next(&log));)
		tallest = MAX(tallest, (uint16_t)json_integer_value(json_object_get(entry, "rows")));
	return tallest ? tallest : UNKNOWN_HEIGHT;
}

static int refuse_text(const struct box *box, struct error *err)
{
	error_wrap(err, "cannot show the output of '%s' as text", box->name);
	return error_hint(err, "'box log %s --output | cat -v' shows its bytes.", box->name);
}

int op_log(struct session *session, const struct log_request *request, struct error *err)
{
	const struct log_sink *sink = &request->sink;
	cleanup_box struct box *box = NULL;

	if (session_lock_box(session, request->box, LOCK_SHARED, &box, err) < 0)
		return -1;
	fd_close(&box->lock);
	cleanup_free char *run_dir = box_run_dir(box), *log_dir = box_log_dir(box);
	cleanup_log struct log_reader log = log_open(log_dir, file_names[request->kind], 0);
	cleanup_screen_reader struct screen_reader reader = { 0 };
	struct screen_reader *text = request->kind == LOG_OF_OUTPUT && request->as_text ? &reader : NULL;

	if (text &&
	    screen_reader_open(text, tallest_screen(log_dir), request->follow && sandbox_is_live(run_dir),
			       sink->output, sink->context, err) < 0)
		return -1;
	if (request->kind == LOG_OF_PROGRAMS && !box->options.audit)
		notice_info(
			box->options.deny_exec.count || box->options.allow_exec.count
				? "'%s' logs only the programs that it refuses: 'box set %s --audit' logs all"
				: "'%s' does not log programs: 'box set %s --audit' makes it",
			box->name, box->name);
	for (;;) {
		/* This is asked before the read, so that the last read has all that the box wrote before it
		 * ended. */
		bool live = sandbox_is_live(run_dir), last = !live || !request->follow;

		if (!live && request->kind == LOG_OF_CONNECTIONS)
			net_await_end(run_dir);
		if (request->kind != LOG_OF_OUTPUT)
			pass_entries(&log, sink);
		else if (pass_output(&log, sink, text, err) < 0 ||
			 (text && last && screen_reader_finish(text, err) < 0))
			return refuse_text(box, err);
		if (sink->caught_up && sink->caught_up(sink->context, err) < 0)
			return -1;
		if (last)
			return 0;
		poll(NULL, 0, FOLLOW_INTERVAL_MS);
	}
}
