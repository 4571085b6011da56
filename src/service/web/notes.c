/* What the user makes of a review: comments, and what is viewed and read. */
#include "box/ops/notes.h"

#include <string.h>
#include <sys/param.h>

#include "box/ops/mark_reviewed.h"
#include "review.h"

#define MOST_QUOTED 6
#define LONGEST_QUOTE 240

static int serve(const struct call *call, struct comments_request *request, struct error *err)
{
	cleanup_comments_result struct comments_result result = { 0 };

	request->box = call->box;
	if (op_comments(call->session, request, &result, err) < 0)
		return -1;
	return call_answer(call, "{s:O, s:s*}", "comments", result.comments, "delivery",
			   request->send ? delivery_name(result.delivery) : NULL);
}

int web_comments(const struct call *call, struct error *err)
{
	return serve(call, &(struct comments_request){ 0 }, err);
}

int web_edit_comment(const struct call *call, struct error *err)
{
	return serve(call,
		     &(struct comments_request){ .edit = call_text(call, "id"),
						 .text = call_text(call, "text"),
						 .was = call_text(call, "was") },
		     err);
}

int web_delete_comments(const struct call *call, struct error *err)
{
	cleanup_strv struct strv ids = { 0 };

	call_texts(call, "ids", &ids);
	return serve(call, &(struct comments_request){ .remove = &ids }, err);
}

int web_send_comments(const struct call *call, struct error *err)
{
	cleanup_strv struct strv ids = { 0 };

	call_texts(call, "ids", &ids);
	return serve(call, &(struct comments_request){ .send = &ids, .text = call_text(call, "message") },
		     err);
}

static int quote_lines(const struct call *call, const struct shown_file *file,
		       const struct new_comment *comment, struct strv *quote, struct error *err)
{
	cleanup_json json_t *lines = json_array();
	json_t *line;
	size_t i;

	if (comment->line < 0 || comment->end_line < comment->line || (!comment->line && comment->end_line))
		return error_usage(err, "those are not lines of a file");
	if (!comment->line)
		return 0;
	if (review_read_lines(call, file, comment->line,
			      MIN(comment->end_line - comment->line + 1, MOST_QUOTED), lines, err) < 0)
		return -1;
	json_array_foreach (lines, i, line)
		strv_addf(quote, "%.*s", LONGEST_QUOTE, json_string_value(line));
	return quote->count ? 0 : error_usage(err, "that version of the file has no such line");
}

int review_comment(const struct call *call, struct held_review *review, struct error *err)
{
	const struct shown_file *file = review_file(review, call_text(call, "file"), err);
	int old = file ? side_is_old(call, err) : -1;
	cleanup_strv struct strv quote = { 0 };

	if (old < 0)
		return -1;
	const struct version *version = old ? &file->diff.before : &file->diff.after;
	const struct id_text id = version_id(version);
	cleanup_free char *path = change_set_name(file->set, file->diff.new_path), *key = web_key(path);
	cleanup_json json_t *name = web_name(path);
	struct new_comment comment = {
		.key = key,
		.path = json_string_value(name),
		.version = version->mode ? id.text : NULL,
		.text = call_text(call, "text"),
		.on_old = old,
		.line = call_number(call, "line", 0),
		.end_line = call_number(call, "end_line", call_number(call, "line", 0)),
	};

	if (quote_lines(call, file, &comment, &quote, err) < 0)
		return -1;
	comment.quote = quote;
	return serve(call, &(struct comments_request){ .add = &comment }, err);
}

/* Sorted. */
static int read_ids(const struct call *call, const struct held_review *review, struct strv *ids,
		    struct error *err)
{
	call_texts(call, "files", ids);
	strv_sort(ids);
	strv_each (id, ids)
		if (!review_file(review, *id, err))
			return -1;
	return 0;
}

int review_viewed(const struct call *call, struct held_review *review, struct error *err)
{
	cleanup_strv struct strv ids = { 0 }, viewed = { 0 };
	const struct viewed_request request = { call->box, &ids, call_flag(call, "viewed") };

	return read_ids(call, review, &ids, err) < 0 ? -1 : op_viewed(call->session, &request, &viewed, err);
}

static void set_unread(const struct shown_file *file, bool unread)
{
	const char *const paths[] = { file->diff.old_path, file->diff.new_path };

	array_each (path, paths, COUNT(paths)) {
		struct change *change = change_set_find(file->set, *path);

		if (change)
			change->partly_shown = unread;
	}
}

/* As with a patch of which a part was hidden, a path counts only if all that is shown of it was read. */
int review_reviewed(const struct call *call, struct held_review *review, struct error *err)
{
	cleanup_strv struct strv ids = { 0 }, viewed = { 0 };
	const struct viewed_request request = { .box = call->box };

	if (read_ids(call, review, &ids, err) < 0 || op_viewed(call->session, &request, &viewed, err) < 0)
		return -1;
	array_each (file, review->files, review->count)
		set_unread(file, false);
	array_each (file, review->files, review->count)
		if (!strv_has_sorted(&viewed, file->id) &&
		    (file->too_large || !strv_has_sorted(&ids, file->id)))
			set_unread(file, true);
	return op_mark_reviewed(call->session,
				&(struct mark_request){ .review = &review->result, .look = LOOK_PATCH }, err);
}
