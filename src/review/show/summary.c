/* What follows the patch: totals, paths to check, paths that stay. */
#include <string.h>

#include "box/escape.h"
#include "box/held_groups.h"
#include "others.h"

#define CACHES_NAMED 4
#define OTHERS_NAMED 20

static void print_row(const struct output *out, const char *color, const char *word, const char *subject,
		      const char *text)
{
	fprintf(out->stream, "%s%-7s%s %-23s %s\n", output_color(out, color), word,
		output_color(out, TERM_RESET), subject, text);
}

static void print_since(const struct change_set *set, const struct line_counts *total,
			const struct output *out)
{
	const struct change_set shown = change_set_shown(set);
	size_t files = change_set_tally(&shown).landing;

	if (files)
		fprintf(out->stream, "Since your review: %zu file%s changed, +%zu -%zu\n", files,
			str_plural(files), total->added, total->removed);
	else
		fputs("No file has changed since your review.\n", out->stream);
}

static void print_totals(const struct change_set *set, const struct line_counts *total,
			 const struct output *out)
{
	struct tally tally = change_set_tally(set);

	if (set->history.brought.count && !set->selection.paths.count) {
		cleanup_free char *name = escape_name(set->history.brought_from);
		size_t count = set->history.brought_count;

		fprintf(out->stream, "%zu commit%s of %s come%s along unchanged.\n", count, str_plural(count),
			name, count == 1 ? "s" : "");
	}
	if (set->was_reviewed)
		print_since(set, total, out);
	if (!tally.landing || set->was_reviewed) {
		fputs(change_set_lands(set) ? "" : "Nothing to land.\n", out->stream);
		return;
	}
	if (set->shows_since)
		fputs("You have not reviewed any of this yet.\n", out->stream);
	if (tally.commits)
		fprintf(out->stream, "%zu commit%s%s: ", tally.commits, str_plural(tally.commits),
			tally.uncommitted ? " and uncommitted work" : "");
	fprintf(out->stream, "%zu file%s changed, +%zu -%zu\n", tally.landing, str_plural(tally.landing),
		total->added, total->removed);
}

static void print_flags(const struct change *change, const struct output *out)
{
	array_each (flag, change->flags, change->flag_count) {
		cleanup_free char *subject = xstrndup(change->path, flag->length),
				  *name = show_path(out, subject);

		print_row(out, TERM_YELLOW, "check", name, flag->text);
	}
}

static bool is_directory(const struct held_group *group)
{
	return str_ends(group->path, "/");
}

/* What a build or a test run leaves about, unless someone went to the trouble of adding it. */
static bool is_litter(const struct held_group *group)
{
	enum fact fact = group->first->rule->fact;

	return (fact == FACT_IGNORED || fact == FACT_BYTECODE) && !group->box_tracks;
}

static void print_group(const struct held_group *group, const struct output *out)
{
	const struct change *first = group->first;
	cleanup_free char *name = show_path(out, group->path);
	cleanup_free char *from =
		first->pair && !is_directory(group) ? show_path(out, first->pair->path) : NULL;
	cleanup_buf struct buf subject = { 0 };
	bool never = first->rule->verdict == VERDICT_NEVER;

	buf_printf(&subject, "%s%s%s", from ? from : "", from ? " => " : "", name);
	if (is_directory(group))
		buf_printf(&subject, " (%zu file%s)", group->files, str_plural(group->files));
	if (!group->mixed_status && !first->after.mode)
		buf_puts(&subject, " (deleted)");
	print_row(out, never ? TERM_BOLD TERM_RED : TERM_CYAN, verdict_name(first->rule), buf_text(&subject),
		  first->rule->text);
}

