/*
 * Lands only what has passed the check and the commit hooks. They run with no lock held, so the landing
 * compares the project with the one that they saw. If it has moved, they run again, on the same scan.
 */
#include <stdlib.h>

#include "apply_rehearsal.h"
#include "box/escape.h"
#include "box/fs.h"

#define MOST_ROUNDS 5

struct check {
	const char *dir;
	char *command;
};

struct checks {
	struct check *items;
	size_t count;
};

static void checks_free(struct checks *checks)
{
	array_each (check, checks->items, checks->count)
		free(check->command);
	free(checks->items);
}

/* From the file as it is now, and from nothing that is kept with the box or in the project. */
static int add_configured(struct checks *checks, const char *dir, struct error *err)
{
	cleanup_options struct options configured = { 0 };

	if (config_load(dir, &configured, err) < 0)
		return -1;
	if (configured.check)
		*array_push(checks->items, checks->count) =
			(struct check){ dir, mem_take(&configured.check) };
	return 0;
}

/* The project's own runs whichever root changes, as it builds on the others. */
static int find_checks(const struct apply_job *job, struct checks *checks, struct error *err)
{
	const struct check_request *request = &job->request->checks;
	const char *project = job->box->project;

	if (request->command)
		*array_push(checks->items, checks->count) =
			(struct check){ project, xstrdup(request->command) };
	if (request->command || request->skip)
		return 0;
	array_each (part, job->parts, job->part_count)
		if (!part->source.root->inside && !str_equal(part->source.set->project, project) &&
		    add_configured(checks, part->source.set->project, err) < 0)
			return -1;
	return add_configured(checks, project, err);
}

static int hint_at_held(const struct apply_job *job, struct error *err)
{
	const char *way_out = job->request->checks.command ? "" : " --no-check lands without the check.";
	const struct selection_request *select = &job->request->select;
	cleanup_strv struct strv held = { 0 };

	if (job->request->picks || select->paths.count || select->excludes.count)
		return error_hint(
			err,
			"Nothing was changed. It ran on only what you chose, and may need more of the box's work.\n"
			"To try all of it: box apply %s --dry-run, with the same check.%s",
			job->box->name, way_out);
	scans_each (one, &job->scans)
		array_each (change, one->scan.set.changes, one->scan.set.count)
			if (change_is_held(change) && !change->rule->is_cache &&
			    !change_is_rename_source(change))
				strv_add_owned(&held, change_set_name(&one->scan.set, change->path));
	cleanup_free char *names = escape_list(&held);

	if (!held.count)
		return error_hint(
			err,
			"Nothing was changed. Mend it in the box, after 'box sync %s' if the project has moved.%s",
			job->box->name, way_out);
	return error_hint(err,
			  "Nothing was changed. It ran without what stays in the box: %.400s\n"
			  "If it needs that, land it too, with -u or --include PATH.%s",
			  names, way_out);
}

static int run_checks(const struct rehearsal *rehearsal, const struct checks *checks, struct error *err)
{
	const struct apply_job *job = rehearsal->job;
	cleanup_throwaway struct throwaway throwaway = { 0 };

	if (checks->count && apply_stage(&throwaway, rehearsal, NULL, err) < 0)
		return -1;
	array_each (check, checks->items, checks->count) {
		cleanup_free char *place = fs_abbreviate(check->dir);
		cleanup_free char *what = str_equal(check->dir, job->box->project)
						  ? xstrdup("the check")
						  : xformat("the check of %s", place);

		notice_info("Running %s in a throwaway box: %s", what, check->command);
		buf_clear(&job->result->check_output);
		int status = apply_run_there(
			&throwaway, job, what,
			(struct throwaway_command){ .script = check->command, .dir = check->dir }, err);

		if (status < 0)
			return -1;
		workspace_log(job->box, "check", "status %d", status);
		if (status > 0) {
			error_set(err, "%s failed with status %d: %s", what, status, check->command);
			return hint_at_held(job, err);
		}
		notice_info("It has passed.");
		job->result->checked = true;
	}
	return 0;
}

/* Returns 1 if a root has moved meanwhile. */
static int try_outcome(struct apply_job *job, const struct checks *checks, struct error *err)
{
	cleanup_rehearsal struct rehearsal rehearsal = { 0 };

	if (rehearsal_start(&rehearsal, job, err) < 0 || rehearsal_find_outcomes(&rehearsal, err) < 0 ||
	    (job->request->checks.verify && apply_verify(&rehearsal, err) < 0) ||
	    run_checks(&rehearsal, checks, err) < 0)
		return -1;
	buf_clear(&job->result->check_output);
	return rehearsal_others_moved(&rehearsal, err);
}

static bool has_moved(const struct apply_job *job)
{
	array_each (part, job->parts, job->part_count)
		if (part->moved)
			return true;
	return false;
}

int apply_check_and_land(struct apply_job *job, struct error *err)
{
	CLEANUP(checks_free) struct checks checks = { 0 };

	if (find_checks(job, &checks, err) < 0)
		return -1;
	if (!checks.count && !job->request->checks.verify)
		return apply_land(job, err);
	for (int round = 0; round < MOST_ROUNDS; round++) {
		if (round)
			notice_info("The project has moved meanwhile, so the new result is tried.");
		int status = try_outcome(job, &checks, err);

		if (status > 0)
			continue;
		if (status < 0 || (status = apply_land(job, err)) >= 0 || !has_moved(job))
			return status;
		*err = (struct error){ 0 };
		apply_forget_plans(job);
	}
	error_set(err, "the project has moved each of the %d times that the result was tried", MOST_ROUNDS);
	return error_hint(err, "Nothing was changed. Try again when it is quiet, or land on a --branch.");
}

int apply_check_extras(const struct apply_request *request, struct error *err)
{
	const struct check_request *checks = &request->checks;
	cleanup_free char *command = checks->command ? wording_tidy(checks->command) : NULL;

	if (command && !*command)
		return error_usage(err, "--check takes a command; --no-check lands without one");
	if (command && checks->skip)
		return error_usage(err, "--check does not go with --no-check");
	if (request->land.no_commit && (request->edit || request->messages.count || checks->verify))
		return error_usage(err,
				   "--no-commit makes no commit, so it goes with neither -e nor --verify");
	return 0;
}
