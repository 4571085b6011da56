#include "box/ops/tell.h"

#include <stdlib.h>
#include <string.h>

#include "agent_run.h"
#include "box/workspace.h"
#include "patience.h"
#include "shared.h"

/* How long an interface that waits is given to take a message, before it is called queued. */
#define TYPING_SECONDS 5

/* A message in the queue, and what stood before it. */
struct posted {
	int64_t number;
	size_t ahead;
	int claim; /* ours if no agent was running; else -1 */
	bool is_free, asks, unwatched; /* of the agent that runs */
};

static void posted_free(struct posted *posted)
{
	fd_close(&posted->claim);
}

/* An interface may take a message without any key for turns in the agent's section. */
static int check_agent(const struct box *box, struct turns *turns, struct error *err)
{
	bool has_interface = turns->record.running && turns->record.kind != RUN_ONE_TURN;

	return has_interface ? 0 : agent_run_check_next(box, turns, err);
}

static int post(const struct box *box, const struct tell_request *request, struct posted *posted,
		struct error *err)
{
	cleanup_turns struct turns turns = TURNS_INIT;
	struct turn_record *record = &turns.record;

	if (agent_run_open(box, &turns, err) < 0 || check_agent(box, &turns, err) < 0)
		return -1;
	posted->ahead = record->queued - record->sending;
	posted->asks = record->question != NULL;
	posted->unwatched = turns_are_unwatched(&turns);
	posted->is_free = record->running && record->activity == ACTIVITY_WAITING && !posted->asks;
	posted->number = queue_add(record, request->text, request->wait, err);
	if (posted->number < 0) {
		error_wrap(err, "cannot tell '%s' more", box->name);
		return error_hint(err,
				  "Wait with 'box wait %s --turn', or empty it with 'box tell %s --cancel'.",
				  box->name, box->name);
	}
	record->held = false;
	if (turns.busy)
		return turns_save(&turns, err);
	posted->claim = turns_claim(&turns, err);
	return posted->claim < 0 ? -1 : 0;
}

static void take_back(const struct box *box, int64_t number)
{
	cleanup_turns struct turns turns = TURNS_INIT;
	struct error err = { 0 };
	bool opened = turns_open(box, &turns, &err) == 0;

	queue_remove(&turns.record, number);
	if (!opened || turns_save(&turns, &err) < 0)
		notice_error(&err);
}

static int start(struct session *session, const struct box *box, struct posted *posted, struct error *err)
{
	int status = agent_run_start(session, box, NULL, &posted->claim, err);

	if (status == 0)
		return 0;
	take_back(box, posted->number);
	if (status < 0)
		return error_wrap(err, "cannot tell '%s'", box->name);
	error_set(err, "the agent of '%s' did not start, and was told nothing", box->name);
	error_hint(err, "'box run %s' starts it where you can see why.", box->name);
	err->status = status;
	return -1;
}

static bool is_queued(const struct box *box, int64_t number)
{
	cleanup_turns struct turns turns = TURNS_INIT;

	return turns_open(box, &turns, &(struct error){ 0 }) == 0 && queue_has(&turns.record, number);
}

static enum tell_delivery hand_over(const struct box *box, const struct posted *posted)
{
	struct patience patience = patience_for(TYPING_SECONDS);

	if (!turns_ring(box) || !posted->is_free || posted->ahead)
		return TELL_QUEUED;
	while (is_queued(box, posted->number))
		if (!turns_are_busy(box) || !patience_pause(&patience))
			return TELL_QUEUED;
	return TELL_SENT;
}

static void report(const struct box *box, const struct posted *posted, const struct tell_request *request,
		   enum tell_delivery delivery)
{
	const char *name = box->name;
	cleanup_free char *next =
		request->wait ? xstrdup("") : xformat(" To wait for it: box wait %s --turn", name);
	struct error trouble = { 0 };

	if (posted->unwatched && !request->wait && agent_run_unwatched(box, &trouble) < 0)
		notice_error(&trouble);
	else if (delivery == TELL_QUEUED && posted->asks)
		notice_warn("the message is queued, as the agent asks something. To answer it: box attach %s",
			    name);
	else if (posted->ahead)
		notice_info("Queued for '%s', after %zu earlier message%s.%s", name, posted->ahead,
			    str_plural(posted->ahead), next);
	else if (delivery == TELL_QUEUED)
		notice_info("Queued for '%s', for the end of its turn.%s", name, next);
	else if (!request->wait)
		notice_info(delivery == TELL_SENT ? "Typed into the interface of '%s'.%s"
						  : "Started a turn in '%s'.%s",
			    name, next);
}

