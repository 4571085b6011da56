#include "box/ops/wait.h"

#include "launching.h"

int cmd_wait(const struct args *args, struct error *err)
{
	struct wait_request request = {
		.boxes = args->words,
		.turn = args_has(args, "turn"),
		.any = args_has(args, "any"),
	};
	cleanup_wait_result struct wait_result result = { 0 };

	if (timeout_from_args(args, &request.timeout, err) < 0 ||
	    op_wait(args->session, &request, &result, err) < 0)
		return -1;
	if (result.box)
		puts(result.box);
	if (result.timed_out)
		notice_info("Gave up waiting after %u second%s. Nothing was stopped.", request.timeout,
			    str_plural(request.timeout));
	return result.status;
}
