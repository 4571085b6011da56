/* The record of what a diff has shown. */
#include "parts.h"

/* The key of a version that only a commit on the way has; no path starts with a slash. NULL for any other. */
static char *passing_key(const struct review *review, const struct commit_entry *entry)
{
	const struct change *change = review_find(review, entry->path);

	if (!change || !change_lands(change) || !entry->after.mode ||
	    version_equal(&entry->after, &change->after))
		return NULL;
	return xformat("/%s/%s", git_oid_tostr_s(&entry->after.id), entry->path);
}

static void add_row(struct ledger_rows *rows, const char *key, const struct version *version, bool shown)
{
	*array_push(rows->items, rows->count) =
		(struct ledger_row){ xstrdup(key), version_to_ledger(version) };
	if (!shown)
		rows->items[rows->count - 1].version.mode = MODE_NOT_SHOWN;
}

int review_record(const struct review *review, const char *branch, bool shown, struct error *err)
{
	cleanup_rows struct ledger_rows rows = { 0 };

	array_each (change, review->changes, review->count)
		if (change_lands(change))
			add_row(&rows, change->path, &change->after, shown);
	array_each (commit, review->history.commits, review->history.count) {
		array_each (entry, commit->entries, commit->entry_count) {
			cleanup_free char *key = passing_key(review, entry);

			if (key)
				add_row(&rows, key, &entry->after, shown);
		}
	}
	return ledger_add_review(review->store, review->state, branch ? branch : "", &rows, err);
}

void review_unseen_versions(const struct review *review, const struct ledger_rows *reviewed,
			    struct strv *paths)
{
	array_each (commit, review->history.commits, review->history.count) {
		array_each (entry, commit->entries, commit->entry_count) {
			cleanup_free char *key = entry->usable ? passing_key(review, entry) : NULL;
			const struct ledger_row *row = key ? ledger_rows_find(reviewed, key) : NULL;

			if (key && (!row || row->version.mode == MODE_NOT_SHOWN))
				strv_add(paths, entry->path);
		}
	}
	strv_sort(paths);
}
