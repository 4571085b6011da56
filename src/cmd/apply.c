#include <stdlib.h>

#include "box/journal.h"
#include "box/land.h"
#include "box/term.h"
#include "reviewing.h"

/* The box is unlocked while the user or a hook decides, so another command may get in between. */
#define ATTEMPTS 50
#define TRY_AGAIN 1

struct job {
	const struct args *args;
	struct land_request request;
	struct store *store;
	struct box *box;
	struct review review;
	struct selection selection;
	struct ledger_rows baseline; /* as it was when the review was made */
	char *branch;
	bool said_yes; /* to the untracked files */
};

static void job_free(struct job *job)
{
	review_close(&job->review);
	selection_free(&job->selection);
	ledger_rows_free(&job->baseline);
	box_free(&job->box);
	store_close(&job->store);
	free(job->branch);
}

static int parse_request(const struct args *args, struct land_request *request, struct error *err)
{
	*request = (struct land_request){
		.message = args_value(args, "message"),
		.branch = args_value(args, "branch"),
		.squash = args_has(args, "squash"),
		.no_commit = args_has(args, "no-commit"),
		.dry_run = args_has(args, "dry-run"),
	};
	if (request->no_commit && (request->message || request->branch || request->squash))
		return error_usage(err, "--no-commit goes with none of -m, --squash and --branch");
	if (request->message && !*request->message)
		return error_usage(err, "the message is empty");
	return 0;
}

static bool may_ask(const struct job *job)
{
	return term_interactive() && !args_has(job->args, "yes") && !job->request.dry_run;
}

static void list_untracked(const struct review *review, struct strv *paths)
{
	array_each (change, review->changes, review->count)
		if (change_is_held(change) && change->rule->fact == FACT_UNTRACKED &&
		    !change_is_rename_source(change))
			strv_add(paths, change->path);
}

static int show_paths(const struct job *job, const struct strv *paths, struct error *err)
{
	struct line_counts ignored = { 0 };
	int result = 0;

	start_pager(job->args, job->box);
	for (size_t i = 0; result == 0 && i < paths->count; i++) {
		struct file_diff diff = change_diff(review_find(&job->review, paths->items[i]));

		result = patch_print(stdout, job->review.objects, &diff, &ignored, err);
	}
	term_pager_end();
	return result;
}

static int offer_untracked(struct job *job, struct error *err)
{
	cleanup_strv struct strv paths = { 0 };
	char answer = 's';

	list_untracked(&job->review, &paths);
	if (!paths.count || !job->selection.ask || !may_ask(job))
		return 0;
	cleanup_free char *names = term_list(&paths);

	while (answer == 's') {
		answer = term_choose("nys", "Not added to git in the box: %s\nLand %s too? [y/N/s(how)]",
				     names, paths.count == 1 ? "it" : "them");
		if (answer == 's' && show_paths(job, &paths, err) < 0)
			return -1;
	}
	job->selection.untracked = job->said_yes = answer == 'y';
	return job->said_yes ? review_select(&job->review, &job->selection, err) : 0;
}

static bool has_version(const struct ledger_rows *rows, const struct change *change)
{
	const struct ledger_row *row = ledger_rows_find(rows, change->path);
	struct ledger_version after = version_to_ledger(&change->after);

	return row && row->version.mode == after.mode && str_equal(row->version.id, after.id);
}

static void list_unreviewed(const struct job *job, const struct ledger_rows *reviewed, struct strv *paths)
{
	array_each (change, job->review.changes, job->review.count) {
		bool offered =
			job->said_yes && (facts_have(&change->facts, FACT_UNTRACKED) ||
					  (change->pair && facts_have(&change->pair->facts, FACT_UNTRACKED)));

		/* A new branch also gets what has landed before. */
		if (change_lands(change) && !offered && !has_version(reviewed, change) &&
		    !has_version(&job->baseline, change))
			strv_add(paths, change->path);
	}
}

static int confirm(const struct job *job, struct error *err)
{
	struct line_counts total = { 0 };

	if (review_print(&job->review, FORMAT_STAT, stderr, &total, err) < 0)
		return -1;
	review_print_summary(&job->review, &total, stderr);
	return term_confirm("Land it?") ? 0 : error_set(err, "you said no; nothing was changed");
}

