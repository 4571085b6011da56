#include "box/ops/attach.h"

#include <stdio.h>
#include <stdlib.h>

#include "shared.h"

int op_attach(struct session *session, const struct attach_request *request, struct attach_result *result,
	      struct error *err)
{
	cleanup_box struct box *box = NULL;

	if (session_work_in(session, request->box, LOCK_SHARED, &box, err) < 0)
		return -1;
	cleanup_free char *run_dir = box_run_dir(box);

	/* Others may review the box, or stop it, while we watch. */
	fd_close(&box->lock);
	snprintf(result->outcome.box, sizeof(result->outcome.box), "%s", box->name);
	result->status = sandbox_attach(run_dir, request->io, &result->outcome, err);
	if (result->status < 0)
		return error_wrap(err, "cannot attach to '%s'", box->name);
	result->box = xstrdup(box->name);
	return 0;
}

void attach_result_free(struct attach_result *result)
{
	free(result->box);
}
