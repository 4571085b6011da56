#include "box/loss.h"
#include "box/ops/checkpoint.h"
#include "box/ops/client.h"
#include "box/workspace.h"
#include "shared.h"

/* A checkpoint has no copy of the home. */
static int check_home(struct store *store, const struct box *box, struct error *err)
{
	cleanup_loss struct loss work = { 0 };

	loss_find(store, box, &box->state, LOST_BY_RESET, &work);
	if (!loss_needs_home(&work))
		return 0;
	return error_set(err,
			 "'%s' has the user's work in its home, which no checkpoint keeps; work in a fork",
			 box->name);
}

int op_admit(struct session *session, const struct admit_request *request, struct error *err)
{
	cleanup_box struct box *box = NULL;
	cleanup_strv struct strv labels = { 0 };
	cleanup_checkpoint_result struct checkpoint_result saved = { 0 };

	if (session_load_box(session, request->box, &box, err) < 0)
		return -1;
	if (!request->preserve || !session->client || session_owns(session, box))
		return 0;
	if (check_home(session->store, box, err) < 0 ||
	    store_checkpoint_labels(session->store, box, &labels, err) < 0)
		return -1;
	cleanup_free char *label = checkpoint_next_label(&labels, "before-mcp");
	const struct checkpoint_request checkpoint = { .box = box->name, .label = label };

	if (op_checkpoint(session, &checkpoint, &saved, err) < 0)
		return error_wrap(err, "cannot keep the user's work first");
	notice_info("'%s' is the user's box, so it was first saved as %s.", box->name, label);
	return 0;
}
