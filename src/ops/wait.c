#include "box/ops/wait.h"

#include <stdlib.h>

#include "agent_run.h"
#include "box/limits.h"
#include "box/sandbox.h"
#include "box/turns.h"
#include "patience.h"
#include "shared.h"

#define NOT_YET (-2)

struct awaited {
	struct box *box;
	int status;
};

struct awaited_boxes {
	struct awaited *items;
	size_t count;
};

static void awaited_boxes_free(struct awaited_boxes *boxes)
{
	array_each (one, boxes->items, boxes->count)
		box_free(&one->box);
	free(boxes->items);
}

static int add_box(struct session *session, const char *name, struct awaited_boxes *boxes, struct error *err)
{
	struct awaited *one = array_push(boxes->items, boxes->count);

	one->status = NOT_YET;
	return session_load_box(session, name, &one->box, err);
}

/* Between two queued turns a box is idle for a moment, which does not count. */
static int look_for_idle(const struct box *box, bool may_block, struct error *err)
{
	cleanup_free char *run_dir = box_run_dir(box);

	if (may_block && sandbox_wait(run_dir, err) < 0)
		return -1;
	return turns_are_busy(box) || sandbox_is_live(run_dir) ? NOT_YET : sandbox_wait(run_dir, err);
}

/* Returns whether the run is one that ends with its turn, which needs no watcher to be seen. */
static bool is_one_turn(const struct box *box)
{
	cleanup_turns struct turns turns = TURNS_INIT;

	return turns_open(box, &turns, &(struct error){ 0 }) == 0 &&
	       (!turns.record.running || turns.record.kind == RUN_ONE_TURN);
}

static void warn_unsure(const struct box *box)
{
	cleanup_turns struct turns turns = TURNS_INIT;

	if (turns_exist(box) && turns_open(box, &turns, &(struct error){ 0 }) == 0)
		turns_warn_unsure(&turns);
}

static int look_for_turn(const struct box *box, struct error *err)
{
	cleanup_turns_view struct turns_view view = { 0 };

	turns_view(box, &view);
	if (view.unwatched && !is_one_turn(box))
		return agent_run_unwatched(box, err);
	if (view.activity == ACTIVITY_WORKING || (view.busy && view.queued && !view.question))
		return NOT_YET;
	warn_unsure(box);
	if (view.question)
		notice_info("The agent of '%s' asks something. To answer it: box attach %s", box->name,
			    box->name);
	else if (view.queued)
		notice_warn(
			"the agent of '%s' was ended with %zu message%s still queued. 'box tell %s TEXT' sends "
			"the queue, and then TEXT",
			box->name, view.queued, str_plural(view.queued), box->name);
	return view.activity == ACTIVITY_FAILED ? view.status : 0;
}

static void explain_failure(const struct awaited *one)
{
	cleanup_free char *run_dir = box_run_dir(one->box);

	if (one->status > 0)
		limits_report(run_dir, one->box->name);
}

/* Returns how many are still waited for. */
static int look(const struct wait_request *request, struct awaited_boxes *boxes, struct wait_result *result,
		struct error *err)
{
	int left = 0;

	array_each (one, boxes->items, boxes->count) {
		if (one->status == NOT_YET)
			one->status = request->turn ? look_for_turn(one->box, err)
						    : look_for_idle(one->box,
								    !request->any && !request->timeout, err);
		if (one->status == -1)
			return -1;
		if (one->status == NOT_YET) {
			left++;
		} else if (request->any) {
			result->box = xstrdup(one->box->name);
			result->status = one->status;
			return 0;
		}
	}
	return left;
}

int op_wait(struct session *session, const struct wait_request *request, struct wait_result *result,
	    struct error *err)
{
	CLEANUP(awaited_boxes_free) struct awaited_boxes boxes = { 0 };
	struct patience patience = patience_for(request->timeout);
	int left;

	if (!request->boxes.count && add_box(session, NULL, &boxes, err) < 0)
		return -1;
	/* All names are checked first, so that a slip does not show only after an hour. */
	strv_each (name, &request->boxes)
		if (add_box(session, *name, &boxes, err) < 0)
			return -1;
	while ((left = look(request, &boxes, result, err)) > 0 && patience_pause(&patience))
		continue;
	array_each (one, boxes.items, boxes.count)
		explain_failure(one);
	result->timed_out = left > 0;
	if (result->timed_out)
		result->status = STATUS_TIMEOUT;
	array_each (one, boxes.items, request->any ? 0 : boxes.count)
		if (!result->status)
			result->status = one->status;
	return left < 0 ? -1 : 0;
}

void wait_result_free(struct wait_result *result)
{
	free(result->box);
}