/* Returns 1 once there is a reply, and 0 while there may still be one. */
static int look_for_reply(const struct box *box, int64_t number, struct reply *reply, struct error *err)
{
	cleanup_turns struct turns turns = TURNS_INIT;

	if (!turns_exist(box))
		return error_set(err, "'%s' was destroyed before it answered", box->name);
	if (turns_open(box, &turns, err) < 0)
		return -1;
	if (reply_take(&turns, number, reply))
		return 1;
	bool queued = queue_has(&turns.record, number);

	if (turns_are_unwatched(&turns))
		return agent_run_unwatched(box, err);
	if (turns.busy && (queued || turns.record.awaited == number))
		return 0;
	if (queued) {
		error_set(err, "the agent of '%s' was ended before it got the message", box->name);
		return error_hint(err,
				  "It stays queued, and goes first when you next tell or run the agent.");
	}
	error_set(err, "the message to '%s' was cancelled, or its turn was cut off", box->name);
	return error_hint(err, "'box log %s' shows what happened.", box->name);
}

static int await_reply(const struct box *box, int64_t number, unsigned timeout, struct tell_result *result,
		       struct error *err)
{
	struct patience patience = patience_for(timeout);
	struct reply reply = { 0 };
	int found;

	while (!(found = look_for_reply(box, number, &reply, err)) && patience_pause(&patience))
		continue;
	result->answer = reply.answer;
	result->timed_out = !found;
	result->status = found ? reply.status : STATUS_TIMEOUT;
	if (reply.ignored) {
		error_set(err, "the interface of '%s' took the message, but began no turn", box->name);
		return error_hint(
			err, "'box attach %s' shows what it did, and 'box log %s' where the text is kept.",
			box->name, box->name);
	}
	/* The cut falls between two characters. */
	if (reply.answer && strlen(reply.answer) > ANSWER_LIMIT - 4)
		notice_warn("this is only %d KiB of the answer. For all that it printed: box log %s --output",
			    ANSWER_LIMIT >> 10, box->name);
	return found < 0 ? -1 : 0;
}

int op_tell(struct session *session, const struct tell_request *request, struct tell_result *result,
	    struct error *err)
{
	cleanup_box struct box *box = NULL;
	CLEANUP(posted_free) struct posted posted = { .claim = -1 };

	if (prompt_check("the message", request->text, err) < 0 ||
	    session_work_in(session, request->box, LOCK_SHARED, &box, err) < 0)
		return -1;
	fd_close(&box->lock);
	if (!request->box && str_equal(request->text, box->name))
		return error_usage(err, "'box tell' needs a message after the box's name");
	/* The watcher of an agent that was just stopped would hold this message back with the earlier ones.
	 */
	agent_run_settle(box);
	if (agent_run_check_live(box, err) < 0 || post(box, request, &posted, err) < 0)
		return -1;
	bool starts = posted.claim >= 0;

	if (starts && start(session, box, &posted, err) < 0)
		return -1;
	result->box = xstrdup(box->name);
	result->delivery = !starts ? hand_over(box, &posted) : posted.ahead ? TELL_QUEUED : TELL_STARTED;
	report(box, &posted, request, result->delivery);
	store_disconnect(session->store);
	return request->wait ? await_reply(box, posted.number, request->timeout, result, err) : 0;
}

void tell_result_free(struct tell_result *result)
{
	free(result->box);
	free(result->answer);
}

int op_untell(struct session *session, const char *name, struct error *err)
{
	cleanup_box struct box *box = NULL;
	cleanup_turns struct turns turns = TURNS_INIT;
	struct turn_record *record = &turns.record;

	if (session_load_box(session, name, &box, err) < 0 || turns_open(box, &turns, err) < 0)
		return -1;
	size_t count = record->queued - record->sending;

	while (record->queued > record->sending)
		queue_remove(record, record->queue[record->queued - 1].number);
	if (turns_save(&turns, err) < 0)
		return -1;
	notice_info("Dropped %zu queued message%s of '%s'.", count, str_plural(count), box->name);
	return 0;
}
