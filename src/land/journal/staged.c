/* Gives git back the contents that the index is to name and no commit has, as it may have pruned them. */
#include <fcntl.h>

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
