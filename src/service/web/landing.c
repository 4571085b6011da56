/* Apply, undo and sync. */
#include <string.h>

#include "box/leaving.h"
#include "box/offer.h"
#include "box/ops/apply.h"
#include "box/ops/sync.h"
#include "box/ops/undo.h"
#include "review.h"

static int take_hunks(struct offer *offer, const json_t *hunks, struct error *err)
{
	size_t first = 0;

	while (first < offer->count && offer->pieces[first].kind != PIECE_HUNK)
		first++;
	for (size_t i = 0; i < json_array_size(hunks); i++) {
		const json_t *index = json_array_get(hunks, i);

		if (!json_is_integer(index) || (uint64_t)json_integer_value(index) >= offer->count - first)
			return error_usage(err, "that file has no such hunk");
		offer->pieces[first + (size_t)json_integer_value(index)].decision = TAKEN;
	}
	return 0;
}

static int add_pick(const struct held_review *review, json_t *given, struct picks *picks, struct error *err)
{
	const struct call pick = { .request = given };
	const json_t *hunks = json_object_get(given, "hunks");
	cleanup_offer struct offer offer = { 0 };

	if (web_check_fields(given, "file:s hunks?:a name?:b mode?:b", err) < 0)
		return -1;
	const struct shown_file *file = review_file(review, call_text(&pick, "file"), err);

	if (!file || offer_open(&offer, file->set, change_set_find(file->set, file->diff.new_path),
				PICK_FORWARD, NULL, err) < 0)
		return -1;
	array_each (piece, offer.pieces, offer.count)
		if (!hunks || (piece->kind == PIECE_NAME && call_flag(&pick, "name")) ||
		    (piece->kind == PIECE_MODE && call_flag(&pick, "mode")))
			piece->decision = TAKEN;
	if (take_hunks(&offer, hunks, err) < 0)
		return -1;
	offer_pick(&offer, picks);
	return 0;
}

/* Picks name both versions of each file, so from here on they are what binds the apply to what was shown. */
static int make_picks(const struct call *call, struct held_review *review, struct picks *picks,
		      struct error *err)
{
	json_t *given;
	size_t i;

	if (review_open(call, review, err) < 0 ||
	    review_check_shown(&review->result, call_text(call, "shown"), err) < 0)
		return -1;
	json_array_foreach (json_object_get(call->request, "picks"), i, given)
		if (add_pick(review, given, picks, err) < 0)
			return -1;
	return picks->count ? 0 : error_usage(err, "nothing is chosen to land");
}

/* A key is the commit, a colon, and the root. */
static int read_messages(const struct call *call, struct wordings *messages, struct error *err)
{
	json_t *given;
	size_t i;

	json_array_foreach (json_object_get(call->request, "messages"), i, given) {
		const struct call message = { .request = given };

		if (web_check_fields(given, "key:s text:s", err) < 0)
			return -1;
		cleanup_free char *commit = web_unkey(call_text(&message, "key"), err);
		char *colon = commit ? strchr(commit, ':') : NULL;

		if (!colon)
			return error_usage(err, "a message's key is not one that a dry run has given");
		*colon = '\0';
		wordings_add(messages, colon + 1, commit, call_text(&message, "text"));
	}
	return 0;
}

static json_t *messages_json(const struct wordings *messages, const char *project)
{
	json_t *list = json_array();

	array_each (wording, messages->items, messages->count) {
		cleanup_free char *key = xformat("%s:%s", wording->commit, wording->root);
		cleanup_free char *title = wording_title(wording, project);

		json_array_append_new(list, json_pack("{s:o, s:o, s:s, s:o}", "key", web_key_json(key),
						      "text", json_text(wording->text), "commit",
						      wording->commit, "title", web_name(title)));
	}
	return list;
}

static int answer_apply(const struct call *call, const struct apply_result *result)
{
	const char *project = result->sets.items->project;
	struct tally tally = change_sets_tally(&result->sets);
	cleanup_options struct options configured = { 0 };

	/* The apply has just read the same file. */
	config_load(project, &configured, &(struct error){ 0 });
	return call_answer(call, "{s:b, s:o, s:I, s:b, s:b, s:o, s:o}", "landed", result->landed, "summary",
			   web_text(result->summary), "held",
			   (json_int_t)tally.held + (json_int_t)tally.never, "checked", result->checked,
			   "verified", result->verified, "messages",
			   messages_json(&result->messages, project), "check", web_text(configured.check));
}

int web_apply(const struct call *call, struct error *err)
{
	bool chooses = json_object_get(call->request, "picks") != NULL;
	cleanup_held_review struct held_review review = { 0 };
	cleanup_picks struct picks picks = { 0 };
	cleanup_wordings struct wordings messages = { 0 };
	cleanup_apply_result struct apply_result result = { 0 };

	if (read_messages(call, &messages, err) < 0 ||
	    (chooses ? make_picks(call, &review, &picks, err) : review_select(call, &review, err)) < 0)
		return -1;
	const struct apply_request request = {
		.box = call->box,
		.select = review.select,
		.land = { .message = call_text(call, "message"),
			  .branch = call_text(call, "branch"),
			  .squash = call_flag(call, "squash"),
			  .no_commit = call_flag(call, "no_commit"),
			  .dry_run = call_flag(call, "dry_run") },
		.shown = chooses ? NULL : call_text(call, "shown"),
		.shown_in_part = true,
		.picks = chooses ? &picks : NULL,
		.checks = { .command = call_text(call, "check"),
			    .skip = call_flag(call, "no_check"),
			    .verify = call_flag(call, "verify") },
		.messages = messages,
	};

	return op_apply(call->session, &request, &result, err) < 0 ? -1 : answer_apply(call, &result);
}

int web_undo(const struct call *call, struct error *err)
{
	cleanup_undo_result struct undo_result result = { 0 };

	if (op_undo(call->session, &(struct undo_request){ call->box }, &result, err) < 0)
		return -1;
	return call_answer(call, "{s:o}", "summary", web_text(result.summary));
}

int web_sync(const struct call *call, struct error *err)
{
	const struct sync_request request = { .box = call->box, .resolve = call_flag(call, "resolve") };
	cleanup_sync_result struct sync_result result = { 0 };

	if (op_sync(call->session, &request, &result, err) < 0)
		return -1;
	warn_left_behind(&result.left, "carried over: it stays in the checkpoint");
	warn_of_pruning(&result.spared, &result.dropped);
	return call_answer(call, "{s:o, s:o, s:b}", "checkpoint", web_text(result.checkpoint), "conflicts",
			   web_texts(&result.conflicts), "handed_over", result.handed_over);
}
