/* The changes in a box's home or system, in each of the formats of 'box diff'. */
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

static void print_package(const struct package_change *package, const struct output *out)
{
	cleanup_free char *name = escape_name(package->name);
	cleanup_free char *before = package->before ? escape_name(package->before) : NULL;
	cleanup_free char *after = package->after ? escape_name(package->after) : NULL;

	if (before && after)
		fprintf(out->stream, "%-10s %s %s, in place of %s\n", "installed", name, after, before);
	else
		fprintf(out->stream, "%-10s %s %s\n", after ? "installed" : "removed", name,
			after ? after : before);
}

int home_diff_print(const struct home_diff *diff, enum diff_format format, const struct output *out,
		    struct error *err)
{
	struct line_counts total = { 0 };
	bool only_names = format == FORMAT_NAME_STATUS || format == FORMAT_NAME_ONLY;

	if (!only_names && show_changes(&diff->patches, format, out, &total, err) < 0)
		return -1;
	array_each (change, diff->changes, diff->count)
		print_line(change, format, out);
	array_each (package, diff->packages.items, only_names ? 0 : diff->packages.count)
		print_package(package, out);
	return 0;
}

static json_t *packages_json(const struct package_changes *packages)
{
	json_t *list = json_array();

	array_each (package, packages->items, packages->count)
		json_array_append_new(list, json_pack("{s:o, s:o, s:o}", "name", json_text(package->name),
						      "before", json_text(package->before), "after",
						      json_text(package->after)));
	return list;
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
	if (diff->is_system)
		return json_pack("{s:s, s:o, s:o}", "box", diff->patches.box, "packages",
				 packages_json(&diff->packages), "changes", changes);
	return json_pack("{s:s, s:o, s:o}", "box", diff->patches.box, "home", json_text(diff->home),
			 "changes", changes);
}
