#include "box/ops/stop.h"

#include "agent_run.h"
#include "box/sandbox.h"
#include "shared.h"

static int stop_box(struct session *session, const char *name, struct error *err)
{
	cleanup_box struct box *box = NULL;

	if (session_load_box(session, name, &box, err) < 0)
		return -1;
	cleanup_free char *run_dir = box_run_dir(box);
	bool was_live = sandbox_is_live(run_dir);
	size_t queued = turns_hold(box);

	if (sandbox_stop(run_dir, err) < 0)
		return error_wrap(err, "cannot stop '%s'", box->name);
	/* A queued turn may have been on its way already. */
	if (agent_run_settle(box) && sandbox_stop(run_dir, err) == 0)
		agent_run_settle(box);
	notice_info(was_live ? "Stopped '%s'." : "Nothing is running in '%s'.", box->name);
	if (queued)
		notice_info(
			"%zu queued message%s will go first when you next tell it something. To drop them: box tell %s --cancel",
			queued, str_plural(queued), box->name);
	return 0;
}

static void stop_or_tell(struct session *session, const char *name, struct stop_result *result)
{
	struct error err = { 0 };

	if (stop_box(session, name, &err) == 0)
		return;
	notice_error(&err);
	result->failures++;
}

int op_stop(struct session *session, const struct stop_request *request, struct stop_result *result,
	    struct error *err)
{
	if (session_need_store(session, err) < 0)
		return -1;
	if (!request->boxes.count)
		stop_or_tell(session, NULL, result);
	strv_each (name, &request->boxes)
		stop_or_tell(session, *name, result);
	return 0;
}
