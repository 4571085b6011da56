#include "box/ops/run.h"

#include "shared.h"

int op_run(struct session *session, const struct run_request *request, struct run_result *result,
	   struct error *err)
{
	cleanup_box struct box *box = NULL;

	strv_each (variable, &request->launch.env)
		if (options_check_variable(*variable, err) < 0)
			return -1;
	if (session_work_in(session, request->box, LOCK_SHARED, &box, err) < 0)
		return -1;
	result->status = launch_run(session->store, box, &request->launch, err);
	return result->status < 0 ? -1 : 0;
}
