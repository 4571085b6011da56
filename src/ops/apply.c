/*
 * The work is scanned under the box's lock, which is then let go for as long as the user or a hook decides.
 * What lands is the copy that they were shown. If another command has landed or replaced the work meanwhile,
 * that copy is out of date, and all starts again.
 */
#include <stdlib.h>

#include "apply_job.h"
#include "box/escape.h"
#include "box/fs.h"
#include "box/show.h"
#include "box/turns.h"

#define ATTEMPTS 50

static void job_free(struct apply_job *job)
{
	array_each (part, job->parts, job->part_count) {
		land_plan_free(&part->plan);
		landed_list_free(&part->shares);
		ledger_rows_free(&part->pointers);
		ledger_rows_free(&part->baseline);
		buf_free(&part->versions);
		free(part->checked);
		free(part->branch);
	}
	free(job->parts);
	scans_close(&job->scans);
	box_free(&job->box);
	wordings_free(&job->messages);
	free(job->task);
	free(job->stamp);
	free(job->branch);
}

int apply_check_request(const struct apply_request *apply, struct error *err)
{
	const struct land_request *request = &apply->land;

	if (apply->exact && (request->no_commit || request->squash || apply->select.paths.count))
		return error_usage(err, "--exact goes with none of --no-commit, --squash and paths");
	if (apply->exact && apply->picks)
		return error_usage(err, "--exact and -p do not go together");
	if (request->no_commit && (request->message || request->branch || request->squash))
		return error_usage(err, "--no-commit goes with none of -m, --squash and --branch");
	if (request->message && str_is_blank(request->message))
		return error_usage(err, "the message is empty");
	return apply_check_extras(apply, err);
}

/* Only for this long: the plan asks git again, under the projects' locks. */
static int open_scans(struct apply_job *job, struct error *err)
{
	cleanup_held_answers const bool holding = git_hold_answers();

	git_list_settings_early(job->box->project);
	return scans_open(&job->scans, job->session->store, job->box, err);
}

static int prepare(struct apply_job *job, struct error *err)
{
	const struct apply_request *request = job->request;

	if (session_lock_box(job->session, request->box, LOCK_SHARED, &job->box, err) < 0)
		return -1;
	struct store *store = job->session->store;

	if (store_check_landing(store, job->box, err) < 0 ||
	    scans_choose(&job->scans, store, job->box, &request->select, err) < 0 ||
	    !(job->stamp = apply_stamp(store, &job->box->state, err)))
		return -1;
	job->branch = request->land.branch ? xformat("refs/heads/%s", request->land.branch) : NULL;
	scans_each (one, &job->scans) {
		one->scan.branch = job->branch;
		one->selection.exact = request->exact;
	}
	if (open_scans(job, err) < 0 || (request->picks && apply_narrow(job, err) < 0))
		return -1;
	fd_close(&job->box->lock);
	return apply_offer_untracked(job, err);
}

static void add_part(struct apply_job *job, struct root_scan *one, struct apply_result *result)
{
	if (!one->scan.set.left_out && change_set_lands(&one->scan.set))
		*array_push(job->parts, job->part_count) = (struct apply_part){
			.root = one,
			.source = { job->session->store, job->box, one->root, &one->scan.set, job->task,
				    &job->messages },
			.result = &result->lands[one - job->scans.items],
		};
}

/* A submodule comes before the root that points to it. */
static void find_parts(struct apply_job *job, struct apply_result *result)
{
	size_t roots = job->box->state.root_count;
	cleanup_turns_view struct turns_view turns = { 0 };

	turns_view(job->box, &turns);
	job->task = mem_take(&turns.task);
	result->land_count = job->scans.count;
	result->lands = xcalloc(result->land_count, sizeof(*result->lands));
	for (size_t i = job->scans.count; i > roots; i--)
		add_part(job, &job->scans.items[i - 1], result);
	array_each (one, job->scans.items, roots)
		add_part(job, one, result);
}

static int check_part(const struct land_request *request, struct apply_part *part, struct error *err)
{
	struct scan *scan = &part->root->scan;
	bool replays = !request->no_commit && !request->squash && !scan->set.selection.paths.count;

	if ((request->branch && scan_baseline(scan, &part->baseline, err) < 0) ||
	    land_check(&part->source, request, &part->branch, err) < 0)
		return -1;
	return replays ? scan_load_commits(scan, err) : 0;
}

static int run_pre_apply(const struct apply_job *job, const struct change_set *set, struct error *err)
{
	cleanup_buf struct buf patch = { 0 }, commits = { 0 };

	if (job->request->land.dry_run || !hook_exists("pre-apply"))
		return 0;
	apply_swap_messages(job, set);
	int status = show_into(set, FORMAT_LOG, &commits, err);

	apply_swap_messages(job, set);
	if (status < 0 || show_into(set, FORMAT_PATCH, &patch, err) < 0)
		return -1;
	return workspace_hook(job->box, set->project, "pre-apply", &(struct hook_input){ patch, commits },
			      err);
}

