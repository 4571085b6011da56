/* Finds the paths at which a box's view may differ from its baseline. Nothing is read but stat data. */
#include <errno.h>
#include <stdlib.h>
#include <string.h>

#include "overlay.h"
#include "parts.h"

unsigned view_mode(const struct scan *scan, const char *path)
{
	return overlay_stat(&(struct overlay){ &scan->upper, &scan->snapshot, NULL, NULL }, path).st_mode;
}

static void add_change(struct scan *scan, const struct overlay *overlay, const char *path, bool is_new,
		       bool in_history)
{
	const struct ledger_row *row = ledger_rows_find(&scan->set.baseline, path);
	const struct upper_entry *entry = upper_find(overlay->upper, path);
	struct stat old = is_new ? (struct stat){ 0 } : overlay_lower_stat(overlay->lower, path),
		    now = overlay_stat(overlay, path);
	struct change change = {
		.before = row ? row->version : (struct version){ .mode = overlay_file_mode(&old) },
		.after.mode = entry && entry->too_deep ? GIT_FILEMODE_TREE : overlay_file_mode(&now),
		.before_size = row ? 0 : (uint64_t)old.st_size,
		.after_size = (uint64_t)now.st_size,
		.in_baseline = row != NULL,
	};

	if ((!change.before.mode && !change.after.mode && !in_history) ||
	    change.before.mode == GIT_FILEMODE_COMMIT)
		return;
	if (change.after.mode == GIT_FILEMODE_TREE)
		facts_add(&change.facts, FACT_TOO_DEEP, 0);
	else if (change.after.mode && !version_has_blob(&change.after))
		facts_add(&change.facts, FACT_SPECIAL, 0);
	else if (S_ISREG(now.st_mode) && (now.st_mode & (S_ISUID | S_ISGID)))
		facts_add(&change.facts, FACT_SETUID, 0);
	change.path = xstrdup(path);
	*array_push(scan->set.changes, scan->set.count) = change;
}

int changes_collect(struct scan *scan, struct error *err)
{
	const struct overlay overlay = { &scan->upper, &scan->snapshot, path_is_git_objects, NULL };
	const char *git_dir = root_git_dir_in(scan->root, root_path(scan->root));
	cleanup_strv struct strv paths = { 0 }, touched = { 0 };
	cleanup_buf struct buf last_new = { 0 };

	if (overlay_candidates(&overlay, &paths, err) < 0)
		return -1;
	/* A new file that has landed and is then deleted leaves no trace in the upper directory. */
	array_each (row, scan->set.baseline.items, scan->set.baseline.count)
		strv_add(&paths, row->path);
	if (!scan->compares_boxes)
		history_touched(&scan->set.history, &touched);
	strv_extend(&paths, &touched);
	strv_sort(&paths);
	strv_each (path, &paths)
		if (!git_dir || !path_below(*path, git_dir) || str_equal(*path, git_dir))
			add_change(scan, &overlay, *path, overlay_is_in_new_dir(&overlay, *path, &last_new),
				   strv_has_sorted(&touched, *path));
	return 0;
}

void changes_add_submodules(struct scan *scan)
{
	cleanup_strv struct strv taken = { 0 };

	array_each (change, scan->set.changes, scan->set.history.submodule_count ? scan->set.count : 0)
		strv_add(&taken, change->path);
	array_each (entry, scan->set.history.submodules, scan->set.history.submodule_count) {
		const struct ledger_row *row = ledger_rows_find(&scan->set.baseline, entry->path);
		struct version before = row ? row->version : entry->before;

		/* This is the one kind of path that comes from the box's index, not from its files. */
		if (!path_is_plain(entry->path) || strv_has_sorted(&taken, entry->path) ||
		    version_has_blob(&before) || version_has_blob(&entry->after) ||
		    version_equal(&before, &entry->after))
			continue;
		struct change *change = array_push(scan->set.changes, scan->set.count);

		*change = (struct change){ .path = xstrdup(entry->path),
					   .before = before,
					   .after = entry->after };
		change->loaded = true;
		change->in_baseline = row != NULL;
		facts_add(&change->facts, FACT_SUBMODULE, 0);
	}
}
