/* Opens a box's files in the user's editor, and never on the host: there the editor would run their config.
 */
#pragma once

#include "box/ops/session.h"
#include "box/sandbox_io.h"

struct edit_request {
	const char *box;
	const char *editor; /* a program and its options; NULL for the user's usual one */
	const struct sandbox_io *io; /* for one that runs in the box */
};

/* Returns the editor's status. */
int op_edit(struct session *session, const struct edit_request *request, struct error *err);
