/* Paths that the box's commits treat differently from its files: those that it has untracked, or that came
 * and went. */
#include "parts.h"

void history_touched(const struct history *history, struct strv *paths)
{
	array_each (commit, history->commits, history->trouble ? 0 : history->count)
		array_each (entry, commit->entries, commit->entry_count)
			if (version_has_blob(&entry->before) || version_has_blob(&entry->after))
				strv_add(paths, entry->path);
	strv_sort(paths);
}

static bool is_in_index(const struct scan *scan, const char *path)
{
	const struct history *history = &scan->set.history;

	return strv_has_sorted(&history->added, path) || (tracked_find(&scan->tracked, path) != NOT_TRACKED &&
							  !strv_has_sorted(&history->removed, path));
}

static bool project_lacks(const struct scan *scan, const char *path)
{
	cleanup_free char *name = xformat("%s:%s", scan->branch ? scan->branch : "HEAD", path), *id = NULL;
	struct error ignored;

	return git_resolve(root_path(scan->root), name, &id, &ignored) == 0 && !id;
}

/* A file that has stayed on disk since its untracking landed is new to git, though not to the baseline. */
static void mark_tracked_again(struct scan *scan)
{
	const struct history *history = &scan->set.history;
	cleanup_free bool *met = xcalloc(scan->set.count, sizeof(*met));

	array_each (commit, history->commits, history->trouble ? 0 : history->count) {
		array_each (entry, commit->entries, commit->entry_count) {
			struct change *change = change_set_find(&scan->set, entry->path);

			if (!change || met[change - scan->set.changes])
				continue;
			met[change - scan->set.changes] = true;
			if (!entry->before.mode && version_has_blob(&change->after) && change->in_baseline &&
			    history->linear && tracked_find(&scan->tracked, change->path) != NOT_TRACKED &&
			    is_in_index(scan, change->path) &&
			    version_equal(&change->before, &entry->after) &&
			    project_lacks(scan, change->path))
				change->before.mode = 0;
		}
	}
}

void passing_mark(struct scan *scan)
{
	const struct history *history = &scan->set.history;

	for (size_t i = history->trouble ? 0 : history->count; i-- > 0;) {
		array_each (entry, history->commits[i].entries, history->commits[i].entry_count) {
			struct change *change = change_set_find(&scan->set, entry->path);

			if (!change || change->in_history)
				continue;
			change->in_history = true;
			change->stays_on_disk = !scan->set.ref && !scan->keeps_files && !entry->after.mode &&
						change->before.mode &&
						(change->in_baseline ||
						 tracked_find(&scan->tracked, change->path) != NOT_TRACKED) &&
						version_has_blob(&change->after) &&
						!is_in_index(scan, change->path);
			if (change->stays_on_disk)
				change->after.mode = 0;
		}
	}
	if (!scan->set.ref && !scan->keeps_files)
		mark_tracked_again(scan);
}

static bool is_detour(const struct change_set *set, const struct change *change,
		      const struct commit_entry *entry)
{
	const struct rule *rule = verdict_judge(change->path, &change->facts, &set->selection);

	return change->gone && change->before.mode && !(rule && rule->by_place) && !entry->given &&
	       !entry->inherited && version_has_blob(&entry->after) &&
	       !version_equal(&entry->after, &change->before);
}

void passing_judge(struct change_set *set)
{
	array_each (change, set->changes, set->count)
		change->came_and_went = change->changed_back = false;
	/* Only a file that an own commit adds has come: one from the project's history may be edited or
	 * removed. */
	array_each (commit, set->history.commits, set->history.count) {
		array_each (entry, commit->entries, commit->entry_count) {
			struct change *change = change_set_find(set, entry->path);

			if (change && entry->after.mode && !entry->before.mode && !entry->given &&
			    !entry->inherited)
				change->came_and_went = change->gone && !change->before.mode;
			if (change && !set->history.trouble && is_detour(set, change, entry))
				change->changed_back = true;
		}
	}
	/* A file that was renamed is still there, and its earlier names are part of its history. */
	for (size_t i = set->history.commits ? set->history.count : 0; i-- > 0;) {
		array_each (entry, set->history.commits[i].entries, set->history.commits[i].entry_count) {
			struct change *from = entry->moved_to ? change_set_find(set, entry->path) : NULL;
			const struct change *to = from ? change_set_find(set, entry->moved_to) : NULL;

			if (to && !to->came_and_went && (to->gone || change_lands(to)))
				from->came_and_went = false;
		}
	}
}
