/* What lands, in each of the formats of 'box diff'. */
#include <ctype.h>
#include <stdlib.h>
#include <string.h>

#include "box/escape.h"
#include "box/threads.h"
#include "log.h"

#define WIDEST_NAME 60
#define WIDEST_BAR 30

static bool is_shown(const struct change *change)
{
	return change_lands(change) && !change_is_rename_source(change);
}

/* Under -w, a file of which only white space has changed gets no line. */
static bool is_listed(const struct change *change, const struct line_counts *counts)
{
	const struct file_diff diff = change_diff(change);

	return is_shown(change) &&
	       (!counts->partly_shown || counts->added || counts->removed || !file_diff_is_edit(&diff));
}

static char *display_name(const struct change *change, const char *separator, const struct output *out)
{
	cleanup_free char *from = change->pair ? show_path(out, change->pair->path) : NULL,
			  *to = show_path(out, change->path);

	return from ? xformat("%s%s%s", from, separator, to) : mem_take(&to);
}

static void print_name_status(const struct change *change, const struct output *out)
{
	cleanup_free char *names = display_name(change, "\t", out);

	fputc(toupper(*change_status(change)), out->stream);
	if (change->pair)
		fprintf(out->stream, "%03u", change->similarity);
	fprintf(out->stream, "\t%s\n", names);
}

static void print_name(const struct change *change, const struct output *out)
{
	cleanup_free char *name = show_path(out, change->path);

	fprintf(out->stream, "%s\n", name);
}

static void print_bar(const struct output *out, enum paint paint, char sign, size_t lines, size_t most)
{
	size_t width = most <= WIDEST_BAR ? lines : (lines * WIDEST_BAR + most - 1) / most;

	fputs(output_paint(out, paint), out->stream);
	while (width--)
		fputc(sign, out->stream);
	fputs(output_color(out, TERM_RESET), out->stream);
}

static void print_stat(const struct change_set *set, const struct line_counts *counts,
		       const struct output *out)
{
	size_t width = 0, most = 0;

	for (int printing = 0; printing <= 1; printing++) {
		for (size_t i = 0; i < set->count; i++) {
			if (!is_listed(&set->changes[i], &counts[i]))
				continue;
			cleanup_free char *name = display_name(&set->changes[i], " => ", out);
			size_t lines = counts[i].added + counts[i].removed;

			if (!printing) {
				width = strlen(name) > width && strlen(name) <= WIDEST_NAME ? strlen(name)
											    : width;
				most = lines > most ? lines : most;
			} else if (counts[i].binary) {
				fprintf(out->stream, " %-*s |   Bin\n", (int)width, name);
			} else {
				fprintf(out->stream, " %-*s | %5zu ", (int)width, name, lines);
				print_bar(out, PAINT_NEW, '+', counts[i].added, most);
				print_bar(out, PAINT_OLD, '-', counts[i].removed, most);
				fputc('\n', out->stream);
			}
		}
	}
}

struct showing {
	const struct change_set *set, *shown;
	enum diff_format format;
	const struct output *out;
	struct line_counts *counts, *total;
};

/* A file's patch, made before its turn. */
struct early_patch {
	char *text;
	size_t length;
	bool is_made;
};

static void early_patch_free(void *slot)
{
	free(((struct early_patch *)slot)->text);
}

static int compare(const struct showing *showing, size_t index, const struct output *out, struct error *err)
{
	const struct file_diff diff = change_diff(&showing->shown->changes[index]);

	showing->counts[index] = (struct line_counts){ 0 };
	return (showing->format == FORMAT_PATCH ? show_patch : show_count)(out, showing->set->objects, &diff,
									   &showing->counts[index], err);
}

static void compare_ahead(void *context, size_t index, void *slot)
{
	const struct showing *showing = context;
	const struct change *change = &showing->shown->changes[index];
	const struct file_diff diff = change_diff(change);
	struct early_patch *patch = slot;
	struct output own = *showing->out;
	struct error ignored;

	if (!is_shown(change) || !file_diff_suits_thread(showing->set->objects, &diff, own.style) ||
	    !(own.stream = open_memstream(&patch->text, &patch->length)))
		return;
	patch->is_made = compare(showing, index, &own, &ignored) == 0 && !ferror(own.stream);
	patch->is_made &= fclose(own.stream) == 0;
}

static int show_in_turn(void *context, size_t index, void *slot, struct error *err)
{
	const struct showing *showing = context;
	const struct change *change = &showing->shown->changes[index];
	const struct line_counts *counts = &showing->counts[index];
	const struct early_patch *patch = slot;

	if (!is_shown(change))
		return 0;
	if (patch->is_made)
		fwrite(patch->text, 1, patch->length, showing->out->stream);
	else if (compare(showing, index, showing->out, err) < 0)
		return -1;
	struct change *own = counts->partly_shown ? change_set_find(showing->set, change->path) : NULL;

	if (own)
		own->partly_shown = true;
	showing->total->added += counts->added;
	showing->total->removed += counts->removed;
	if (showing->format == FORMAT_NAME_STATUS && is_listed(change, counts))
		print_name_status(change, showing->out);
	if (showing->format == FORMAT_NAME_ONLY && is_listed(change, counts))
		print_name(change, showing->out);
	return 0;
}

int show_changes(const struct change_set *set, enum diff_format format, const struct output *out,
		 struct line_counts *total, struct error *err)
{
	const struct change_set shown = change_set_shown(set);
	cleanup_free struct line_counts *counts = xcalloc(shown.count, sizeof(*counts));
	struct showing showing = { set, &shown, format, out, counts, total };
	const struct ahead job = { shown.count,	 sizeof(struct early_patch),
				   &showing,	 compare_ahead,
				   show_in_turn, early_patch_free };

	if (threads_work_ahead(&job, err) < 0)
		return -1;
	if (format == FORMAT_STAT)
		print_stat(&shown, counts, out);
	return format == FORMAT_LOG ? log_print(set, out, err) : 0;
}

int show_into(const struct change_set *set, enum diff_format format, struct buf *text, struct error *err)
{
	const struct output out = { .stream = open_memstream(&text->data, &text->length) };
	struct line_counts ignored = { 0 };

	if (!out.stream)
		return error_sys(err, "cannot make the patch");
	int result = show_changes(set, format, &out, &ignored, err);

	return fclose(out.stream) != 0 && result == 0 ? error_sys(err, "cannot make the patch") : result;
}
