#include "box/ops/destroy.h"

#include "box/cmd.h"

int cmd_destroy(const struct args *args, struct error *err)
{
	const struct destroy_request request = {
		.boxes = args->words,
		.force = args_has(args, "force"),
		.all = args_has(args, "all"),
		.landed = args_has(args, "landed"),
	};
	cleanup_destroy_result struct destroy_result result = { 0 };

	if (op_destroy(args->session, &request, &result, err) < 0)
		return -1;
	return result.kept.count ? STATUS_FAILED : 0;
}
