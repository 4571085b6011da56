#include "box/ops/apply.h"

#include "box/editor.h"
#include "choose.h"

static int show_paths(const struct args *args, const struct question *question, struct error *err)
{
	const struct change_set *set = question->changes->items;
	struct line_counts ignored = { 0 };

	start_pager(args, set->project);
	struct output out = term_output(stdout);

	out.dir = set->place;
	strv_each (path, question->paths) {
		struct file_diff diff = change_diff(change_set_find(set, *path));

		if (show_patch(&out, set->objects, &diff, &ignored, err) < 0)
			return -1;
	}
	return term_pager_end(err);
}

static int ask(void *args, const struct question *question, struct error *err)
{
	char answer;

	if (!question->changes)
		return term_confirm("%s", question->text) ? ANSWER_YES : ANSWER_NO;
	if (question->kind == QUESTION_LAND_UNSEEN) {
		if (print_overview(question->changes, stderr, err) < 0)
			return -1;
		return term_confirm("%s", question->text) ? ANSWER_YES : ANSWER_NO;
	}
	while ((answer = term_choose("nys", "%s [y/N/s(how)]", question->text)) == 's')
		if (show_paths(args, question, err) < 0)
			return -1;
	return answer == 'y' ? ANSWER_YES : ANSWER_NO;
}

static size_t count_commits(const struct apply_result *result)
{
	size_t commits = 0;

	array_each (land, result->lands, result->land_count)
		commits += land->commits;
	return commits;
}

static void report(const struct args *args, const struct apply_result *result)
{
	struct tally tally = change_sets_tally(&result->sets);
	size_t staying = tally.held + tally.never;
	cleanup_buf struct buf line = { 0 };

	buf_puts(&line, result->summary);
	if (staying)
		buf_printf(&line, " %zu file%s in the box.", staying, staying == 1 ? " stays" : "s stay");
	if (result->landed)
		buf_printf(&line, " To take it back: box undo %s", result->sets.items->box);
	notice_info("%s", buf_text(&line));
	if (!result->unoffered)
		return;
	cleanup_free char *command = apply_command_line(args, &result->sets, true);

	notice_warn("untracked, and so not landed: %s\n     To land that too: %s", result->unoffered,
		    command);
}

static json_t *landed_json(size_t files, size_t commits, const struct land_result *land)
{
	return json_pack("{s:I, s:I, s:o}", "landed_files", (json_int_t)files, "landed_commits",
			 (json_int_t)commits, "branch",
			 json_text(land->commits && land->ref ? ref_display_name(land->ref) : NULL));
}

static json_t *result_json(const struct land_request *request, const struct apply_result *result)
{
	json_t *object = show_all_json(&result->sets);

	for (size_t i = 0; i < result->land_count; i++)
		json_object_update_new(json_array_get(json_object_get(object, "roots"), i),
				       landed_json(change_set_tally(&result->sets.items[i]).landing,
						   result->lands[i].commits, &result->lands[i]));
	json_object_set_new(object, "checked", json_boolean(result->checked));
	json_object_set_new(object, "verified", json_boolean(result->verified));
	json_object_set_new(object, "dry_run", json_boolean(request->dry_run));
	json_object_update_new(object, landed_json(change_sets_tally(&result->sets).landing,
						   count_commits(result), result->lands));
	return object;
}

static int read_checks(const struct args *args, struct check_request *checks, struct error *err)
{
	const char *timeout = args_value(args, "check-timeout");
	long long seconds = 0;

	if (timeout && !str_to_number(timeout, 1, 366 * 86400, &seconds))
		return error_usage(
			err, "--check-timeout takes a whole number of seconds, from 1 to a year, not '%s'",
			timeout);
	*checks = (struct check_request){ .command = args_value(args, "check"),
					  .skip = args_has(args, "no-check"),
					  .verify = args_has(args, "verify"),
					  .timeout = (unsigned)seconds };
	return 0;
}

/* -q has kept back the output of a check, which is wanted now that it has failed. Returns -1. */
static int show_failed_check(const struct apply_result *result)
{
	if (term_quiet())
		fputs(buf_text(&result->check_output), stderr);
	return -1;
}

int cmd_apply(const struct args *args, struct error *err)
{
	cleanup_chosen struct chosen chosen = args_chosen(args);
	struct apply_request request = {
		.box = args_word(args, 0),
		.select = chosen.request,
		.land = { .message = args_value(args, "message"),
			  .branch = args_value(args, "branch"),
			  .squash = args_has(args, "squash"),
			  .no_commit = args_has(args, "no-commit"),
			  .dry_run = args_has(args, "dry-run") },
		.exact = args_has(args, "exact"),
		.edit = args_has(args, "edit"),
		.yes = args_has(args, "yes"),
	};
	cleanup_apply_result struct apply_result result = { 0 };
	CLEANUP(change_sets_free) struct change_sets shown = { 0 };
	cleanup_answers struct answers answers = { 0 };
	struct front *front = &args->session->front;

	if (read_checks(args, &request.checks, err) < 0)
		return -1;
	front->edit = term_edit_file;
	/* These questions come with the changes, which only this program can show. */
	if (front->ask) {
		front->ask = ask;
		front->context = (void *)args;
	}
	if ((args_has(args, "patch") && choose_to_land(args, &request, &shown, &answers, err) < 0) ||
	    op_apply(args->session, &request, &result, err) < 0)
		return show_failed_check(&result);
	if (!request.land.dry_run)
		answers_settle(&answers);
	report(args, &result);
	report_unchosen(&shown, &answers);
	if (args_has(args, "json"))
		json_print(result_json(&request.land, &result));
	return 0;
}
