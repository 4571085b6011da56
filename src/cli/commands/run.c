#include "box/ops/run.h"

#include "launching.h"

int cmd_run(const struct args *args, struct error *err)
{
	struct run_request request = { .box = args_word(args, 0) };
	struct run_result result = { 0 };
	struct sandbox_outcome outcome = { 0 };
	cleanup_strv struct strv env = { 0 };
	cleanup_free char *prompt = NULL;

	if (run_from_args(args, &request, &prompt, err) < 0)
		return -1;
	args_values(args, "env", &env);
	request.launch.env = env;
	request.launch.outcome = &outcome;
	if (op_run(args->session, &request, &result, err) < 0)
		return -1;
	say_farewell(outcome.box, &outcome);
	return result.status;
}
