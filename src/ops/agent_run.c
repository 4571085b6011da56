#include "agent_run.h"

#include <errno.h>
#include <fcntl.h>
#include <spawn.h>
#include <stdlib.h>
#include <sys/socket.h>
#include <unistd.h>

#include "box/channel.h"
#include "box/fs.h"
#include "box/proc.h"
#include "box/turn_inbox.h"
#include "box/turn_record.h"
#include "patience.h"
#include "shared.h"

#define SETTLE_SECONDS 10
#define WATCHER_FDS (WATCHER_FDS_END - WATCHER_CLAIM)

/* What is settled under the record's lock, and needed after it. */
struct start {
	char *agent, *prompt, *model, *conversation, *dir;
	struct agent_turn turn;
	int witness, watcher;
};

static void start_free(struct start *start)
{
	free(start->agent);
	free(start->prompt);
	free(start->model);
	free(start->conversation);
	free(start->dir);
	fd_close(&start->witness);
	fd_close(&start->watcher);
}

int agent_run_check(const char *box, const char *agent, const struct agent_turn *turn, struct error *err)
{
	cleanup_agents struct agents agents = { 0 };

	if (!agent || str_equal(agent, AGENT_NONE)) {
		if (!box) {
			error_usage(err,
				    "--prompt and --model are for an agent, and the box would have none");
			return error_hint(err, "Name one, as in --agent claude.");
		}
		error_set(err, "'%s' has no agent", box);
		return error_hint(err, "Give it one, as in 'box set %s --agent claude'.", box);
	}
	if (agents_load(&agents, err) < 0)
		return -1;
	const struct agent *found = agents_find(&agents, agent, err);

	return found ? agent_check_turn(found, turn, err) : -1;
}

void agent_run_save(struct session *session, const struct box *box, enum turn_edge edge, int64_t number)
{
	struct error err = { 0 };

	if (op_save_turn(session, &(struct save_turn_request){ box->name, edge, number },
			 &(struct save_turn_result){ 0 }, &err) == 0)
		return;
	notice_error(&err);
	if (edge == TURN_STARTS)
		notice_warn(
			"the turn goes ahead, and 'before-turn-%lld' will lack whatever was changed in the "
			"box since the turn before",
			(long long)number);
}

int agent_run_unwatched(const struct box *box, struct error *err)
{
	error_set(err, "the watcher of '%s' was killed, so nothing is heard from its agent or typed to it",
		  box->name);
	return error_hint(
		err,
		"Messages stay queued. Let it end, or run 'box stop %s'; the next 'box tell' sends them.",
		box->name);
}

bool agent_run_settle(const struct box *box)
{
	cleanup_free char *run_dir = box_run_dir(box);
	struct patience patience = patience_for(SETTLE_SECONDS);

	while (turns_are_busy(box) && !sandbox_is_live(run_dir) && patience_pause(&patience))
		continue;
	return turns_are_busy(box) && sandbox_is_live(run_dir);
}

void agent_run_change_attempt(struct box *box, const char *left, const char *back)
{
	turns_change_attempt(box, left, back);
	fd_close(&box->lock);
	agent_run_settle(box);
}

int agent_run_check_told(const struct box *box, struct error *err)
{
	cleanup_turns struct turns turns = TURNS_INIT;

	return turns_open(box, &turns, err) < 0 ? -1 : agent_run_check_next(box, &turns, err);
}

int agent_run_check_next(const struct box *box, struct turns *turns, struct error *err)
{
	const char *agent = record_agent(&turns->record, &box->options);
	const struct thread *thread = record_thread(&turns->record, agent, false);
	const struct agent_turn turn = { .prompt = "",
					 .continues = turns->busy || (thread && thread->continues) };

	return agent_run_check(box->name, agent, &turn, err);
}

/* The program forks at once, so that it is nobody's child. */
static int spawn_watcher(const struct box *box, const char *dir, const int fds[WATCHER_FDS],
			 struct error *err)
{
	cleanup_free char *program = proc_libexec("box-watch", err);
	cleanup_strv struct strv argv = { 0 };
	posix_spawn_file_actions_t actions;
	int spare = WATCHER_FDS_END;
	pid_t pid;

