/* Gives git back the contents that the index is to name and no commit has, as it may have pruned them. */
#include <fcntl.h>

#include "box/escape.h"
#include "box/fs.h"
#include "checkout.h"

static int write_object(const struct move *move, const struct version *version, struct error *err)
{
	cleanup_buf struct buf content = { 0 };

	if (ledger_get_blob(move->store, version, &content, err) < 0)
		return -1;
	return git_run(&(struct git_call){ .dir = move->landing->project,
					   .args = GIT_ARGS("-c", git_setting_to_sync_objects(),
							    "hash-object", "-w", "--no-filters", "--stdin"),
					   .input = &content,
					   .lock = move->lock },
		       err);
}

int staged_restore(const struct move *move, struct error *err)
{
	const struct landing *landing = move->landing;
	cleanup_strv struct strv fans = { 0 };

	array_each (step, landing->steps, landing->step_count) {
		const struct version *to = move_to(move, step);

		if (step->kind != STEP_STAGED || !to->mode)
			continue;
		if (write_object(move, to, err) < 0)
			return -1;
		strv_addf(&fans, "objects/%.2s", version_id(to).text);
	}
	if (!fans.count)
		return 0;
	cleanup_close int dir = open(landing->common_dir, O_PATH | O_DIRECTORY | O_CLOEXEC);

	if (dir < 0 || fs_sync_changes(dir, &fans) < 0)
		return error_sys(err, "cannot write in %s", landing->common_dir);
	return 0;
}

/* The ids that the commit before the landing has in the paths that it changed. In a partial clone, to ask for
 * one of those could fetch it. */
static int add_committed(const struct landing *landing, struct strv *ids, struct error *err)
{
	cleanup_buf struct buf output = { 0 };
	const struct git_call call = { .dir = landing->project,
				       .args = GIT_ARGS("diff-tree", "-r", "-z", "--raw", "--no-renames",
							landing->old_head, landing->new_head, "--"),
				       .output = &output };
	size_t at = 0;

	if (landing->old_head && git_run(&call, err) < 0)
		return -1;
	/* Each change is followed by its path. */
	for (const char *field; (field = buf_next_field(&output, &at)); buf_next_field(&output, &at)) {
		struct version before, after;

		if (version_parse_change(field, &before, &after))
			strv_add(ids, version_id(&before).text);
	}
	return 0;
}

/* The paths whose entries are to name what neither that commit nor the journal has, and those ids as lines.
 */
static int find_unkept(const struct move *move, struct strv *paths, struct buf *ids, struct error *err)
{
	const struct landing *landing = move->landing;
	cleanup_strv struct strv kept = { 0 };

	if (add_committed(landing, &kept, err) < 0)
		return -1;
	array_each (step, landing->steps, landing->step_count)
		if (step->kind == STEP_STAGED)
			strv_add(&kept, version_id(move_to(move, step)).text);
	strv_sort(&kept);
	array_each (step, landing->steps, landing->step_count) {
		const struct version *to = move_to(move, step);

		if (step->kind != STEP_INDEX || !version_has_blob(to) || (to->mode & MODE_INTENT_TO_ADD) ||
		    strv_has_sorted(&kept, version_id(to).text))
			continue;
		strv_add(paths, step->path);
		buf_printf(ids, "%s\n", version_id(to).text);
	}
	return 0;
}

/* The journal of release 0.1 has no copy of what was staged. */
int staged_check(const struct move *move, struct error *err)
{
	cleanup_strv struct strv asked = { 0 }, answers = { 0 }, gone = { 0 };
	cleanup_buf struct buf ids = { 0 }, output = { 0 };
	const struct git_call call = { .dir = move->landing->project,
				       .args = GIT_ARGS("cat-file", "--batch-check", "--buffer"),
				       .input = &ids,
				       .output = &output };

	if (!move->landing->new_head || !move->landing->step_count)
		return 0;
	if (find_unkept(move, &asked, &ids, err) < 0 || (asked.count && git_run(&call, err) < 0))
		return -1;
	strv_split(&answers, buf_text(&output), "\n");
	for (size_t i = 0; i < asked.count; i++)
		if (i >= answers.count || str_ends(answers.items[i], " missing"))
			strv_add(&gone, asked.items[i]);
	if (!gone.count)
		return 0;
	cleanup_free char *names = escape_list(&gone);

	error_set(err, "git no longer has what you had staged of %s", names);
	return error_hint(err, "Nothing was changed. 'git revert' takes the commits back.");
}
