#include "box/ops/output_text.h"

#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

#include "box/ops/log.h"
#include "box/sandbox.h"
#include "shared.h"

#define LONGEST_CHARACTER 4

/* The part of the text that may be wanted, with a byte on either side to tell where lines start. */
struct window {
	int64_t from, size; /* as in the request */
	int64_t start, total;
	struct buf text;
};

static void keep(void *context, const struct buf *text)
{
	struct window *window = context;
	int64_t length = (int64_t)window->text.length;

	window->total += (int64_t)text->length;
	if (window->from >= 0 && window->start + length > window->from + window->size + LONGEST_CHARACTER)
		return;
	buf_add(&window->text, text->data, text->length);
	length = (int64_t)window->text.length;
	int64_t wanted = window->from < 0 ? window->total + window->from : window->from;
	int64_t old = MIN(wanted - 1 - window->start, length);

	if (old > length / 2) {
		buf_drop(&window->text, (size_t)old);
		window->start += old;
	}
}

static bool is_inside_character(const char *byte)
{
	return (*byte & 0xc0) == 0x80;
}

static void cut_page(const struct window *window, struct output_text_result *result)
{
	const char *text = buf_text(&window->text), *end = text + window->text.length;
	int64_t from =
		window->from < 0 ? MAX(window->total + window->from, 0) : MIN(window->from, window->total);
	const char *first = text + (from - window->start);
	const char *line = window->from < 0 && from ? memchr(first - 1, '\n', (size_t)(end - first)) : NULL;

	if (line)
		first = line + 1;
	while (is_inside_character(first))
		first++;
	if (end - first > window->size) {
		line = memrchr(first, '\n', (size_t)window->size);
		for (end = line ? line + 1 : first + window->size; is_inside_character(end);)
			end--;
	}
	result->text = xstrndup(first, (size_t)(end - first));
	result->offset = window->start + (first - text);
	result->next = window->start + (end - text);
	result->total = window->total;
}

static void window_free(struct window *window)
{
	buf_free(&window->text);
}

int op_output_text(struct session *session, const struct output_text_request *request,
		   struct output_text_result *result, struct error *err)
{
	size_t limit = request->limit ? MAX(request->limit, LONGEST_CHARACTER) : OUTPUT_TEXT_USUAL_LIMIT;
	CLEANUP(window_free)
	struct window window = {
		.from = MAX(MIN(request->offset, INT32_MAX), -OUTPUT_TEXT_LARGEST_LIMIT),
		.size = (int64_t)MIN(limit, OUTPUT_TEXT_LARGEST_LIMIT),
	};
	cleanup_box struct box *box = NULL;

	if (session_load_box(session, request->box, &box, err) < 0)
		return -1;
	cleanup_free char *run_dir = box_run_dir(box);
	const struct log_request log = {
		.box = box->name,
		.kind = LOG_OF_OUTPUT,
		.as_text = true,
		.sink = { .output = keep, .context = &window },
	};

	/* Asked first, so that the text of a box that is called idle is complete. */
	result->live = sandbox_is_live(run_dir);
	if (op_log(session, &log, err) < 0)
		return -1;
	cut_page(&window, result);
	return 0;
}

void output_text_result_free(struct output_text_result *result)
{
	free(result->text);
}