	if (!program)
		return -1;
	strv_add(&argv, "box-watch");
	strv_add(&argv, box->name);
	strv_add(&argv, dir);
	array_each (fd, fds, WATCHER_FDS)
		spare = *fd >= spare ? *fd + 1 : spare;
	posix_spawn_file_actions_init(&actions);
	/* By way of numbers that are free, as one of them may have the number that is meant for another. */
	for (int i = 0; i < WATCHER_FDS; i++)
		posix_spawn_file_actions_adddup2(&actions, fds[i], spare + i);
	for (int i = 0; i < WATCHER_FDS; i++)
		posix_spawn_file_actions_adddup2(&actions, spare + i, WATCHER_CLAIM + i);
	for (int i = 0; i < 3; i++)
		posix_spawn_file_actions_addopen(&actions, i, "/dev/null", O_RDWR, 0);
	errno = posix_spawn(&pid, program, &actions, NULL, argv.items, environ);
	int code = errno;

	posix_spawn_file_actions_destroy(&actions);
	errno = code;
	if (code)
		return error_sys(err, "cannot run %s", program);
	int status = proc_wait(pid);

	return status ? error_set(err, "%s failed with status %d", program, status) : 0;
}

/*
 * A copy of the claim lies unread in the witness, which init holds. So even if the watcher is killed, no
 * second agent is started in the conversation while the first runs.
 */
static int start_watcher(const struct box *box, int *claim, struct start *start, struct error *err)
{
	cleanup_close int inbox = inbox_listen(box, err), bell = -1, witness = -1, starter = -1;

	if (inbox < 0)
		return -1;
	bell = turns_listen(box);
	if (bell < 0 || channel_pair(&witness, &start->witness, SOCK_SEQPACKET) < 0 ||
	    channel_pair(&starter, &start->watcher, SOCK_SEQPACKET) < 0 ||
	    channel_send(witness, "", 1, claim, 1, 0) < 0)
		return error_sys(err, "cannot make the sockets to watch the agent by");
	if (spawn_watcher(box, start->dir, (int[]){ *claim, witness, inbox, bell, starter }, err) < 0)
		return -1;
	fd_close(claim);
	return 0;
}

enum run_kind agent_run_kind(const struct run_request *request)
{
	if (!request)
		return RUN_ONE_TURN;
	const struct launch *launch = &request->launch;

	if (request->prompt)
		return request->on_terminal && !launch->detach ? RUN_INTERFACE : RUN_ONE_TURN;
	return !launch->argv.count && (request->on_terminal || launch->detach) ? RUN_INTERFACE
									       : RUN_OWN_ARGUMENTS;
}

static bool names_model(const struct run_request *request)
{
	strv_each (word, &request->launch.argv)
		if (str_equal(*word, "-m") || str_equal(*word, "--model") || str_starts(*word, "--model="))
			return true;
	return false;
}

/* Arguments of the user's own, such as --continue, choose the conversation unless there is a prompt too. */
static void choose_turn(const struct box *box, const struct run_request *request, struct turn_record *record,
			struct start *start)
{
	struct thread *thread = record_thread(record, start->agent, true);

	if (request && request->model)
		record_set(&thread->model, request->model);
	if (request && request->new_conversation) {
		record_set(&thread->conversation, NULL);
		thread->continues = false;
	}
	bool resumes = thread->continues && (!request || request->prompt || !request->launch.argv.count);

	start->prompt = xstrdup_or_null(request ? request->prompt : record->queue[0].text);
	start->model =
		xstrdup_or_null(request && !request->model && names_model(request) ? NULL : thread->model);
	start->conversation = xstrdup_or_null(resumes ? thread->conversation : NULL);
	start->dir = resumes && thread->dir ? xstrdup(thread->dir) : launch_start_dir(box);
	start->turn = (struct agent_turn){
		.prompt = start->prompt,
		.model = start->model,
		.conversation = start->conversation,
		.continues = resumes,
		.interface = agent_run_kind(request) != RUN_ONE_TURN,
	};
}

