/* The contents of a review's files, as the page asks for them. */
#include <nettle/base64.h>
#include <string.h>
#include <strings.h>
#include <sys/stat.h>

#include "review.h"

#define MOST_FILES 200
#define MOST_LINES 20000
#define LARGEST_IMAGE (10 * 1000 * 1000)

const char *image_type(const char *path)
{
	static const char *const types[][2] = {
		{ ".png", "image/png" }, { ".jpg", "image/jpeg" },   { ".jpeg", "image/jpeg" },
		{ ".gif", "image/gif" }, { ".webp", "image/webp" },  { ".avif", "image/avif" },
		{ ".bmp", "image/bmp" }, { ".ico", "image/x-icon" }, { ".svg", "image/svg+xml" },
	};
	const char *ending = strrchr(path, '.');

	for (size_t i = 0; ending && i < COUNT(types); i++)
		if (strcasecmp(ending, types[i][0]) == 0)
			return types[i][1];
	return NULL;
}

int side_is_old(const struct call *call, struct error *err)
{
	const char *side = call_text(call, "side");

	if (!str_equal(side, "old") && !str_equal(side, "new"))
		return error_usage(err, "a side is \"old\" or \"new\"");
	return str_equal(side, "old");
}

static bool is_all_crlf(const struct buf *text)
{
	for (const char *start = buf_text(text), *at = start, *end = start + text->length;
	     (at = memchr(at, '\n', (size_t)(end - at))); at++)
		if (at == start || at[-1] != '\r')
			return false;
	return true;
}

/* Where every line of both versions ends so, a carriage return says nothing. Any other is shown. */
static const char *line_end(const struct file_texts *texts)
{
	return is_all_crlf(&texts->before) && is_all_crlf(&texts->after) ? "\r\n" : "\n";
}

static size_t without_end(const char *text, size_t length, const char *end)
{
	size_t size = strlen(end);

	return length >= size && memcmp(text + length - size, end, size) == 0 ? length - size : length;
}

static json_t *hunk_json(const struct hunks *hunks, const struct hunk *hunk, const char *end)
{
	cleanup_buf struct buf row = { 0 };
	json_t *lines = json_array();

	array_each (line, hunk->lines, hunk->count) {
		const char *text = hunks->text.data + line->at;

		buf_clear(&row);
		buf_add(&row, &line->origin, 1);
		if (line->origin == '\\')
			buf_puts(&row, " No newline at end of file");
		else
			buf_add(&row, text, without_end(text, line->length, end));
		json_array_append_new(lines, web_bytes(row.data, row.length));
	}
	return json_pack("{s:i, s:i, s:i, s:i, s:o, s:o}", "old_start", hunk->old_start, "old_lines",
			 hunk->old_lines, "new_start", hunk->new_start, "new_lines", hunk->new_lines,
			 "header", web_bytes(hunk->header, strcspn(hunk->header, "\n")), "lines", lines);
}

int review_add_hunks(const struct shown_file *file, json_t *files, struct error *err)
{
	cleanup_file_texts struct file_texts texts = { 0 };
	cleanup_hunks struct hunks hunks = { 0 };
	json_t *list = json_array();

	json_array_append_new(files, json_pack("{s:s, s:o}", "id", file->id, "hunks", list));
	if (file->too_large)
		return 0;
	if (file_texts_read(file->set->objects, &file->diff, true, &texts, err) < 0 ||
	    (!texts.binary && hunks_find(&texts.before, &texts.after, &hunks, err) < 0))
		return -1;
	const char *end = line_end(&texts);

	array_each (hunk, hunks.items, hunks.count)
		json_array_append_new(list, hunk_json(&hunks, hunk, end));
	return 0;
}

int review_hunks(const struct call *call, struct held_review *review, struct error *err)
{
	cleanup_json json_t *files = json_array();
	cleanup_strv struct strv ids = { 0 };
	size_t rows = 0, bytes = 0;

	call_texts(call, "files", &ids);
	if (ids.count > MOST_FILES)
		return error_usage(err, "one call gives the hunks of %d files at most", MOST_FILES);
	strv_each (id, &ids) {
		const struct shown_file *file = review_file(review, *id, err);

		if (!file)
			return -1;
		rows += file->too_large ? 0 : file->rows;
		bytes += file->too_large ? 0 : file->bytes;
		if (rows / 4 > MOST_ROWS || bytes / 4 > LARGEST_HUNKS)
			return error_usage(err,
					   "those files' hunks are too much for one answer; ask for fewer");
		if (review_add_hunks(file, files, err) < 0)
			return -1;
	}
	return call_answer(call, "{s:O}", "files", files);
}

int review_read_lines(const struct call *call, const struct shown_file *file, int64_t from, int64_t count,
		      json_t *lines, struct error *err)
{
	cleanup_file_texts struct file_texts texts = { 0 };
	int old = side_is_old(call, err);
	size_t total = 0;

	if (old < 0 || file_texts_read(file->set->objects, &file->diff, true, &texts, err) < 0)
		return -1;
	const struct buf *text = old ? &texts.before : &texts.after;
	const char *at = buf_text(text), *stop = at + (texts.binary ? 0 : text->length),
		   *end = line_end(&texts);

	for (int64_t number = 1; at < stop && number - from < count; number++) {
		const char *newline = memchr(at, '\n', (size_t)(stop - at));
		size_t length = (size_t)((newline ? newline + 1 : stop) - at);

		if (number >= from && (total += length) > LARGEST_HUNKS)
			return error_usage(err, "those lines are too long to show");
		if (number >= from)
			json_array_append_new(lines, web_bytes(at, without_end(at, length, end)));
		at += length;
	}
	return 0;
}

int review_lines(const struct call *call, struct held_review *review, struct error *err)
{
	const struct shown_file *file = review_file(review, call_text(call, "file"), err);
	int64_t from = call_number(call, "from", 0), count = call_number(call, "count", 0);
	cleanup_json json_t *lines = json_array();

	if (from < 1 || count < 0 || count > MOST_LINES)
		return error_usage(err, "lines count from 1, and one call gives %d at most", MOST_LINES);
	if (!file || review_read_lines(call, file, from, count, lines, err) < 0)
		return -1;
	return call_answer(call, "{s:O}", "lines", lines);
}

/* As a data: address, which has no origin. So even an SVG that is opened by itself cannot reach the key. */
int review_image(const struct call *call, struct held_review *review, struct error *err)
{
	const struct shown_file *file = review_file(review, call_text(call, "file"), err);
	int old = file ? side_is_old(call, err) : -1;
	cleanup_buf struct buf bytes = { 0 }, url = { 0 };

	if (old < 0)
		return -1;
	const struct version *version = old ? &file->diff.before : &file->diff.after;
	const char *type = image_type(old ? file->diff.old_path : file->diff.new_path);

	if (!type || !S_ISREG(version->mode))
		return error_usage(err, "that version of the file is no image");
	if (version_read(file->set->objects, version, &bytes, err) < 0)
		return -1;
	if (bytes.length > LARGEST_IMAGE)
		return error_set(err, "the image has more than %d MB", LARGEST_IMAGE / 1000 / 1000);
	size_t length = BASE64_ENCODE_RAW_LENGTH(bytes.length);

	buf_printf(&url, "data:%s;base64,", type);
	base64_encode_raw(buf_reserve(&url, length), bytes.length, (const uint8_t *)buf_text(&bytes));
	buf_grew(&url, length);
	return call_answer(call, "{s:s}", "url", url.data);
}
