/* Fetches the versions that the box's commits have, and judges each as if it were the last. */
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "box/convert.h"
#include "parts.h"

/* `git cat-file --batch` prints "ID blob SIZE\n", the bytes and "\n" for each, or "ID missing\n". */
static int take_blobs(struct scan *scan, FILE *answers, struct error *err)
{
	char header[128];

	while (fgets(header, sizeof(header), answers)) {
		const char *last = strrchr(header, ' ');
		cleanup_buf struct buf blob = { 0 };
		struct oid id;

		if (!last || str_equal(last, " missing\n"))
			continue;
		unsigned long long size = strtoull(last, NULL, 10);

		if (size > LIMIT_GIT_OUTPUT)
			break;
		if (size > LIMIT_FILE_SIZE) {
			fseeko(answers, (off_t)size + 1, SEEK_CUR);
			continue;
		}
		if (fread(buf_reserve(&blob, size + 1), 1, size + 1, answers) != size + 1)
			break;
		if (objects_put(scan->set.objects, GIT_OBJECT_BLOB, blob.data, size, &id, err) < 0)
			return -1;
	}
	return 0;
}

void blobs_want(const struct scan *scan, const struct version *version, struct id_list *wanted)
{
	if (version_has_blob(version) && !objects_has(scan->set.objects, &version->id, GIT_OBJECT_BLOB))
		id_list_add(wanted, &version->id);
}

int blobs_fetch(struct scan *scan, const struct id_list *wanted, struct error *err)
{
	cleanup_buf struct buf ids = { 0 };
	cleanup_close int output = -1;

	array_each (id, wanted->items, wanted->count)
		buf_printf(&ids, "%s\n", oid_text(id).text);
	if (!ids.length || scan->set.history.trouble)
		return 0;
	if (history_ask(scan, GIT_ARGS("git", "cat-file", "--batch"), &ids, LIMIT_GIT_OUTPUT, &output, err) <
	    0)
		return -1;
	if (output < 0) {
		scan->set.history.trouble =
			xformat("the files in its commits cannot be read (%s)", err->message);
		return 0;
	}
	FILE *answers = fdopen(output, "r");

	if (!answers)
		return error_sys(err, "cannot read a temporary file");
	fd_take(&output);
	int result = take_blobs(scan, answers, err);

	fclose(answers);
	return result;
}

/* The same verdict as for the final state, on the version that a commit has. */
static int judge_version(struct scan *scan, const struct change *change, struct commit_entry *entry,
			 struct error *err)
{
	static const enum fact of_content[] = { FACT_LINK_LEADS_OUT, FACT_CONFLICT_MARKERS,
						FACT_KEEPS_CONTENT, FACT_BINARY };
	cleanup_buf struct buf before = { 0 }, after = { 0 };
	const struct version shown = commit_entry_shown(entry);
	struct facts facts = change->facts;

	if (entry->after.mode == GIT_FILEMODE_COMMIT) {
		entry->viewable = facts_have(&facts, FACT_SUBMODULE);
		return 0;
	}
	if (entry->after.mode && !objects_has(scan->set.objects, &shown.id, GIT_OBJECT_BLOB)) {
		entry->viewable = false;
		return 0;
	}
	if (version_read(scan->set.objects, &change->before, &before, err) < 0 ||
	    version_read(scan->set.objects, &shown, &after, err) < 0)
		return -1;
	array_each (fact, of_content, COUNT(of_content))
		facts_remove(&facts, *fact);
	/* The final state has settled whether the path is tracked. */
	facts_remove(&facts, FACT_UNTRACKED);
	content_judge(scan, entry->path, entry->after.mode, &before, &after, &facts);
	const struct rule *rule = verdict_judge(entry->path, &facts, &scan->set.selection);

	entry->viewable = !rule;
	entry->held = rule ? rule->text : NULL;
	return 0;
}

/* Whether a commit's version is worth fetching. A path that ends as it began is judged only by its versions.
 */
static bool may_land(const struct scan *scan, const struct change *change, struct commit_entry *entry)
{
	if (!change || !change->selected)
		return false;
	const struct rule *rule = change->gone
					  ? verdict_judge(change->path, &change->facts, &scan->set.selection)
					  : change->rule;

	if (change->gone && rule && !rule->by_place)
		rule = NULL;
	entry->held = rule ? rule->text : NULL;
	return !rule && (change->loaded || !change->before.mode);
}

static int judge_entry(struct scan *scan, struct commit_entry *entry, struct error *err)
{
	const struct change *change = change_set_find(&scan->set, entry->path);
	const struct version shown = commit_entry_shown(entry);
	bool is_final =
		change && change->loaded && entry->after.mode && version_equal(&shown, &change->after);

	/* What the project has already is nothing to hold. */
	if ((entry->given && (!change || change->gone)) || (is_final && change->gone))
		entry->viewable = true;
	else if (change && entry->viewable && !is_final && entry->after.mode &&
		 judge_version(scan, change, entry, err) < 0)
		return -1;
	entry->viewable &= !scan->set.history.trouble;
	/* The user has kept this version out once, and no diff shows it any more. */
	if (entry->left_out && entry->viewable && !scan->set.selection.exact &&
	    !(change && version_equal(&shown, &change->after))) {
		entry->viewable = false;
		entry->held = "left out when the commit landed";
	}
	entry->usable = entry->viewable && (!change || !change->came_and_went || scan->set.selection.exact);
	entry->viewable &= entry->usable || scan->logs_all;
	return 0;
}

int scan_load_commits(struct scan *scan, struct error *err)
{
	struct history *history = &scan->set.history;
	cleanup_ids struct id_list wanted = { 0 };

	array_each (commit, history->commits, history->count) {
		array_each (entry, commit->entries, commit->entry_count) {
			struct change *change = change_set_find(&scan->set, entry->path);

			entry->viewable = may_land(scan, change, entry);
			if (entry->viewable || is_attributes_file(entry->path))
				blobs_want(scan, &entry->after, &wanted);
		}
	}
	if (blobs_fetch(scan, &wanted, err) < 0)
		return -1;
	filtered_fetch(scan);
	array_each (commit, history->commits, history->count)
		array_each (entry, commit->entries, commit->entry_count)
			if (judge_entry(scan, entry, err) < 0)
				return -1;
	history->loaded = true;
	return 0;
}
