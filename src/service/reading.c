/* The requests that look at boxes. */
#include <string.h>
#include <sys/param.h>

#include "box/box_json.h"
#include "box/ops/output_text.h"
#include "box/ops/read.h"
#include "box/ops/wait.h"
#include "operations.h"

static json_t *with_owner(const struct call *call, const struct box *box, json_t *object)
{
	json_object_set_new(object, "own", json_boolean(session_owns(call->session, box)));
	return object;
}

static json_t *summary_json(const struct call *call, const struct box_summary *summary)
{
	return with_owner(call, summary->box, box_json(summary));
}

int serve_list(const struct call *call, struct error *err)
{
	cleanup_list_result struct list_result result = { 0 };

	if (op_list(call->session, &(struct list_request){ 0 }, &result, err) < 0)
		return -1;
	json_t *boxes = json_array();

	array_each (summary, result.boxes, result.count)
		json_array_append_new(boxes, summary_json(call, summary));
	return call_answer(call, "{s:o}", "boxes", boxes);
}

int serve_status(const struct call *call, struct error *err)
{
	cleanup_status_result struct status_result status = { 0 };

	if (op_status(call->session, &(struct status_request){ call->box }, &status, err) < 0)
		return -1;
	return call_answer(call, "o", with_owner(call, status.summary.box, status_json(&status)));
}

int serve_wait(const struct call *call, struct error *err)
{
	cleanup_strv struct strv names = { 0 };
	cleanup_wait_result struct wait_result waited = { 0 };
	cleanup_list_result struct list_result list = { 0 };

	call_texts(call, "boxes", &names);
	const struct wait_request request = {
		.boxes = names,
		.turn = true,
		.any = call_flag(call, "any"),
		.timeout = (unsigned)call_number(call, "timeout", 0),
	};

	if (op_wait(call->session, &request, &waited, err) < 0)
		return -1;
	strv_sort(&names);
	if (op_list(call->session, &(struct list_request){ .only = &names }, &list, err) < 0)
		return -1;
	json_t *boxes = json_array();

	array_each (summary, list.boxes, list.count)
		json_array_append_new(boxes, summary_json(call, summary));
	return call_answer(call, "{s:o, s:b, s:s?}", "boxes", boxes, "timed_out", waited.timed_out, "first",
			   waited.box);
}

static int answer_page(const struct call *call, const struct buf *page, uint64_t offset, size_t taken,
		       uint64_t size)
{
	uint64_t end = offset + taken;

	return call_answer(call, "{s:s, s:I, s:o, s:I}", "text", buf_text(page), "offset", (json_int_t)offset,
			   "next_offset", end < size ? json_integer((json_int_t)end) : json_null(), "size",
			   (json_int_t)size);
}

int serve_answer(const struct call *call, struct error *err)
{
	cleanup_status_result struct status_result status = { 0 };
	cleanup_buf struct buf page = { 0 };

	if (op_status(call->session, &(struct status_request){ call->box }, &status, err) < 0)
		return -1;
	const char *answer = status.summary.turns.answer;

	if (!answer)
		return error_set(err, "the agent of '%s' has not answered yet", status.summary.box->name);
	size_t length = strlen(answer), start = MIN((size_t)call_number(call, "offset", 0), length);
	size_t taken = page_from_start(&page, answer + start, length - start);

	return answer_page(call, &page, start, taken, length);
}

/* With no offset, the last page. */
int serve_output(const struct call *call, struct error *err)
{
	const struct output_text_request request = { call->box, call_number(call, "offset", -PAGE_LIMIT),
						     PAGE_LIMIT };
	cleanup_output_text_result struct output_text_result output = { 0 };
	cleanup_buf struct buf page = { 0 };

	if (op_output_text(call->session, &request, &output, err) < 0)
		return -1;
	bool from_end = request.offset < 0;
	size_t taken = (from_end ? page_from_end : page_from_start)(&page, output.text, strlen(output.text));

	return answer_page(call, &page, (uint64_t)(from_end ? output.next - (int64_t)taken : output.offset),
			   taken, (uint64_t)output.total);
}

int serve_read(const struct call *call, struct error *err)
{
	const char *path = call_text(call, "path");
	/* More than a page, so that the page can end at a line. */
	const struct read_request request = { call->box, path ? path : ".",
					      (uint64_t)call_number(call, "offset", 0), PAGE_LIMIT + 1 };
	cleanup_read_result struct read_result result = { 0 };
	cleanup_buf struct buf page = { 0 };

	if (op_read(call->session, &request, &result, err) < 0)
		return -1;
	size_t taken = page_from_start(&page, buf_text(&result.bytes), result.bytes.length);

	call_answer(call, "{s:b}", "directory", result.is_directory);
	return answer_page(call, &page, request.offset, taken, result.size);
}
