#include "box/ops/reset.h"

#include "box/cmd.h"
#include "box/leaving.h"

int cmd_reset(const struct args *args, struct error *err)
{
	const struct reset_request request = { .box = args_word(args, 0), .force = args_has(args, "force") };
	cleanup_reset_result struct reset_result result = { 0 };

	if (op_reset(args->session, &request, &result, err) < 0)
		return -1;
	cleanup_free char *work = loss_text(&result.left);

	if (result.left.count)
		notice_info("Only %s now has %s.", result.checkpoint, work);
	warn_of_pruning(&result.spared, &result.dropped);
	notice_info("Reset '%s' to the project as it is now. To go back: box restore %s %s", result.box,
		    result.box, result.checkpoint);
	return 0;
}
