#include "box/ops/run.h"

#include "agent_run.h"
#include "patience.h"
#include "shared.h"

#define OCCUPIED (-2)

static bool asks_for_agent(const struct run_request *request)
{
	return request->prompt || request->model || request->new_conversation;
}

static int check_request(const struct run_request *request, struct error *err)
{
	strv_each (variable, &request->launch.env)
		if (options_check_variable(*variable, err) < 0)
			return -1;
	if (request->prompt && prompt_check("the prompt", request->prompt, err) < 0)
		return -1;
	return request->model ? prompt_check_model(request->model, err) : 0;
}

static int run_unwatched(struct session *session, const char *name, const struct launch *launch,
			 struct error *err)
{
	cleanup_box struct box *box = NULL;

	if (session_work_in(session, name, LOCK_SHARED, &box, err) < 0)
		return -1;
	return launch_run(session->store, box, launch, err);
}

static int claim_turns(const struct box *box, const struct run_request *request, struct turns *turns,
		       struct error *err)
{
	struct turn_record *record = &turns->record;
	const struct agent_turn turn = {
		.prompt = request->prompt,
		.model = request->model,
		.interface = agent_run_kind(request) != RUN_ONE_TURN,
	};

	if (agent_run_check(box->name, agent_run_name(record, box, request), &turn, err) < 0)
		return -1;
	if (record->queued)
		notice_info("%zu queued message%s will follow. To drop them: box tell %s --cancel",
			    record->queued, str_plural(record->queued), box->name);
	record->held = false;
	return turns_claim(turns, err);
}

/* Returns the claim. A run that is just starting or just ending is waited for. */
static int await_claim(const struct box *box, const struct run_request *request, struct error *err)
{
	cleanup_free char *run_dir = box_run_dir(box);

	for (struct patience patience = patience_for(0);; patience_pause(&patience)) {
		cleanup_turns struct turns turns = TURNS_INIT;

		if (agent_run_open(box, &turns, err) < 0)
			return -1;
		if (!turns.busy)
			return claim_turns(box, request, &turns, err);
		if (turns.record.running && !turns.record.closing && sandbox_is_live(run_dir))
			return OCCUPIED;
	}
}

/* Two agents in one conversation would spoil it for both. */
static int run_beside(struct session *session, const struct box *box, const struct run_request *request,
		      struct error *err)
{
	if (asks_for_agent(request)) {
		error_set(err, "an agent is running in '%s' already", box->name);
		return error_hint(
			err,
			"Give it the next message with 'box tell %s TEXT', or end it with 'box stop %s'.",
			box->name, box->name);
	}
	notice_info(
		"An agent is running in '%s' already ('box attach %s' returns to it). This one is apart from it, "
		"and its turns are not recorded.",
		box->name, box->name);
	return run_unwatched(session, box->name, &request->launch, err);
}

/* What is wrong with an agent that was not asked for a turn is for the launch to explain. */
static bool is_plain(const struct box *box, const struct run_request *request)
{
	const char *agent = request->launch.agent ? request->launch.agent : box->options.agent;
	struct error ignored;

	return !asks_for_agent(request) &&
	       (agent_run_check(box->name, agent, &(struct agent_turn){ .interface = true }, &ignored) < 0 ||
		agent_run_check_live(box, &ignored) < 0);
}

static int run(struct session *session, const struct run_request *request, struct error *err)
{
	const struct launch *launch = &request->launch;
	cleanup_box struct box *box = NULL;

	if (!asks_for_agent(request) && !launch->agent && (launch->argv.count || launch->shell))
		return run_unwatched(session, request->box, launch, err);
	if (session_work_in(session, request->box, LOCK_SHARED, &box, err) < 0)
		return -1;
	/* The claim comes before the lock, which a watcher that is ending may need. */
	fd_close(&box->lock);
	if (is_plain(box, request))
		return run_unwatched(session, box->name, launch, err);
	cleanup_close int claim = agent_run_check_live(box, err) < 0 ? -1 : await_claim(box, request, err);

	if (claim == OCCUPIED)
		return run_beside(session, box, request, err);
	return claim < 0 ? -1 : agent_run_start(session, box, request, &claim, err);
}

int op_run(struct session *session, const struct run_request *request, struct run_result *result,
	   struct error *err)
{
	result->status = check_request(request, err) < 0 ? -1 : run(session, request, err);
	return result->status < 0 ? -1 : 0;
}
