/* Finding, ordering and freeing what a change set holds. */
#include <stdlib.h>
#include <string.h>

#include "box/change_set.h"

void selection_free(struct selection *selection)
{
	pathspecs_free(&selection->paths);
	pathspecs_free(&selection->includes);
	pathspecs_free(&selection->excludes);
	mem_free_pointer(&selection->inside);
}

void change_clear_flags(struct change *change)
{
	array_each (flag, change->flags, change->flag_count)
		free(flag->text);
	mem_free_pointer(&change->flags);
	change->flag_count = 0;
}

static void change_free(struct change *change)
{
	change_clear_flags(change);
	free(change->path);
	free(change->encoding);
}

static int compare_changes(const void *a, const void *b)
{
	return strcmp(((const struct change *)a)->path, ((const struct change *)b)->path);
}

void change_set_settle(struct change_set *set)
{
	size_t kept = 0;

	array_sort(set->changes, set->count, sizeof(*set->changes), compare_changes);
	array_each (change, set->changes, set->count) {
		if ((change->gone && !change->in_history) ||
		    (kept && str_equal(set->changes[kept - 1].path, change->path)))
			change_free(change);
		else
			set->changes[kept++] = *change;
	}
	set->count = kept;
}

struct change *change_set_find(const struct change_set *set, const char *path)
{
	return array_find(&(struct change){ .path = (char *)path }, set->changes, set->count,
			  sizeof(*set->changes), compare_changes);
}

struct change_set change_set_shown(const struct change_set *set)
{
	struct change_set shown = *set;

	if (set->shows_since) {
		shown.changes = set->since;
		shown.count = set->since_count;
	}
	return shown;
}

char *change_set_name(const struct change_set *set, const char *path)
{
	return path_join(set->place ? set->place : "", path);
}

void change_set_label_lines(const struct change_set *set, const struct strv *lines, struct strv *all)
{
	strv_each (line, lines)
		strv_add_owned(all, set->place ? xformat("in %s: %s", set->place, *line) : xstrdup(*line));
}

static void free_entries(struct commit_entry *entries, size_t count)
{
	array_each (entry, entries, count) {
		free(entry->path);
		free(entry->moved_to);
	}
	free(entries);
}

void commit_free(struct commit *commit)
{
	free_entries(commit->entries, commit->entry_count);
	free(commit->id);
	free(commit->name);
	free(commit->email);
	free(commit->message);
	free(commit->committer);
	free(commit->headers);
	free(commit->object);
	strv_free(&commit->parents);
}

void history_free(struct history *history)
{
	array_each (commit, history->commits, history->count)
		commit_free(commit);
	free_entries(history->submodules, history->submodule_count);
	free(history->commits);
	free(history->head);
	free(history->branch);
	free(history->stash);
	free(history->brought_from);
	strv_free(&history->bases);
	strv_free(&history->brought);
	strv_free(&history->removed);
	free(history->trouble);
	strv_free(&history->added);
	strv_free(&history->sparse);
}

void change_set_free(struct change_set *set)
{
	array_each (change, set->changes, set->count)
		change_free(change);
	free(set->changes);
	array_each (change, set->since, set->since_count)
		free(change->path);
	free(set->since);
	array_each (other, set->others.items, set->others.count)
		free(other->name);
	free(set->others.items);
	free(set->others.trouble);
	free(set->box);
	free(set->project);
	free(set->place);
	free(set->tip);
	free(set->ref);
	strv_free(&set->shifted);
	history_free(&set->history);
	ledger_rows_free(&set->baseline);
	selection_free(&set->selection);
	objects_close(&set->objects);
	*set = (struct change_set){ 0 };
}

void change_sets_free(struct change_sets *sets)
{
	array_each (set, sets->items, sets->count)
		change_set_free(set);
	free(sets->items);
	*sets = (struct change_sets){ 0 };
}
