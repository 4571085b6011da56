#include "box/ops/attach.h"

#include "box/term_io.h"
#include "launching.h"

int cmd_attach(const struct args *args, struct error *err)
{
	const struct attach_request request = { .box = args_word(args, 0), .io = &term_io };
	cleanup_attach_result struct attach_result result = { 0 };

	if (op_attach(args->session, &request, &result, err) < 0)
		return -1;
	say_farewell(result.box, &result.outcome);
	return result.status;
}
