/*
 * The ignore rules that the box has written. Its own git reads them, in confinement. The answer can only hold
 * more back, and only files that no git tracks, so it need not be trusted.
 */
#include <string.h>

#include "box/fs.h"
#include "ignore.h"

static const char script[] = "git check-ignore --no-index --stdin -z || [ $? = 1 ]";

static bool is_in_question(const struct change *change)
{
	return change->after.mode && !change_is_tracked(change) &&
	       !facts_have(&change->facts, FACT_NESTED_REPO) && !ignore_is_settled(change);
}

static bool has_changed(const struct scan *scan, const char *dir, const char *name)
{
	cleanup_free char *path = path_join(dir, name);

	return change_set_find(&scan->set, path) != NULL;
}

static bool has_own_rules(const struct scan *scan, const struct strv *dirs)
{
	strv_each (dir, dirs)
		if (has_changed(scan, *dir, ".gitignore"))
			return true;
	return scan->excludes_written || has_changed(scan, "", ".gitignore");
}

/* That a directory ignores itself is not enough: agents keep their plans and notes in such ones. */
static bool is_cache(const struct scan *scan, const struct strv *ignored, const char *dir)
{
	cleanup_free char *rules = path_join(dir, ".gitignore");
	struct stat st;

	return (has_changed(scan, dir, "CACHEDIR.TAG") ||
		(strcasestr(path_base(dir), "cache") && strv_has_sorted(ignored, rules))) &&
	       stack_find(&scan->snapshot, dir, &st) < 0;
}

static void add_facts(struct change *change, const struct strv *ignored, const struct strv *caches)
{
	path_each_dir (dir, change->path)
		if (strv_has_sorted(caches, dir))
			facts_add(&change->facts, FACT_CACHE, strlen(dir));
	if (!facts_have(&change->facts, FACT_CACHE))
		facts_add(&change->facts, FACT_BOX_IGNORES, ignore_outermost_dir(ignored, change->path));
}

int ignore_judge_own(struct scan *scan, struct error *err)
{
	cleanup_buf struct buf input = { 0 }, output = { 0 };
	cleanup_strv struct strv dirs = { 0 }, ignored = { 0 }, caches = { 0 };
	cleanup_close int answer = -1;
	const char *previous = "";

	array_each (change, scan->set.changes, scan->set.count) {
		if (!is_in_question(change))
			continue;
		ignore_add_path(change->path, previous, &input, &dirs);
		previous = change->path;
	}
	strv_sort(&dirs);
	if (!input.length || scan->set.history.unreadable || !has_own_rules(scan, &dirs))
		return 0;
	ignore_add_dirs(&dirs, &input);
	if (history_ask(scan, GIT_ARGS("sh", "-c", script), &input, input.length + 1, &answer, err) < 0)
		return -1;
	/* With no answer the files stay untracked: they are held, shown under -u, and count as work. */
	if (answer >= 0 && fs_read_all(answer, SIZE_MAX, &output) < 0)
		return error_sys(err, "cannot read a temporary file");
	scan->is_fleeting |= answer < 0;
	ignore_read_answer(&output, &ignored);
	strv_each (dir, &dirs)
		if (is_cache(scan, &ignored, *dir))
			strv_add(&caches, *dir);
	array_each (change, scan->set.changes, scan->set.count)
		if (strv_has_sorted(&ignored, change->path) && is_in_question(change))
			add_facts(change, &ignored, &caches);
	return 0;
}
