#include "box/doctor.h"

#include "box/cmd.h"
#include "box/json.h"
#include "box/term.h"

static const struct look {
	const char *json, *word, *color;
} looks[] = {
	[DOCTOR_OK] = { "blocked", "blocked", TERM_GREEN },
	[DOCTOR_FAILED] = { "failed", "FAILED", TERM_RED },
	[DOCTOR_OPEN] = { "open", "open", TERM_YELLOW },
	[DOCTOR_UNTESTED] = { "untested", "untested", TERM_DIM },
};

static size_t count(const struct doctor_report *report, enum doctor_verdict verdict)
{
	size_t found = 0;

	array_each (result, report->results, report->count)
		found += result->verdict == verdict;
	return found;
}

/* `failure` is why no sandbox could be tried, or NULL. */
static void print_json(const char *box, const struct doctor_report *report, const struct error *failure)
{
	json_t *checks = json_array();

	array_each (result, report->results, report->count)
		json_array_append_new(checks, json_pack("{s:s, s:s, s:s, s:s?}", "name", result->name,
							"attempt", result->attempt, "result",
							looks[result->verdict].json, "note", result->note));
	json_print(json_pack("{s:s?, s:b, s:o, s:o, s:o}", "box", box, "ok",
			     !failure && !count(report, DOCTOR_FAILED), "checks", checks, "error",
			     json_text(failure ? failure->message : NULL), "fix",
			     json_text(failure && failure->hint[0] ? failure->hint : NULL)));
}

static void print_table(const struct doctor_report *report)
{
	array_each (result, report->results, report->count) {
		const struct look *look = &looks[result->verdict];

		printf("%s%-9s%s %s%s%s\n", term_color(stdout, look->color), look->word,
		       term_color(stdout, TERM_RESET), result->attempt, result->note ? ": " : "",
		       result->note ? result->note : "");
	}
	printf("\n%zu blocked, %zu failed, %zu open, %zu untested\n", count(report, DOCTOR_OK),
	       count(report, DOCTOR_FAILED), count(report, DOCTOR_OPEN), count(report, DOCTOR_UNTESTED));
}

static int examine(const char *name, struct doctor_report *report, struct error *err)
{
	cleanup_store struct store *store = NULL;
	cleanup_box struct box *box = NULL;
	cleanup_options struct options defaults = { 0 };

	if (cmd_open_store(&store, err) < 0)
		return -1;
	if (name)
		return store_load_box(store, name, &box, err) < 0
			       ? -1
			       : doctor_examine(store, &box->options, report, err);
	return config_load(NULL, &defaults, err) < 0 ? -1 : doctor_examine(store, &defaults, report, err);
}

int cmd_doctor(const struct args *args, struct error *err)
{
	cleanup_doctor_report struct doctor_report report = { 0 };
	const char *name = args_word(args, 0);
	bool examined = examine(name, &report, err) == 0;

	if (args_has(args, "json"))
		print_json(name, &report, examined ? NULL : err);
	else if (examined)
		print_table(&report);
	if (!examined)
		return -1;
	if (!count(&report, DOCTOR_FAILED))
		return 0;
	error_set(err, "a protection does not hold on this host");
	return error_hint(err, "Do not rely on box here. Report this table, with the output of 'uname -a'.");
}
