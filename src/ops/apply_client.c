#include "apply_client.h"

#include "box/escape.h"

static void list_uncommitted(const struct apply_job *job, struct strv *paths)
{
	array_each (part, job->parts, job->request->land.branch ? 0 : job->part_count) {
		const struct change_set *set = part->source.set;

		array_each (change, set->changes, set->count)
			if (change_lands(change) &&
			    (change->drops_user || (!part->source.root->git_dir && change->before.mode)))
				strv_add_owned(paths, change_set_name(set, change->path));
	}
}

int apply_guard_client(const struct apply_job *job, struct error *err)
{
	cleanup_strv struct strv paths = { 0 };

	list_uncommitted(job, &paths);
	if (!paths.count || job->request->land.dry_run)
		return 0;
	if (!job->session->client)
		return session_take_over(job->session, job->box, err);
	cleanup_free char *names = escape_list(&paths);

	error_set(err,
		  "it would replace what the user has not committed in %s, and only the user can land that",
		  names);
	return error_hint(err, "Nothing was changed. Review it with 'box diff %s'.", job->box->name);
}
