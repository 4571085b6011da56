#include "apply_rehearsal.h"

#include <stdlib.h>
#include <string.h>

#include "box/journal.h"

/* Planning converts the commits' versions and maps submodule pointers where they are, so it needs a copy. */
static void keep_versions(struct apply_part *part)
{
	const struct change_set *set = part->source.set;

	if (part->versions.length)
		return;
	buf_add(&part->versions, set->changes, set->count * sizeof(*set->changes));
	array_each (commit, set->history.commits, set->history.count)
		if (commit->entry_count)
			buf_add(&part->versions, commit->entries,
				commit->entry_count * sizeof(*commit->entries));
}

static const char *put_back(void *to, const char *from, size_t size)
{
	if (size)
		memcpy(to, from, size);
	return from + size;
}

void apply_forget_plans(const struct apply_job *job)
{
	array_each (part, job->parts, job->part_count) {
		const struct change_set *set = part->source.set;

		land_plan_free(&part->plan);
		landed_list_free(&part->shares);
		ledger_rows_free(&part->pointers);
		part->new_head = NULL;
		part->moved = false;
		free(part->result->ref);
		*part->result = (struct land_result){ 0 };
		if (!part->versions.length)
			continue;
		const char *at =
			put_back(set->changes, part->versions.data, set->count * sizeof(*set->changes));

		array_each (commit, set->history.commits, set->history.count)
			at = put_back(commit->entries, at, commit->entry_count * sizeof(*commit->entries));
	}
}

int rehearsal_start(struct rehearsal *rehearsal, struct apply_job *job, struct error *err)
{
	cleanup_close int lock = journal_lock_roots(job->session->store, &job->box->state, err);
	struct apply_job dry = *job;
	int status = lock < 0 ? -1 : 0;

	*rehearsal = (struct rehearsal){ .job = job, .request = *job->request };
	rehearsal->request.land.dry_run = true;
	dry.request = &rehearsal->request;
	/* What there is to say of a plan is said of the one that lands. */
	struct listener listener = notice_listen((struct listener){ 0 });

	array_each (part, job->parts, job->part_count) {
		keep_versions(part);
		mem_free_pointer(&part->checked);
		if (status == 0 && apply_plan(&dry, part, err) < 0)
			status = scans_blame(&job->scans, part->root, err);
	}
	notice_listen(listener);
	return status < 0 && !err->hint[0] ? error_hint(err, "Nothing was changed.") : status;
}

static bool has_part(const struct apply_job *job, const struct root *root)
{
	array_each (part, job->parts, job->part_count)
		if (str_equal(part->source.set->project, root_path(root)))
			return true;
	return false;
}

int rehearsal_find_outcomes(struct rehearsal *rehearsal, struct error *err)
{
	const struct apply_job *job = rehearsal->job;

	array_each (part, job->parts, job->part_count) {
		part->checked = outcome_stamp(part->plan);
		if (outcome_of_plan(array_push(rehearsal->outcomes, rehearsal->outcome_count), part->plan,
				    err) < 0)
			return scans_blame(&job->scans, part->root, err);
	}
	state_each_root (root, &job->box->state)
		if (!has_part(job, root) &&
		    outcome_of_root(array_push(rehearsal->outcomes, rehearsal->outcome_count),
				    job->session->store, root, &job->request->land, err) < 0)
			return -1;
	return 0;
}

int rehearsal_others_moved(const struct rehearsal *rehearsal, struct error *err)
{
	const struct apply_job *job = rehearsal->job;

	array_each (then, rehearsal->outcomes, rehearsal->outcome_count) {
		CLEANUP(outcome_close) struct outcome now = { 0 };

		if (then->plan)
			continue;
		if (outcome_of_root(&now, job->session->store, state_find_root(&job->box->state, then->dir),
				    &job->request->land, err) < 0)
			return -1;
		if (!str_equal(now.head, then->head))
			return 1;
	}
	return 0;
}

void rehearsal_end(struct rehearsal *rehearsal)
{
	array_each (outcome, rehearsal->outcomes, rehearsal->outcome_count)
		outcome_close(outcome);
	free(rehearsal->outcomes);
	if (rehearsal->job)
		apply_forget_plans(rehearsal->job);
	*rehearsal = (struct rehearsal){ 0 };
}