static void print_litter(const struct held_groups *groups, const struct output *out)
{
	cleanup_buf struct buf subject = { 0 };
	const struct held_group *last = NULL;
	size_t count = 0, files = 0;

	array_each (group, groups->items, groups->count) {
		if (!is_litter(group))
			continue;
		cleanup_free char *name = show_path(out, group->path);

		if (count < CACHES_NAMED)
			buf_printf(&subject, "%s%s", count ? ", " : "", name);
		count++;
		files += group->files;
		last = group;
	}
	if (count == 1)
		print_group(last, out);
	if (count <= 1)
		return;
	if (count > CACHES_NAMED)
		buf_printf(&subject, " and %zu more", count - CACHES_NAMED);
	buf_printf(&subject, " (%zu files)", files);
	print_row(out, TERM_CYAN, "held", buf_text(&subject), "ignored, or caches (--json lists them)");
}

static void print_came_and_went(const struct change_set *set, const struct output *out)
{
	cleanup_strv struct strv paths = { 0 };

	array_each (change, set->changes, set->count)
		if (change->came_and_went && change->selected)
			strv_add_owned(&paths, change_set_name(set, change->path));
	cleanup_free char *names = escape_list(&paths);

	if (paths.count && !set->selection.exact)
		print_row(out, TERM_CYAN, "held", names,
			  "came and went in the commits (--log shows it, --exact lands it)");
}

/* No patch shows these, though their versions land with the commits. */
static void print_changed_back(const struct change_set *set, const struct output *out)
{
	cleanup_strv struct strv paths = { 0 };

	array_each (change, set->changes, set->selection.paths.count ? 0 : set->count)
		if (change->changed_back)
			strv_add_owned(&paths, change_set_name(set, change->path));
	cleanup_free char *names = escape_list(&paths);

	if (paths.count && change_set_lands(set))
		print_row(out, TERM_YELLOW, "check", names,
			  "changed only in the commits (--log shows it, --exclude leaves it out)");
}

static void print_partly_shown(const struct change_set *set, const struct output *out)
{
	cleanup_strv struct strv paths = { 0 };

	array_each (change, set->changes, set->count)
		if (change->partly_shown)
			strv_add_owned(&paths, change_set_name(set, change->path));
	cleanup_free char *names = escape_list(&paths);

	if (paths.count)
		fprintf(out->stream,
			"Not reviewed, as -w or --word-diff has hidden a change: %s\n"
			"To see what is left: box diff %s --since-review\n",
			names, set->box);
}

static void print_others(const struct change_set *set, const struct output *out)
{
	const struct other_refs *others = &set->others;
	cleanup_free char *hint = others_hint(set);
	cleanup_free char *trouble = others->trouble ? escape_name(others->trouble) : NULL;

	array_each (other, others->items, others->count < OTHERS_NAMED ? others->count : OTHERS_NAMED) {
		cleanup_free char *name = escape_name(other->name), *text = other_text(other);

		print_row(out, TERM_YELLOW, "other", name, text);
	}
	if (others->count > OTHERS_NAMED)
		fprintf(out->stream, "and %zu more (--json lists them)\n", others->count - OTHERS_NAMED);
	if (hint)
		fprintf(out->stream, "%s\n", hint);
	if (trouble)
		fprintf(out->stream, "The box may have work that is not on its HEAD: %s.\n", trouble);
}

void show_summary(const struct change_set *set, const struct line_counts *total, const struct output *out)
{
	cleanup_groups struct held_groups groups = { 0 };

	print_totals(set, total, out);
	array_each (change, set->changes, set->count)
		print_flags(change, out);
	print_changed_back(set, out);
	held_groups_find(set, &groups);
	array_each (group, groups.items, groups.count)
		if (group->first->rule->verdict == VERDICT_HELD && !is_litter(group))
			print_group(group, out);
	print_litter(&groups, out);
	array_each (group, groups.items, groups.count)
		if (group->first->rule->verdict == VERDICT_NEVER)
			print_group(group, out);
	if (set->history.trouble && change_set_tally(set).landing)
		fprintf(out->stream, "The box's work lands as one commit: %s.\n", set->history.trouble);
	if (set->history.unreadable)
		fputs("New files count as untracked (-u lands them).\n", out->stream);
	print_came_and_went(set, out);
	print_others(set, out);
	print_partly_shown(set, out);
}