static void note_start(const struct box *box, const struct run_request *request, const struct start *start,
		       struct turn_record *record)
{
	record_set(&record->agent, start->agent);
	record_set(&record->box_agent, box->options.agent);
	record_note_prompt(record, start->prompt);
	record->activity = ACTIVITY_WORKING;
	record->running = true;
	record->kind = agent_run_kind(request);
	record->in_turn = start->prompt != NULL;
	record->sending = !request;
}

/* Returns 0 if there turns out to be nothing to start. */
static int prepare(const struct box *box, const struct run_request *request, int *claim, struct start *start,
		   struct error *err)
{
	cleanup_turns struct turns turns = TURNS_INIT;
	struct turn_record *record = &turns.record;

	if (turns_open(box, &turns, err) < 0)
		return -1;
	if (!request && (record->held || !record->queued)) {
		turns_release(claim);
		return 0;
	}
	start->agent = xstrdup_or_null(agent_run_name(record, box, request));
	choose_turn(box, request, record, start);
	if (agent_run_check(box->name, start->agent, &start->turn, err) < 0 ||
	    start_watcher(box, claim, start, err) < 0)
		return -1;
	note_start(box, request, start, record);
	return turns_save(&turns, err) < 0 ? -1 : 1;
}

const char *agent_run_name(const struct turn_record *record, const struct box *box,
			   const struct run_request *request)
{
	if (request && request->launch.agent)
		return request->launch.agent;
	return !request || request->prompt || !box->options.agent ? record_agent(record, &box->options)
								  : box->options.agent;
}

static void await_watcher(int watcher, bool until_end)
{
	char byte;

	while (watcher >= 0 && channel_receive(watcher, &byte, 1, NULL, &(size_t){ 0 }, 0) > 0 && until_end)
		continue;
}

static int launch_watched(struct session *session, struct box *box, const struct run_request *request,
			  const struct start *start, bool *runs_on, struct error *err)
{
	struct launch launch = request ? request->launch : (struct launch){ .detach = true };
	struct sandbox_outcome outcome = { 0 };

	launch.agent = start->agent;
	launch.turn = &start->turn;
	launch.dir = start->dir;
	launch.witness = start->witness;
	if (!launch.outcome)
		launch.outcome = &outcome;
	int status = launch_run(session->store, box, &launch, err);

	*runs_on = status == 0 && (launch.detach || launch.outcome->detached);
	return status;
}

static int lock_again(struct session *session, const struct box *seen, struct box **box, struct error *err)
{
	if (session_lock_box(session, seen->name, LOCK_SHARED, box, err) < 0)
		return -1;
	return str_equal((*box)->id, seen->id) ? 0
					       : error_set(err, "'%s' was destroyed meanwhile", seen->name);
}

int agent_run_start(struct session *session, const struct box *seen, const struct run_request *request,
		    int *claim, struct error *err)
{
	cleanup_box struct box *box = NULL;
	cleanup_turns_view struct turns_view view = { 0 };
	CLEANUP(start_free) struct start start = { .witness = -1, .watcher = -1 };
	bool runs_on = false;

	turns_view(seen, &view);
	if (!request || request->prompt)
		agent_run_save(session, seen, TURN_STARTS, view.count + 1);
	int status =
		lock_again(session, seen, &box, err) < 0 ? -1 : prepare(box, request, claim, &start, err);

	if (status > 0)
		status = launch_watched(session, box, request, &start, &runs_on, err);
	/* The watcher needs the box's lock, and takes the witness's closing for a run that never began. */
	box_free(&box);
	fd_close(&start.witness);
	fd_close(claim);
	await_watcher(start.watcher, !runs_on);
	return status;
}

int agent_run_open(const struct box *box, struct turns *turns, struct error *err)
{
	if (turns_open(box, turns, err) < 0)
		return -1;
	turns_warn_unsure(turns);
	turns->record.unsure = 0;
	return 0;
}

int agent_run_check_live(const struct box *box, struct error *err)
{
	cleanup_free char *run_dir = box_run_dir(box), *turn_dir = launch_turn_dir(box);

	if (!sandbox_is_live(run_dir) || fs_exists(turn_dir))
		return 0;
	error_set(err, "'%s' was started by an older version of box, which knows no turns", box->name);
	return error_hint(err, "Run 'box stop %s', then try again.", box->name);
}
