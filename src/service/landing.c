/* A diff in pages, and an apply of exactly that. Neither reads or leaves a mark of the user's review. */
#include <stdlib.h>
#include <string.h>

#include "box/digest.h"
#include "box/ops/apply.h"
#include "box/show.h"
#include "operations.h"

static int choose_format(const struct call *call, enum diff_format *format, struct error *err)
{
	static const struct {
		const char *name;
		enum diff_format format;
	} formats[] = {
		{ NULL, FORMAT_PATCH },		 { "patch", FORMAT_PATCH }, { "stat", FORMAT_STAT },
		{ "paths", FORMAT_NAME_STATUS }, { "log", FORMAT_LOG },
	};

	array_each (known, formats, COUNT(formats)) {
		*format = known->format;
		if (str_equal(known->name, call_text(call, "format")))
			return 0;
	}
	return error_usage(err, "there is no such format of a diff");
}

/* The commits' words land too. They are indented, so that none can pass for a part of the patch. */
static void print_commits(const struct change_set *set, FILE *stream)
{
	array_each (commit, set->history.commits, set->history.count) {
		cleanup_strv struct strv lines = { 0 };

		fprintf(stream, "commit %.12s by %s <%s>\n", commit->id, commit->name, commit->email);
		strv_split(&lines, commit->message, "\n");
		strv_each (line, &lines)
			fprintf(stream, "    %s\n", *line);
	}
}

static int render(const struct review_result *review, enum diff_format format, struct buf *text,
		  struct error *err)
{
	const struct change_sets *sets = &review->sets;
	const struct output out = { .stream = open_memstream(&text->data, &text->length), .screen = true };
	cleanup_free struct line_counts *totals = xcalloc(sets->count, sizeof(*totals));

	if (!out.stream)
		return error_sys(err, "cannot make the diff");
	array_each (set, sets->items, format == FORMAT_PATCH && review->branches.count ? sets->count : 0)
		print_commits(set, out.stream);
	int status = show_all_changes(sets, format, &out, totals, err);

	if (status == 0)
		show_all_summaries(sets, totals, &out);
	return fclose(out.stream) != 0 && status == 0 ? error_sys(err, "cannot make the diff") : status;
}

/* Only the page before gives a page's cursor, and only while the text and what would land stay the same. */
static char *cursor_at(const char *seal, size_t offset)
{
	cleanup_buf struct buf text = { 0 };

	buf_printf(&text, "%zu %s", offset, seal);
	cleanup_free char *digest = digest_of(&text);

	return xformat("%zu-%.12s", offset, digest);
}

static int answer_page(const struct call *call, const struct buf *text, const char *shown, struct error *err)
{
	const char *cursor = call_text(call, "cursor");
	size_t start = cursor ? strtoul(cursor, NULL, 10) : 0;
	cleanup_free char *digest = digest_of(text), *seal = xformat("%s %s", digest, shown ? shown : "");
	cleanup_free char *expected = cursor_at(seal, start);
	cleanup_buf struct buf page = { 0 };

	if (cursor && (start > text->length || !str_equal(cursor, expected)))
		return error_set(err, "the diff has changed since the last page, or the cursor is not this "
				      "diff's; start again without a cursor");
	size_t end = start + page_from_start(&page, buf_text(text) + start, text->length - start);
	cleanup_free char *next = end < text->length ? cursor_at(seal, end) : NULL;

	return call_answer(call, "{s:s, s:I, s:s?, s:s?}", "text", buf_text(&page), "size",
			   (json_int_t)text->length, "next_cursor", next, "shown", next ? NULL : shown);
}

int serve_diff(const struct call *call, struct error *err)
{
	cleanup_strv struct strv paths = { 0 };
	cleanup_review_result struct review_result review = { 0 };
	cleanup_buf struct buf text = { 0 };
	enum diff_format format;

	call_texts(call, "paths", &paths);
	if (choose_format(call, &format, err) < 0)
		return -1;
	const struct review_request request = {
		.box = call->box,
		.select = { .paths = paths, .untracked = call_flag(call, "untracked") },
		.against = call_text(call, "against"),
		.commits = format == FORMAT_LOG,
		.turn = call_number(call, "turn", 0),
	};

	if ((request.against != NULL) + (request.turn != 0) + request.commits > 1)
		return error_usage(err, "give at most one of against, turn and the format log");
	if (op_review(call->session, &request, &review, err) < 0 || render(&review, format, &text, err) < 0)
		return -1;
	bool is_whole = format == FORMAT_PATCH && !request.select.untracked;
	cleanup_free char *shown = is_whole ? review_digest(&review) : NULL;

	return answer_page(call, &text, shown, err);
}

int serve_apply(const struct call *call, struct error *err)
{
	cleanup_strv struct strv paths = { 0 };
	cleanup_apply_result struct apply_result result = { 0 };

	call_texts(call, "paths", &paths);
	const struct apply_request request = {
		.box = call->box,
		.select.paths = paths,
		.land = { .message = call_text(call, "message"), .squash = call_flag(call, "squash") },
		.shown = call_text(call, "shown"),
	};

	if (!request.shown)
		return error_usage(err, "an apply has to name the diff that was shown");
	if (op_apply(call->session, &request, &result, err) < 0)
		return -1;
	struct tally tally = change_sets_tally(&result.sets);

	return call_answer(call, "{s:s, s:b, s:o, s:I}", "box", result.sets.items->box, "landed",
			   result.landed, "summary", json_text(result.summary), "held",
			   (json_int_t)tally.held + (json_int_t)tally.never);
}
