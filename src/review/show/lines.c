#include "lines.h"

#include <string.h>

#include "box/escape.h"
#include "box/show.h"

void lines_put(const struct output *out, enum paint paint, char origin, const char *text, size_t length)
{
	cleanup_buf struct buf safe = { 0 };
	const char *color = output_paint(out, paint);
	bool ends = length && text[length - 1] == '\n';

	length -= ends;
	if (out->screen) {
		/* A carriage return at the end of a line overwrites nothing, and is noise in a CRLF file. */
		length -= paint != PAINT_NEW && length && text[length - 1] == '\r';
		escape_text(&safe, text, length);
		text = buf_text(&safe);
		length = safe.length;
	}
	fputs(color, out->stream);
	if (origin)
		fputc(origin, out->stream);
	fwrite(text, 1, length, out->stream);
	fprintf(out->stream, "%s%s", *color ? TERM_RESET : "", ends ? "\n" : "");
}

static enum paint paint_of(char origin)
{
	return origin == '+' ? PAINT_NEW : origin == '-' ? PAINT_OLD : PAINT_CONTEXT;
}

/* After the second "@@" comes the line that the function starts with. */
static void put_header(const struct output *out, const struct hunk *hunk)
{
	const char *function = strstr(hunk->header + 2, "@@") + 2;
	size_t blank = *function == ' ';

	lines_put(out, PAINT_FRAG, 0, hunk->header, (size_t)(function - hunk->header));
	fputs(blank ? " " : "", out->stream);
	lines_put(out, PAINT_FUNC, 0, function + blank, strlen(function + blank));
}

void lines_put_hunks(const struct output *out, const struct hunks *hunks)
{
	array_each (hunk, hunks->items, hunks->count) {
		put_header(out, hunk);
		array_each (line, hunk->lines, hunk->count)
			show_hunk_line(out, line->origin, hunks->text.data + line->at, line->length);
	}
}

static void put_run(const struct output *out, const struct hunk_line *run, const char *text, bool marked)
{
	cleanup_buf struct buf whole = { 0 };

	marked &= run->origin != ' ';
	buf_puts(&whole, !marked ? "" : run->origin == '+' ? "{+" : "[-");
	buf_add(&whole, text + run->at, run->length - 1);
	buf_puts(&whole, !marked ? "" : run->origin == '+' ? "+}" : "-]");
	lines_put(out, paint_of(run->origin), 0, buf_text(&whole), whole.length);
}

void lines_put_words(const struct output *out, const struct hunks *hunks, enum word_diff how)
{
	if (how == WORDS_PORCELAIN) {
		lines_put_hunks(out, hunks);
		return;
	}
	array_each (hunk, hunks->items, hunks->count) {
		put_header(out, hunk);
		array_each (run, hunk->lines, hunk->count) {
			if (run->origin == '~')
				fputc('\n', out->stream);
			else
				put_run(out, run, hunks->text.data, how == WORDS_PLAIN || !out->color);
		}
	}
}

void show_hunk_line(const struct output *out, char origin, const char *text, size_t length)
{
	cleanup_free char *header = origin == '@' ? xstrndup(text, length) : NULL;

	if (header)
		put_header(out, &(struct hunk){ .header = header });
	else
		lines_put(out, paint_of(origin), origin == '\\' ? '\0' : origin, text, length);
}
