#include "box/ops/cp.h"

#include "box/workspace.h"
#include "shared.h"

int op_cp(struct session *session, const struct cp_request *request, struct cp_result *result,
	  struct error *err)
{
	const struct copy_request *copy = &request->copy;
	cleanup_box struct box *box = NULL;

	if ((copy->inward ? session_work_in : session_lock_box)(session, request->box, LOCK_EXCLUSIVE, &box,
								err) < 0 ||
	    copy_run(session->store, box, copy, &result->left_out, err) < 0)
		return -1;
	cleanup_free char *inside = xformat("%s:%s", request->box ? request->box : "", copy->inside);

	workspace_log(box, "cp", "%s to %s", copy->inward ? copy->outside : inside,
		      copy->inward ? inside : copy->outside);
	return 0;
}

void cp_result_free(struct cp_result *result)
{
	strv_free(&result->left_out);
}
