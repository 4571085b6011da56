#include "box/ops/new.h"

#include "box/ops/run.h"
#include "box/term.h"
#include "box/workspace.h"
#include "launching.h"

static struct new_request parse(const struct args *args, const struct run_request *run)
{
	struct new_request request = {
		.name = args_word(args, 0),
		.dir = args_word(args, 1),
		.from = args_value(args, "from"),
		.changes = args->changes,
		.model = run->model,
		.prompt = run->prompt,
		.interface = run->on_terminal && !run->launch.detach,
		.force = args_has(args, "force"),
	};

	if (!request.from && !request.dir && project_is_meant_by(request.name)) {
		request.dir = request.name;
		request.name = NULL;
	}
	return request;
}

/* Where a command was to run, status 1 would pass for its own. */
static int fail_to_run(struct error *err)
{
	if (!err->status)
		err->status = STATUS_BOX_FAILED;
	return -1;
}

int cmd_new(const struct args *args, struct error *err)
{
	cleanup_new_result struct new_result made = { 0 };
	struct run_request run = { 0 };
	struct run_result ran = { 0 };
	struct sandbox_outcome outcome = { 0 };
	cleanup_free char *prompt = NULL;
	bool may_run = !args_has(args, "no-run");

	if (run_from_args(args, &run, &prompt, err) < 0)
		return -1;
	if (!may_run && (run.launch.argv.count || run.launch.detach))
		return error_usage(err, "--no-run goes with neither a command nor --detach");
	if (!may_run && run.prompt)
		return error_usage(err, "--no-run does not go with a prompt");
	const struct new_request request = parse(args, &run);
	bool asked =
		may_run && (run.prompt || run.launch.argv.count || run.launch.agent || run.launch.detach);

	if (op_new(args->session, &request, &made, err) < 0)
		return asked ? fail_to_run(err) : -1;
	if (!asked && !(may_run && term_interactive()))
		return 0;
	run.box = made.box;
	run.launch.outcome = &outcome;
	if (op_run(args->session, &run, &ran, err) < 0)
		return fail_to_run(err);
	say_farewell(made.box, &outcome);
	return ran.status;
}