static int check_and_land(struct apply_job *job, struct error *err)
{
	array_each (part, job->parts, job->part_count)
		if (check_part(&job->request->land, part, err) < 0)
			return scans_blame(&job->scans, part->root, err);
	if (apply_guard(job, err) < 0 || apply_take_messages(job, err) < 0)
		return -1;
	array_each (part, job->parts, job->part_count)
		if (run_pre_apply(job, part->source.set, err) < 0)
			return scans_blame(&job->scans, part->root, err);
	return apply_check_and_land(job, err);
}

static char *describe_part(const struct apply_job *job, const struct apply_part *part)
{
	const struct land_result *result = part->result;
	const char *verb = job->request->land.dry_run ? "Would land" : "Landed";
	size_t files = change_set_tally(part->source.set).landing;
	bool several = job->scans.count > 1;
	cleanup_free char *place = fs_abbreviate(part->source.set->project);
	cleanup_free char *where = several ? xformat(" in %s", place) : xstrdup("");

	if (result->unchanged)
		return xformat("%s has all of it already.", several ? place : "The project");
	cleanup_free char *brought =
		result->brought
			? xformat("%zu commit%s of %s%s", result->brought, str_plural(result->brought),
				  part->source.set->history.brought_from, result->commits ? " and " : "")
			: xstrdup("");

	if (result->brought && !result->commits)
		return xformat("%s %s on %s%s.", verb, brought, ref_display_name(result->ref), where);
	if (!result->commits)
		return xformat("%s %zu file%s%s, with no commit.", verb, files, str_plural(files), where);
	return xformat("%s %s%zu commit%s on %s%s (%zu file%s).", verb, brought, result->commits,
		       str_plural(result->commits), ref_display_name(result->ref), where, files,
		       str_plural(files));
}

static char *describe(const struct apply_job *job)
{
	cleanup_strv struct strv sentences = { 0 };

	array_each (part, job->parts, job->part_count)
		strv_add_owned(&sentences, describe_part(job, part));
	return sentences.count ? strv_join(&sentences, " ") : xstrdup("Nothing to land.");
}

static void warn_of_losses(const struct apply_job *job, const struct apply_part *part)
{
	const struct change_set *set = part->source.set;
	cleanup_strv struct strv paths = { 0 };

	if (set->history.trouble && part->result->commits)
		notice_warn("the box's work lands as one commit: %s", set->history.trouble);
	if (set->history.rewritten && part->result->commits)
		notice_warn(
			"the box has rewritten commits that the project has; those stay, and the difference lands on top");
	array_each (change, set->changes, job->request->land.branch ? 0 : set->count)
		if (change_lands(change) && change->drops_user)
			strv_add_owned(&paths, change_set_name(set, change->path));
	cleanup_free char *names = escape_list(&paths);

	if (paths.count)
		notice_warn("the box has changed or removed what you had not committed in %s", names);
}

static void warn_of_other_branch(const struct apply_job *job, const struct apply_part *part)
{
	const char *origin = part->source.root->branch;
	cleanup_free char *place =
		job->scans.count > 1 ? fs_abbreviate(part->source.set->project) : xstrdup("the project");

	if (!job->request->land.branch && !str_equal(origin ? origin : "", part->branch))
		notice_warn("the box was made from %s, but %s is on %s", ref_display_name(origin), place,
			    ref_display_name(part->branch));
}

static int attempt(struct session *session, const struct apply_request *request, struct apply_result *result,
		   struct error *err)
{
	CLEANUP(job_free) struct apply_job job = { .session = session, .request = request, .result = result };

	if (prepare(&job, err) < 0)
		return -1;
	find_parts(&job, result);
	int status = job.part_count ? check_and_land(&job, err) : 0;

	apply_settle_messages(&job, status);
	if (status != 0)
		return status < 0 ? error_wrap(err, "cannot apply '%s'", job.box->name) : status;
	array_each (part, job.parts, job.part_count) {
		warn_of_other_branch(&job, part);
		warn_of_losses(&job, part);
		if (request->land.dry_run)
			land_list_messages(part->plan, &result->messages);
	}
	result->summary = describe(&job);
	result->landed = job.part_count && !request->land.dry_run;
	result->unoffered = apply_name_unoffered(&job);
	if (result->landed) {
		workspace_log(job.box, "apply", "%s", result->summary);
		array_each (part, job.parts, job.part_count)
			workspace_post_hook(job.box, part->source.set->project, "post-apply");
	}
	result->sets = scans_take(&job.scans);
	return 0;
}

int op_apply(struct session *session, const struct apply_request *request, struct apply_result *result,
	     struct error *err)
{
	if (apply_check_request(request, err) < 0)
		return -1;
	for (int i = 0; i < ATTEMPTS; i++) {
		int status = attempt(session, request, result, err);

		if (status != APPLY_AGAIN)
			return status;
		apply_result_free(result);
	}
	error_set(err, "the box keeps being reset or applied by another command");
	return error_hint(err, "Nothing was changed. Try again when that has finished.");
}

void apply_result_free(struct apply_result *result)
{
	change_sets_free(&result->sets);
	array_each (land, result->lands, result->land_count)
		free(land->ref);
	free(result->lands);
	buf_free(&result->check_output);
	wordings_free(&result->messages);
	free(result->summary);
	free(result->unoffered);
	*result = (struct apply_result){ 0 };
}
