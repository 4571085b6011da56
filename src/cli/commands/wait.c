#include "box/ops/wait.h"

#include "box/cmd.h"

int cmd_wait(const struct args *args, struct error *err)
{
	const struct wait_request request = { .boxes = args->words };
	cleanup_wait_result struct wait_result result = { 0 };

	return op_wait(args->session, &request, &result, err) < 0 ? -1 : result.status;
}
