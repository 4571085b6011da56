/* Comes back to a box's agent or its newest detached command, until it ends or the user leaves it again. */
#pragma once

#include "box/ops/session.h"
#include "box/sandbox.h"

struct attach_request {
	const char *box;
	const struct sandbox_io *io; /* or NULL */
};

struct attach_result {
	char *box;
	struct sandbox_outcome outcome;
	int status; /* the command's; 0 if it is still running */
};
#define cleanup_attach_result CLEANUP(attach_result_free)

int op_attach(struct session *session, const struct attach_request *request, struct attach_result *result,
	      struct error *err);
void attach_result_free(struct attach_result *result);
