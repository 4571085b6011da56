#include "box/ops/mark_reviewed.h"

#include "shared.h"

static int mark(struct store *store, const struct mark_request *request, const struct change_set *set,
		const char *branch, struct error *err)
{
	if (request->retract)
		return seen_retract(store, set, request->look, err);
	if (request->look == LOOK_NOTHING)
		return seen_nothing(store, set, branch, err);
	return (request->look == LOOK_PATCH ? seen_patch : seen_glance)(store, set, branch, err);
}

int op_mark_reviewed(struct session *session, const struct mark_request *request, struct error *err)
{
	const struct review_result *review = request->review;

	if (!review->branches.count)
		return 0;
	if (session_need_store(session, err) < 0)
		return -1;
	/* A root that was left out is marked too, with nothing: an apply then finds its changes unseen. */
	for (size_t i = 0; i < review->sets.count; i++)
		if (mark(session->store, request, &review->sets.items[i], review->branches.items[i], err) < 0)
			return -1;
	return 0;
}
