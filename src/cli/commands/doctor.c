#include "box/ops/doctor.h"

#include <string.h>

#include "box/cmd.h"
#include "box/ops/repair.h"
#include "box/term.h"

static const struct look {
	const char *json, *word, *color;
} looks[] = {
	[DOCTOR_OK] = { "blocked", "blocked", TERM_GREEN },
	[DOCTOR_FAILED] = { "failed", "FAILED", TERM_RED },
	[DOCTOR_OPEN] = { "open", "open", TERM_YELLOW },
	[DOCTOR_UNTESTED] = { "untested", "untested", TERM_DIM },
};

static json_t *features_json(const struct doctor_report *report)
{
	json_t *features = json_array();

	array_each (feature, report->features, report->feature_count) {
		const struct error *lack = feature->available ? NULL : &feature->lack;

		json_array_append_new(features,
				      json_pack("{s:s, s:s, s:b, s:o, s:o}", "name", feature->name, "title",
						feature->title, "available", feature->available, "reason",
						json_text(lack ? lack->message : NULL), "fix",
						json_text(lack && lack->hint[0] ? lack->hint : NULL)));
	}
	return features;
}

/* `failure` is why no sandbox could be tried, or NULL. */
static void print_json(const char *box, const struct doctor_result *result, const struct error *failure)
{
	const struct doctor_report *report = &result->report;
	json_t *checks = json_array();

	array_each (check, report->checks, report->count)
		json_array_append_new(checks, json_pack("{s:s, s:o, s:s, s:s?}", "name", check->name,
							"attempt", json_text(check->attempt), "result",
							looks[check->verdict].json, "note", check->note));
	json_print(json_pack("{s:s?, s:b, s:o, s:o, s:o, s:o}", "box", box, "ok", result->sound, "checks",
			     checks, "error", json_text(failure ? failure->message : NULL), "fix",
			     json_text(failure && failure->hint[0] ? failure->hint : NULL), "features",
			     features_json(report)));
}

static void print_indented(const char *text)
{
	cleanup_buf struct buf safe = { 0 };
	cleanup_strv struct strv lines = { 0 };

	escape_text(&safe, text, strlen(text));
	strv_split(&lines, buf_text(&safe), "\n");
	strv_each (line, &lines)
		printf("%9s %s\n", "", *line);
}

static void print_features(const struct doctor_report *report)
{
	printf("\nThis machine can have:\n");
	array_each (feature, report->features, report->feature_count) {
		printf("%s%-9s%s %s\n", term_color(stdout, feature->available ? TERM_GREEN : TERM_YELLOW),
		       feature->available ? "yes" : "no", term_color(stdout, TERM_RESET), feature->title);
		if (feature->available)
			continue;
		print_indented(feature->lack.message);
		print_indented(feature->lack.hint);
	}
}

static void print_table(const struct doctor_report *report)
{
	array_each (check, report->checks, report->count) {
		const struct look *look = &looks[check->verdict];
		cleanup_buf struct buf attempt = { 0 };

		escape_text(&attempt, check->attempt, strlen(check->attempt));
		printf("%s%-9s%s %s%s%s\n", term_color(stdout, look->color), look->word,
		       term_color(stdout, TERM_RESET), buf_text(&attempt), check->note ? ": " : "",
		       check->note ? check->note : "");
	}
	printf("\n%zu blocked, %zu failed, %zu open, %zu untested\n", doctor_count(report, DOCTOR_OK),
	       doctor_count(report, DOCTOR_FAILED), doctor_count(report, DOCTOR_OPEN),
	       doctor_count(report, DOCTOR_UNTESTED));
	print_features(report);
}

static void tell_step(const struct repair_step *step)
{
	if (step->kind == REPAIR_SET_ASIDE)
		notice_info("The database was damaged, and is kept as %s.", step->detail);
	else if (step->kind == REPAIR_RESTORED && step->detail)
		notice_info("Brought back '%s' as '%s': another box has its name.", step->detail, step->box);
	else if (step->kind == REPAIR_RESTORED)
		notice_info("Brought back '%s'.", step->box);
	else if (step->kind == REPAIR_GUESSED)
		notice_info(
			"Made '%s' of files that have no record. It can be reviewed, copied from and exported, "
			"but cannot run or land.",
			step->box);
	else if (step->kind == REPAIR_DROPPED)
		notice_info("Forgot the box with the id %s, whose files are gone.", step->detail);
	else
		notice_info("Moved files that make no box to %s.", step->detail);
}

static int repair(const struct args *args, struct error *err)
{
	static const char *const kinds[] = {
		[REPAIR_SET_ASIDE] = "set-aside", [REPAIR_RESTORED] = "restored",
		[REPAIR_GUESSED] = "guessed",	  [REPAIR_DROPPED] = "dropped",
		[REPAIR_UNCLAIMED] = "unclaimed",
	};
	cleanup_repair_report struct repair_report report = { 0 };
	cleanup_json json_t *steps = json_array();

	if (args_word(args, 0))
		return error_usage(err, "--repair takes no name: it looks at every box");
	int result = op_repair(args->session, &report, err);

	array_each (step, report.steps, report.count) {
		json_array_append_new(steps,
				      json_pack("{s:s, s:o, s:o}", "action", kinds[step->kind], "box",
						json_text(step->box), "detail", json_text(step->detail)));
		if (!args_has(args, "json"))
			tell_step(step);
	}
	if (args_has(args, "json"))
		json_print(json_pack("{s:b, s:O}", "ok", result == 0, "repairs", steps));
	else if (result == 0 && !report.count)
		notice_info("Nothing needed repair.");
	return result;
}

int cmd_doctor(const struct args *args, struct error *err)
{
	if (args_has(args, "repair"))
		return repair(args, err);
	const struct doctor_request request = { .box = args_word(args, 0) };
	cleanup_doctor_result struct doctor_result result = { 0 };
	bool examined = op_doctor(args->session, &request, &result, err) == 0;

	if (args_has(args, "json"))
		print_json(request.box, &result, examined ? NULL : err);
	else if (examined)
		print_table(&result.report);
	if (!examined)
		return -1;
	if (result.sound)
		return 0;
	error_set(err, "a protection does not hold on this host");
	return error_hint(err, "Do not rely on box here. Report this table, with the output of 'uname -a'.");
}