/* What lands is what was reviewed, on the branch that it was reviewed for. */
static int guard(const struct job *job, struct error *err)
{
	cleanup_rows struct ledger_rows reviewed = { 0 };
	cleanup_strv struct strv unreviewed = { 0 };
	cleanup_free char *branch = NULL, *names = NULL;

	if (args_has(job->args, "yes") || job->request.dry_run)
		return 0;
	if (ledger_review(job->store, &job->box->state, &branch, &reviewed, err) < 0)
		return -1;
	if (branch)
		list_unreviewed(job, &reviewed, &unreviewed);
	const char *expected = branch ? branch : job->box->state.branch ? job->box->state.branch : "";
	bool switched = !job->request.branch && !str_equal(expected, job->branch);

	if (unreviewed.count)
		error_set(err, "your last 'box diff' did not show what would land in %s",
			  names = term_list(&unreviewed));
	else if (switched && (branch || may_ask(job)))
		error_set(err, "the project was on %s, and is now on %s", ref_display_name(expected),
			  ref_display_name(job->branch));
	else
		return !branch && may_ask(job) ? confirm(job, err) : 0;
	if (!may_ask(job))
		return error_hint(err,
				  "Nothing was changed. Run 'box diff %s' with the same options, or add -y.",
				  job->box->name);
	error_print(err);
	return confirm(job, err);
}

static int run_pre_apply(const struct job *job, struct error *err)
{
	cleanup_buf struct buf patch = { 0 };
	struct line_counts ignored = { 0 };

	if (job->request.dry_run || !hook_exists("pre-apply"))
		return 0;
	FILE *stream = open_memstream(&patch.data, &patch.length);

	if (!stream)
		return error_sys(err, "cannot make the patch");
	term_configure(term_quiet(), COLOR_NEVER);
	int result = review_print(&job->review, FORMAT_PATCH, stream, &ignored, err);

	fclose(stream);
	return result < 0 ? -1 : workspace_hook(job->box, "pre-apply", &patch, err);
}

static bool rows_equal(const struct ledger_rows *a, const struct ledger_rows *b)
{
	for (size_t i = 0; a->count == b->count && i < a->count; i++)
		if (!str_equal(a->items[i].path, b->items[i].path) ||
		    a->items[i].version.mode != b->items[i].version.mode ||
		    !str_equal(a->items[i].version.id, b->items[i].version.id))
			return false;
	return a->count == b->count;
}

static int land(const struct job *job, struct land_result *result, struct error *err)
{
	cleanup_box struct box *locked = NULL, *now = NULL;
	cleanup_rows struct ledger_rows baseline = { 0 };

	if (store_lock_box(job->store, job->box->name, LOCK_EXCLUSIVE, &locked, err) < 0)
		return -1;
	cleanup_close int lock = journal_lock_project(job->store, job->box->project, err);

	if (lock < 0 || store_load_box(job->store, job->box->name, &now, err) < 0 ||
	    ledger_baseline(job->store, &now->state, &baseline, err) < 0)
		return -1;
	if (!str_equal(now->state.id, job->box->state.id) ||
	    !str_equal(now->state.tip, job->box->state.tip) || !rows_equal(&baseline, &job->baseline))
		return TRY_AGAIN;
	return land_apply(&job->review, &job->request, lock, result, err);
}

static char *describe(const struct job *job, const struct land_result *result, const struct tally *tally)
{
	if (!tally->landing)
		return xstrdup("Nothing to land.");
	const char *verb = job->request.dry_run ? "Would land" : "Landed";

	if (!result->commits)
		return xformat("%s %zu file%s, with no commit.", verb, tally->landing,
			       str_plural(tally->landing));
	return xformat("%s %zu commit%s on %s (%zu file%s).", verb, result->commits,
		       str_plural(result->commits), ref_display_name(result->ref), tally->landing,
		       str_plural(tally->landing));
}

