#include "box/ops/checkpoint.h"

#include <stdlib.h>

#include "box/workspace.h"
#include "shared.h"

static int check_label(const struct box *box, const char *label, const struct strv *taken, struct error *err)
{
	if (workspace_check_name("checkpoint", label, err) < 0)
		return -1;
	if (str_starts(label, "reset-") || str_starts(label, "sync-"))
		return error_usage(
			err,
			"labels that start with reset- or sync- are box's own, and it drops the old ones");
	if (!strv_has(taken, label))
		return 0;
	error_set(err, "'%s' already has a checkpoint called '%s'", box->name, label);
	return error_hint(err, "Choose another label, or leave it out to get a number.");
}

int op_checkpoint(struct session *session, const struct checkpoint_request *request,
		  struct checkpoint_result *result, struct error *err)
{
	cleanup_box struct box *box = NULL;
	cleanup_strv struct strv labels = { 0 };

	if (session_work_in(session, request->box, LOCK_EXCLUSIVE, &box, err) < 0 ||
	    store_checkpoint_labels(session->store, box, &labels, err) < 0)
		return -1;
	cleanup_free char *label =
		request->label ? xstrdup(request->label) : checkpoint_next_label(&labels, "save");

	if (check_label(box, label, &labels, err) < 0 ||
	    (request->force && session_need_idle(session, box, "checkpoint", true, err) < 0) ||
	    checkpoint_save(session->store, box, label, err) < 0)
		return -1;
	result->box = xstrdup(box->name);
	result->label = mem_take(&label);
	return 0;
}

void checkpoint_result_free(struct checkpoint_result *result)
{
	free(result->box);
	free(result->label);
}
