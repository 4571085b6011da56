#include <errno.h>

#include "box/git.h"
#include "box/ops/mark_reviewed.h"
#include "reviewing.h"

static const struct {
	const char *option;
	enum diff_format format;
} formats[] = {
	{ "stat", FORMAT_STAT }, { "name-status", FORMAT_NAME_STATUS },
	{ "log", FORMAT_LOG },	 { "tool", FORMAT_NONE },
	{ "json", FORMAT_NONE }, { "name-only", FORMAT_NAME_ONLY },
};

/* Each option, and those that it does not go with. */
static const char *const clashes[][2] = {
	{ "since-review", "log against home ref turn" },
	{ "turn", "home" },
	{ "exclude", "home" },
	{ "system", "home against ref turn since-review exclude log tool untracked include" },
	{ "tool", "ignore-all-space unified word-diff diff-algorithm" },
	{ "json", "ignore-all-space unified word-diff" },
};

static int check_clashes(const struct args *args, struct error *err)
{
	for (size_t i = 0; i < COUNT(clashes); i++) {
		cleanup_strv struct strv others = { 0 };

		strv_split(&others, args_has(args, clashes[i][0]) ? clashes[i][1] : "", " ");
		strv_each (other, &others)
			if (args_has(args, *other))
				return error_usage(err, "--%s and --%s do not go together", clashes[i][0],
						   *other);
	}
	return 0;
}

static int choose_format(const struct args *args, enum diff_format *format, struct error *err)
{
	const char *chosen = NULL;

	*format = FORMAT_PATCH;
	array_each (known, formats, COUNT(formats)) {
		if (!args_has(args, known->option))
			continue;
		if (chosen)
			return error_usage(err, "--%s and --%s do not go together", chosen, known->option);
		chosen = known->option;
		*format = known->format;
	}
	if (args_has(args, "against") && (*format == FORMAT_LOG || args_has(args, "home")))
		return error_usage(err, "--against goes with neither --log nor --home");
	if (args_has(args, "ref") && (args_has(args, "against") || args_has(args, "home")))
		return error_usage(err, "--ref goes with neither --against nor --home");
	return check_clashes(args, err);
}

static int choose_turn(const struct args *args, int64_t *turn, struct error *err)
{
	long long number = 0;

	if (args_has(args, "turn") && !str_to_number(args_value(args, "turn"), 1, INT64_MAX, &number))
		return error_usage(err, "--turn takes the number of a turn, from 1");
	*turn = number;
	return 0;
}

/* A diff that cannot be noted is still worth showing; the apply then asks. */
static void mark(const struct args *args, const struct mark_request *request)
{
	struct error err = { 0 };

	if (op_mark_reviewed(args->session, request, &err) < 0)
		notice_warn("cannot note what you have reviewed: %s", err.message);
}

static int show(const struct args *args, enum diff_format format, struct patch_look *look,
		struct mark_request *seen, struct error *err)
{
	const struct change_sets *sets = &seen->review->sets;
	cleanup_free struct line_counts *totals = xcalloc(sets->count, sizeof(*totals));

	if (args_has(args, "json")) {
		json_print(show_all_json(sets));
		return 0;
	}
	if (args_has(args, "tool") && run_difftool(args->session, sets, err) < 0)
		return -1;
	const struct output out = patch_look_start(args, sets->items->project, !args_has(args, "tool"), look);
	const struct output aside = term_output(stderr);
	bool has_content =
		format != FORMAT_STAT && format != FORMAT_NAME_STATUS && format != FORMAT_NAME_ONLY;

	if (show_all_changes(sets, format, &out, totals, err) < 0)
		return -1;
	if ((has_content || seen->look == LOOK_NOTHING) && seen->review->branches.count &&
	    term_output_was_read()) {
		seen->look = has_content ? LOOK_PATCH : LOOK_GLANCE;
		mark(args, seen);
	}
	if (term_quiet())
		return 0;
	fflush(stdout);
	show_all_summaries(sets, totals, &aside);
	if (change_sets_land(sets) && seen->review->branches.count) {
		cleanup_free char *line = apply_command_line(args, sets, args_has(args, "untracked"));

		notice_info("To land it: %s", line);
	}
	return 0;
}

static int diff_home(const struct args *args, enum diff_format format, struct patch_look *look,
		     struct error *err)
{
	const struct review_home_request request = { args_word(args, 0), args->rest,
						     args_has(args, "system") };
	cleanup_home_diff struct home_diff diff = { 0 };

	if (format == FORMAT_LOG || args_has(args, "tool") || args_has(args, "untracked") ||
	    args_has(args, "include"))
		return error_usage(err, "--home goes with none of --log, --tool, -u and --include");
	if (op_review_home(args->session, &request, &diff, err) < 0)
		return -1;
	if (args_has(args, "json")) {
		json_print(home_diff_json(&diff));
	} else {
		const struct output out = patch_look_start(args, diff.patches.project, true, look);

		if (home_diff_print(&diff, format, &out, err) < 0)
			return -1;
	}
	return args_has(args, "exit-code") && diff.count;
}

static bool shows_any(const struct change_sets *sets)
{
	array_each (set, sets->items, sets->count)
		if (set->shows_since ? set->since_count > 0 : change_set_lands(set))
			return true;
	return false;
}

int cmd_diff(const struct args *args, struct error *err)
{
	cleanup_chosen struct chosen chosen = args_chosen(args);
	struct review_request request = { .box = args_word(args, 0),
					  .select = chosen.request,
					  .against = args_value(args, "against"),
					  .commits = args_has(args, "log"),
					  .since_review = args_has(args, "since-review") };
	cleanup_patch_look struct patch_look look = { 0 };
	cleanup_review_result struct review_result review = { 0 };
	struct mark_request seen = { .review = &review };
	cleanup_held_answers const bool holding = git_hold_answers();
	enum diff_format format;

	if (choose_turn(args, &request.turn, err) < 0 || choose_format(args, &format, err) < 0 ||
	    patch_look_parse(args, &look, err) < 0)
		return -1;
	if (args_has(args, "home") || args_has(args, "system"))
		return diff_home(args, format, &look, err);
	if (op_review(args->session, &request, &review, err) < 0)
		return -1;
	/* What these hide is known only once the rest has been shown. */
	seen.look = look.style.ignores_space || look.style.words != WORDS_NONE ? LOOK_NOTHING : LOOK_GLANCE;
	/* Before anything is shown, as a pipe that is closed early ends the program. */
	mark(args, &seen);
	if (show(args, format, &look, &seen, err) == 0 && term_pager_end(err) == 0)
		return args_has(args, "exit-code") && shows_any(&review.sets);
	seen.retract = true;
	if (err->code != EPIPE)
		mark(args, &seen);
	return -1;
}
