/* A box as the ssh host NAME.box. */
#pragma once

#include "box/ops/session.h"

struct ssh_serve_request {
	const char *host; /* NAME, or NAME.box in any case, as editors pass it on */
	int input, output;
};

/* Returns when the connection has ended. */
int op_ssh_serve(struct session *session, const struct ssh_serve_request *request, struct error *err);
/* Gives the start of an ssh command line that needs no config. */
int op_ssh_client(struct session *session, const char *name, struct strv *argv, struct error *err);
