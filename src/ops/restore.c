#include "box/ops/restore.h"

#include <stdlib.h>

#include "agent_run.h"
#include "box/handover.h"
#include "box/limits.h"
#include "shared.h"

int op_restore(struct session *session, const struct restore_request *request, struct restore_result *result,
	       struct error *err)
{
	cleanup_box struct box *box = NULL;
	cleanup_state struct state saved = { 0 };
	cleanup_draft struct draft draft = { 0 };
	cleanup_handover struct handover handover = { .prefix = "restore" };

	if (!request->label)
		return error_usage(err, "a restore needs the label of a checkpoint");
	if (session_work_in(session, request->box, LOCK_EXCLUSIVE, &box, err) < 0 ||
	    store_load_state(session->store, box, request->label, &saved, err) < 0 ||
	    session_need_idle(session, box, "restore", request->force, err) < 0)
		return -1;
	cleanup_free char *run_dir = box_run_dir(box), *left = box_state_dir(box, &box->state),
			  *back = box_state_dir(box, &saved);

	if (draft_copy(&draft, session->store, box, box, &saved, NULL, err) < 0 ||
	    handover_restore_home(&handover, &draft, &saved, err) < 0 || draft_add_roots(&draft, err) < 0 ||
	    handover_record(&handover, &draft, err) < 0)
		return error_wrap(err, "cannot restore '%s'", box->name);
	workspace_log(box, "restore", "%s; what was there is kept as %s", request->label, handover.label);
	limits_forget_use(run_dir);
	agent_run_change_attempt(box, left, back);
	result->box = xstrdup(box->name);
	result->checkpoint = mem_take(&handover.label);
	result->swapped_home = *handover.kept_home;
	return 0;
}

void restore_result_free(struct restore_result *result)
{
	free(result->box);
	free(result->checkpoint);
}
