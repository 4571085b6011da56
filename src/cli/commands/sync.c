#include "box/ops/sync.h"

#include "box/cmd.h"
#include "box/leaving.h"

int cmd_sync(const struct args *args, struct error *err)
{
	const struct sync_request request = { .box = args_word(args, 0),
					      .resolve = args_has(args, "resolve"),
					      .force = args_has(args, "force") };
	cleanup_sync_result struct sync_result result = { 0 };

	if (op_sync(args->session, &request, &result, err) < 0)
		return -1;
	warn_left_behind(&result.left, "carried over: it stays in the checkpoint");
	warn_of_pruning(&result.spared, &result.dropped);
	strv_each (conflict, &result.conflicts)
		notice_warn("%s", *conflict);
	notice_info("Synced '%s' with the project. To go back: box restore %s %s", result.box, result.box,
		    result.checkpoint);
	if (result.conflicts.count && !result.handed_over)
		notice_info(
			"Resolve the conflict%s in the box ('box run %s'); a file with markers does not land.",
			str_plural(result.conflicts.count), result.box);
	return request.resolve && result.conflicts.count && !result.handed_over ? STATUS_FAILED : 0;
}
