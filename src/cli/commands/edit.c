#include "box/ops/edit.h"

#include "box/cmd.h"
#include "box/term_io.h"

int cmd_edit(const struct args *args, struct error *err)
{
	const struct edit_request request = { args_word(args, 0), args_value(args, "editor"), &term_io };

	return op_edit(args->session, &request, err);
}
