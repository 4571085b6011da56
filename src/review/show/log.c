#include "log.h"

#include <string.h>

#include "box/escape.h"

struct printer {
	const struct output *out;
	struct objects *objects;
};

static void add_indented(struct buf *text, const char *indent, const char *lines)
{
	while (*lines) {
		size_t length = strcspn(lines, "\n");

		buf_printf(text, "%s%.*s\n", indent, (int)length, lines);
		lines += length + (lines[length] == '\n');
	}
}

static void print_header(const struct commit *commit, const struct output *out)
{
	cleanup_buf struct buf text = { 0 }, safe = { 0 };

	if (commit->parents.count > 1) {
		buf_puts(&text, "Merge:");
		strv_each (parent, &commit->parents)
			buf_printf(&text, " %.12s", *parent);
		buf_puts(&text, "\n");
	}
	buf_printf(&text, "Author: %s <%s>\nCommit: %s\n", commit->name, commit->email, commit->committer);
	add_indented(&text, "Header: ", commit->headers);
	buf_puts(&text, "\n");
	add_indented(&text, "    ", commit->message);
	escape_text(&safe, text.data, text.length);
	fprintf(out->stream, "%scommit %s%s\n%s\n", output_paint(out, PAINT_COMMIT), commit->id,
		output_color(out, TERM_RESET), buf_text(&safe));
}

static void begin(void *context, const struct commit *commit)
{
	const struct output *out = ((const struct printer *)context)->out;

	if (commit)
		print_header(commit, out);
	else
		fprintf(out->stream, "%suncommitted work%s\n\n", output_paint(out, PAINT_COMMIT),
			output_color(out, TERM_RESET));
}

static int print_file(void *context, struct change *change, const struct file_diff *diff, struct error *err)
{
	const struct printer *printer = context;
	struct line_counts counts = { 0 };
	int result = show_patch(printer->out, printer->objects, diff, &counts, err);

	change->partly_shown |= counts.partly_shown;
	return result;
}

static void end_commit(void *context)
{
	fputs("\n", ((const struct printer *)context)->out->stream);
}

int log_print(const struct change_set *set, const struct output *out, struct error *err)
{
	struct printer printer = { out, set->objects };

	return show_steps(set, &(struct step_visitor){ begin, print_file, end_commit, &printer }, err);
}
