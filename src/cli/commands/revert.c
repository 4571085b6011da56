#include "box/ops/revert.h"

#include "choose.h"

static void report(const struct revert_result *result)
{
	cleanup_free char *names = escape_list(&result->paths);
	size_t commits = result->rewritten + result->dropped;

	if (!result->checkpoint) {
		notice_info("Nothing to take back: the box has not changed that.");
		return;
	}
	if (commits)
		notice_info("Rewrote %zu of the box's commits, so that none has the change any more%s.",
			    commits,
			    !result->dropped	   ? ""
			    : result->dropped == 1 ? "; one was left empty, and is gone"
						   : "; those that were left empty are gone");
	notice_info("Reverted %s in '%s'. To go back: box restore %s %s", names, result->box, result->box,
		    result->checkpoint);
}

static json_t *result_json(const struct revert_result *result)
{
	json_t *paths = json_array();

	strv_each (path, &result->paths)
		json_array_append_new(paths, json_text(*path));
	return json_pack("{s:o, s:o, s:o, s:I, s:I}", "box", json_text(result->box), "checkpoint",
			 json_text(result->checkpoint), "paths", paths, "rewritten_commits",
			 (json_int_t)result->rewritten, "dropped_commits", (json_int_t)result->dropped);
}

int cmd_revert(const struct args *args, struct error *err)
{
	cleanup_chosen struct chosen chosen = args_chosen(args);
	struct revert_request request = { args_word(args, 0), chosen.request.from,
					  .paths = chosen.request.paths };
	cleanup_review_result struct review_result review = { 0 };
	cleanup_answers struct answers answers = { 0 };
	cleanup_revert_result struct revert_result result = { 0 };

	if (args_has(args, "patch")) {
		if (op_review(args->session,
			      &(struct review_request){ request.box, .select = chosen.request }, &review,
			      err) < 0 ||
		    choose_hunks(args, &review.sets, PICK_BACK, &answers, err) < 0)
			return -1;
		request.box = review.sets.items->box;
		request.picks = &answers.picks;
	}
	if (op_revert(args->session, &request, &result, err) < 0)
		return -1;
	answers_settle(&answers);
	if (answers.offered && !result.checkpoint)
		notice_info("You chose nothing, so the box is as it was.");
	else if (result.checkpoint || !answers.held)
		report(&result);
	if (answers.held)
		notice_info(
			"-p has passed over %zu held file%s; without it, 'box revert' takes such a file back.",
			answers.held, str_plural(answers.held));
	if (args_has(args, "json"))
		json_print(result_json(&result));
	return 0;
}
