#include "box/ops/reset.h"

#include <stdlib.h>

#include "agent_run.h"
#include "box/limits.h"
#include "shared.h"

int op_reset(struct session *session, const struct reset_request *request, struct reset_result *result,
	     struct error *err)
{
	cleanup_box struct box *box = NULL;
	cleanup_draft struct draft draft = { 0 };
	cleanup_handover struct handover handover = { .prefix = "reset" };

	if (session_work_in(session, request->box, LOCK_EXCLUSIVE, &box, err) < 0 ||
	    session_need_idle(session, box, "reset", request->force, err) < 0)
		return -1;
	cleanup_free char *run_dir = box_run_dir(box), *left = box_state_dir(box, &box->state);

	loss_find(session->store, box, &box->state, LOST_BY_RESET, &result->left);
	bool keeps_home = loss_needs_home(&result->left) || turns_need_home(box);

	if (draft_start_over(&draft, session->store, box, err) < 0 ||
	    loss_plan_pruning(&handover, &draft, &result->spared, &result->dropped, err) < 0 ||
	    handover_fresh_home(&handover, &draft, keeps_home, err) < 0 ||
	    handover_record(&handover, &draft, err) < 0)
		return error_wrap(err, "cannot reset '%s'", box->name);
	workspace_log(box, "reset", "the attempt is kept as %s", handover.label);
	limits_forget_use(run_dir);
	agent_run_change_attempt(box, left, NULL);
	sweep_later(session->store);
	result->box = xstrdup(box->name);
	result->checkpoint = mem_take(&handover.label);
	return 0;
}

void reset_result_free(struct reset_result *result)
{
	free(result->box);
	free(result->checkpoint);
	loss_free(&result->left);
	loss_free(&result->spared);
	loss_free(&result->dropped);
}
