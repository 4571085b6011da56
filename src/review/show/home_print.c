/* The changes in a box's home, in each of the formats of 'box diff'. */
#include <ctype.h>

#include "box/escape.h"
#include "box/home.h"

static void print_line(const struct home_change *change, enum diff_format format, const struct output *out)
{
	cleanup_free char *name = escape_name(change->path);

	if (format == FORMAT_NAME_STATUS)
		fprintf(out->stream, "%c\t%s\n", toupper(*change->status), name);
	else if (format == FORMAT_NAME_ONLY)
		fprintf(out->stream, "%s\n", name);
	else if (change->files)
		fprintf(out->stream, "%-10s %s (%zu files)\n", change->status, name, change->files);
	else if (change->note)
		fprintf(out->stream, "%-10s %s (%s)\n", change->status, name, change->note->text);
}

int home_diff_print(const struct home_diff *diff, enum diff_format format, const struct output *out,
		    struct error *err)
{
	struct line_counts total = { 0 };

	if (format != FORMAT_NAME_STATUS && format != FORMAT_NAME_ONLY &&
	    show_changes(&diff->patches, format, out, &total, err) < 0)
		return -1;
	array_each (change, diff->changes, diff->count)
		print_line(change, format, out);
	return 0;
}

json_t *home_diff_json(const struct home_diff *diff)
{
	json_t *changes = json_array();

	array_each (change, diff->changes, diff->count)
		json_array_append_new(
			changes,
			json_pack("{s:o, s:s, s:s*, s:o*}", "path", json_text(change->path), "status",
				  change->status, "reason", change->note ? change->note->key : NULL, "files",
				  change->files ? json_integer((json_int_t)change->files) : NULL));
	return json_pack("{s:s, s:o, s:o}", "box", diff->patches.box, "home", json_text(diff->home),
			 "changes", changes);
}