static void warn_of_untracked(const struct job *job, const struct land_result *result)
{
	cleanup_strv struct strv untracked = { 0 };

	list_untracked(&job->review, &untracked);
	if (!untracked.count || !job->selection.ask || may_ask(job))
		return;
	/* --branch makes a branch and never adds to one, so the one just made has to go first. */
	bool made_branch = job->request.branch && result->commits && !job->request.dry_run;
	cleanup_free char *names = term_list(&untracked),
			  *undo = made_branch ? xformat("box undo %s && ", job->box->name) : xstrdup(""),
			  *command = apply_command_line(job->args, &job->review, true);

	term_warn("untracked, and so not landed: %s\n     To land that too: %s%s", names, undo, command);
}

static void report(const struct job *job, const struct land_result *result)
{
	const struct review *review = &job->review;
	struct tally tally = review_tally(review);
	size_t staying = tally.held + tally.never;
	cleanup_free char *summary = describe(job, result, &tally);
	cleanup_buf struct buf line = { 0 };

	if (review->history.trouble && result->commits)
		term_warn("the box's work lands as one commit: %s", review->history.trouble);
	buf_puts(&line, summary);
	if (staying)
		buf_printf(&line, " %zu file%s in the box.", staying, staying == 1 ? " stays" : "s stay");
	if (tally.landing && !job->request.dry_run) {
		buf_printf(&line, " To take it back: box undo %s", job->box->name);
		workspace_log(job->box, "apply", "%s", summary);
	}
	term_notice("%s", buf_text(&line));
	warn_of_untracked(job, result);
	if (args_has(job->args, "json")) {
		json_t *object = review_json(review);

		json_object_update_new(
			object,
			json_pack("{s:b, s:I, s:I, s:o}", "dry_run", job->request.dry_run, "landed_files",
				  (json_int_t)tally.landing, "landed_commits", (json_int_t)result->commits,
				  "branch",
				  json_text(result->commits && result->ref ? ref_display_name(result->ref)
									   : NULL)));
		json_print(object);
	}
}

static int prepare(struct job *job, struct error *err)
{
	if (parse_request(job->args, &job->request, err) < 0 ||
	    cmd_open_box(args_word(job->args, 0), LOCK_SHARED, &job->store, &job->box, err) < 0)
		return -1;
	const struct state *state = &job->box->state;

	if (args_selection(job->args, job->box, &job->selection, err) < 0 ||
	    ledger_baseline(job->store, state, &job->baseline, err) < 0 ||
	    review_open(&job->review, job->store, job->box, state,
			job->request.branch ? FROM_SNAPSHOT : FROM_BASELINE, err) < 0 ||
	    review_select(&job->review, &job->selection, err) < 0)
		return -1;
	fd_close(&job->box->lock);
	return check_selection(&job->review, err) < 0 ? -1 : offer_untracked(job, err);
}

static int attempt(const struct args *args, struct error *err)
{
	CLEANUP(job_free) struct job job = { .args = args };
	struct land_result result = { 0 };
	struct error hook_error = { 0 };

	if (prepare(&job, err) < 0)
		return -1;
	bool lands = review_tally(&job.review).landing > 0,
	     replays = !job.request.no_commit && !job.request.squash && !args->rest.count;
	int status = 0;

	if (lands && (land_check(&job.review, &job.request, &job.branch, err) < 0 ||
		      (replays && review_load_commits(&job.review, err) < 0) || guard(&job, err) < 0 ||
		      run_pre_apply(&job, err) < 0 || (status = land(&job, &result, err)) < 0))
		return error_wrap(err, "cannot apply '%s'", job.box->name);
	if (status == TRY_AGAIN)
		return status;
	report(&job, &result);
	free(result.ref);
	if (lands && !job.request.dry_run && workspace_hook(job.box, "post-apply", NULL, &hook_error) < 0)
		error_print(&hook_error);
	return 0;
}

int cmd_apply(const struct args *args, struct error *err)
{
	for (int i = 0; i < ATTEMPTS; i++) {
		int status = attempt(args, err);

		if (status != TRY_AGAIN)
			return status;
	}
	error_set(err, "the box keeps being reset or applied by another command");
	return error_hint(err, "Nothing was changed. Try again when that has finished.");
}
