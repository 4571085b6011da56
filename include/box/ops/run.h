/* Runs a command, the agent or a shell in a box, which it starts or joins. */
#pragma once

#include "box/launch.h"
#include "box/ops/session.h"

struct run_request {
	const char *box;
	struct launch launch;
	/* With any of these three it is the agent that runs, and launch.argv are further arguments for it. */
	const char *prompt;
	const char *model; /* for later turns too */
	bool new_conversation;
	bool on_terminal; /* the user is at one, so unless it is detached a prompt opens the agent's interface
			   */
};

struct run_result {
	int status; /* the command's; 0 for a detached one that has started */
};

/* A command that fails, or is not found, is no failure of the operation. */
int op_run(struct session *session, const struct run_request *request, struct run_result *result,
	   struct error *err);
