/* Moves a box's work onto the project as it is now. What was there is kept as a checkpoint. */
#pragma once

#include "box/loss.h"
#include "box/ops/session.h"

struct sync_request {
	const char *box;
	bool resolve; /* tell the agent to resolve any conflict */
	bool force; /* stop the box if it is live, without asking */
};

struct sync_result {
	char *box, *checkpoint;
	struct strv conflicts; /* a line for each path that needs attention */
	bool handed_over; /* to the agent */
	struct loss left; /* the work that only the checkpoint has now */
	struct loss spared, dropped; /* as loss_plan_pruning gives them */
};
#define cleanup_sync_result CLEANUP(sync_result_free)

int op_sync(struct session *session, const struct sync_request *request, struct sync_result *result,
	    struct error *err);
void sync_result_free(struct sync_result *result);
