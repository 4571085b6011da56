/* `box status --short`, which is also what box says when an agent has ended. */
#include "box/ops/summarize.h"
#include "reviewing.h"

static void print_work(const struct summarize_result *result)
{
	const struct tally *tally = &result->summary.tally;
	size_t kept = tally->held + tally->never;

	printf("'%s' has ", result->summary.box->name);
	if (tally->commits)
		printf("%zu commit%s%s", tally->commits, str_plural(tally->commits),
		       tally->landing ? " and " : "");
	if (tally->landing)
		printf("%zu changed file%s", tally->landing, str_plural(tally->landing));
	printf("%s to land", tally->commits || tally->landing ? "" : "nothing");
	if (kept)
		printf("; %zu file%s held", kept, kept == 1 ? " is" : "s are");
	if (result->other_refs)
		printf("; more work is on %zu other branch%s, tag%s or stash%s", result->other_refs,
		       result->other_refs == 1 ? "" : "es", str_plural(result->other_refs),
		       result->other_refs == 1 ? "" : "es");
	puts(".");
}

static void print_step(const char *purpose, const char *command, const char *box, const char *option)
{
	printf("  %-11sbox %s %s%s\n", purpose, command, box, option);
}

int print_short_status(const struct args *args, struct error *err)
{
	cleanup_summarize_result struct summarize_result result = { 0 };

	if (args_has(args, "json"))
		return error_usage(err, "give only one of --short and --json");
	if (op_summarize(args->session, &(struct summarize_request){ args_word(args, 0) }, &result, err) < 0)
		return -1;
	const struct tally *tally = &result.summary.tally;
	const char *box = result.summary.box->name, *option = tally->untracked ? " -u" : "";
	bool lands = tally->commits || tally->landing || tally->untracked;
	bool has_work = lands || tally->precious || result.other_refs;

	print_work(&result);
	if (has_work)
		print_step("Review:", "diff", box, option);
	if (lands)
		print_step("Land:", "apply", box, option);
	print_step("Go on:", "run", box, "");
	if (!has_work && !result.summary.live)
		print_step("Remove:", "destroy", box, "");
	return 0;
}
