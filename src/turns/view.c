/* The record as the user is shown it. */
#include <stdlib.h>

#include "box/notice.h"
#include "box/sandbox.h"
#include "box/turn_record.h"

static void view_commands(const struct box *box, struct turns_view *view)
{
	cleanup_free char *run_dir = box_run_dir(box);

	if (sandbox_is_live(run_dir)) {
		view->activity = ACTIVITY_WORKING;
		return;
	}
	int status = sandbox_last_status(run_dir);

	view->activity = status < 0 ? ACTIVITY_NONE : status ? ACTIVITY_FAILED : ACTIVITY_DONE;
	view->status = status < 0 ? 0 : status;
}

static void view_record(const struct box *box, struct turns *turns, struct turns_view *view)
{
	struct turn_record *record = &turns->record;
	const struct thread *thread = record_thread(record, record_agent(record, &box->options), false);

	*view = (struct turns_view){
		.activity = turns->busy && !record->running ? ACTIVITY_WORKING : record->activity,
		.task = mem_take(&record->task),
		.answer = mem_take(&record->answer),
		.model = xstrdup_or_null(thread ? thread->model : NULL),
		.question = mem_take(&record->question),
		.count = record->count,
		.queued = record->queued - record->sending,
		.status = record->status,
		.busy = turns->busy,
		.unwatched = turns_are_unwatched(turns),
	};
	view->has_agent = view->activity != ACTIVITY_NONE;
}

void turns_view(const struct box *box, struct turns_view *view)
{
	cleanup_turns struct turns turns = TURNS_INIT;
	struct error err = { 0 };

	*view = (struct turns_view){ 0 };
	if (turns_exist(box) && turns_open(box, &turns, &err) == 0)
		view_record(box, &turns, view);
	else if (turns_exist(box))
		notice_error(&err);
	if (!view->has_agent)
		view_commands(box, view);
}

void turns_view_free(struct turns_view *view)
{
	free(view->task);
	free(view->answer);
	free(view->model);
	free(view->question);
	*view = (struct turns_view){ 0 };
}
