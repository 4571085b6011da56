#include "box/ops/run.h"

#include "box/cmd.h"
#include "box/term_io.h"

int cmd_shell(const struct args *args, struct error *err)
{
	struct sandbox_outcome outcome = { 0 };
	cleanup_strv struct strv env = { 0 };
	struct run_result result = { 0 };

	args_values(args, "env", &env);
	const struct run_request request = {
		.box = args_word(args, 0),
		.launch = { .shell = true, .env = env, .io = &term_io, .outcome = &outcome },
	};

	return op_run(args->session, &request, &result, err) < 0 ? -1 : result.status;
}
