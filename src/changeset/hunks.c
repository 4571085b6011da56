/* A version as text, and the hunks between two texts. */
#include <iconv.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

#include "differ.h"

void content_decode(const char *encoding, struct buf *content)
{
	iconv_t converter = iconv_open("UTF-8", str_ends(encoding, "-BOM") ? "UTF-16" : encoding);
	cleanup_buf struct buf text = { 0 };
	size_t left = content->length, room = left * 4;
	char *from = content->data, *to = buf_reserve(&text, room);

	if ((intptr_t)converter == -1)
		return;
	if (left && iconv(converter, &from, &left, &to, &room) != (size_t)-1) {
		buf_clear(content);
		buf_add(content, text.data, (size_t)(to - text.data));
	}
	iconv_close(converter);
}

int version_read_text(struct objects *objects, const struct version *version, const char *encoding,
		      struct buf *out, struct error *err)
{
	if (version_read(objects, version, out, err) < 0)
		return -1;
	if (encoding && S_ISREG(version->mode))
		content_decode(encoding, out);
	return 0;
}

static int add_hunk(const git_diff_delta *delta, const git_diff_hunk *found, void *context)
{
	struct hunks *hunks = context;

	(void)delta;
	*array_push(hunks->items, hunks->count) = (struct hunk){
		found->old_start,
		found->old_lines,
		found->new_start,
		found->new_lines,
		.header = xstrndup(found->header, found->header_len),
	};
	return 0;
}

static int add_line(const git_diff_delta *delta, const git_diff_hunk *found, const git_diff_line *line,
		    void *context)
{
	struct hunks *hunks = context;
	struct hunk *hunk = &hunks->items[hunks->count - 1];
	char origin = line->origin;

	(void)delta, (void)found;
	if (origin != '+' && origin != '-' && origin != ' ')
		origin = '\\';
	*array_push(hunk->lines, hunk->count) =
		(struct hunk_line){ origin, hunks->text.length, line->content_len };
	buf_add(&hunks->text, line->content, line->content_len);
	hunks->added += origin == '+';
	hunks->removed += origin == '-';
	return 0;
}

int hunks_find(const struct buf *before, const struct buf *after, struct hunks *hunks, struct error *err)
{
	return hunks_find_as(NULL, before, after, hunks, err);
}

static void follow_style(const struct diff_style *style, git_diff_options *options)
{
	options->context_lines = style->context;
	options->interhunk_lines = style->between_hunks;
	options->flags |= (style->ignores_space ? GIT_DIFF_IGNORE_WHITESPACE : 0) |
			  (style->algorithm == ALGORITHM_MINIMAL ? GIT_DIFF_MINIMAL : 0) |
			  (style->algorithm == ALGORITHM_PATIENCE ? GIT_DIFF_PATIENCE : 0);
}

int hunks_find_as(struct diff_style *style, const struct buf *before, const struct buf *after,
		  struct hunks *hunks, struct error *err)
{
	git_diff_options options;

	if (style && style->algorithm == ALGORITHM_HISTOGRAM && before->length && after->length)
		return differ_compare(&style->by_lines, style, false, before, after, hunks, err);
	git_diff_options_init(&options, GIT_DIFF_OPTIONS_VERSION);
	options.flags =
		GIT_DIFF_FORCE_TEXT | (style && style->no_indent_heuristic ? 0 : GIT_DIFF_INDENT_HEURISTIC);
	if (style)
		follow_style(style, &options);
	if (texts_compare(before, after, &options, add_hunk, add_line, hunks) < 0)
		return error_git(err, "cannot make the patch");
	return 0;
}

int hunks_find_words(struct diff_style *style, const struct buf *before, const struct buf *after,
		     struct hunks *hunks, struct error *err)
{
	return differ_compare(&style->by_words, style, true, before, after, hunks, err);
}

/* The lines of one side's text, less those that the hunks mark with `origin`. */
static void keep_unmarked(const struct hunks *hunks, char origin, const struct buf *text, struct buf *kept)
{
	const char *at = buf_text(text), *end = at + text->length, *from = at;
	int number = 1;

	array_each (hunk, hunks->items, hunks->count) {
		int next = origin == '+' ? hunk->new_start : hunk->old_start;

		array_each (line, hunk->lines, hunk->count) {
			next += line->origin == ' ' || line->origin == origin;
			for (; line->origin == origin && number < next && at < end; number++) {
				const char *start = at, *stop = memchr(at, '\n', (size_t)(end - at));

				at = stop ? stop + 1 : end;
				if (number == next - 1) {
					buf_add(kept, from, (size_t)(start - from));
					from = at;
				}
			}
		}
	}
	buf_add(kept, from, (size_t)(end - from));
}

bool hunks_are_whole(const struct hunks *hunks, const struct buf *before, const struct buf *after)
{
	cleanup_buf struct buf old = { 0 }, new = { 0 };

	keep_unmarked(hunks, '-', before, &old);
	keep_unmarked(hunks, '+', after, &new);
	return buf_equal(&old, &new);
}

void diff_style_free(struct diff_style *style)
{
	differ_end(&style->by_lines);
	differ_end(&style->by_words);
	mem_free_pointer(&style->word_regex);
}

void hunks_free(struct hunks *hunks)
{
	array_each (hunk, hunks->items, hunks->count) {
		free(hunk->header);
		free(hunk->lines);
	}
	free(hunks->items);
	buf_free(&hunks->text);
	*hunks = (struct hunks){ 0 };
}
