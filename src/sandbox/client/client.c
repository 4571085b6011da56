/* Runs a command in a box, which it starts or joins; and comes back to a detached one. */
#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <unistd.h>

#include "../confine/confine.h"
#include "box/fs.h"
#include "box/net.h"
#include "box/notice.h"
#include "founder.h"
#include "relay.h"

struct submission {
	struct request request;
	int fds[WIRE_MOST_FDS]; /* the packed request, which is ours, then the streams and the witness */
	size_t fd_count;
};

static void submission_free(struct submission *submission)
{
	request_free(&submission->request);
	fd_close(&submission->fds[0]);
}

static int prepare(const struct sandbox_spec *spec, const struct sandbox_command *command,
		   struct relay *relay, struct submission *submission, struct error *err)
{
	struct request *request = &submission->request;
	size_t streams = 0;

	if (request_make(spec, command, request, err) < 0 ||
	    relay_choose_streams(relay, &request->settings, submission->fds + 1, &streams, err) < 0)
		return -1;
	submission->fds[0] = request_pack(request);
	submission->fd_count = 1 + streams;
	if (command->witness > 0)
		submission->fds[submission->fd_count++] = command->witness;
	return submission->fds[0] < 0 ? error_sys(err, "cannot hand the command to the box") : 0;
}

static int start(const struct sandbox_spec *spec, const struct run_state *state, bool for_errand,
		 struct error *err)
{
	if (run_state_take_over(state, for_errand) < 0)
		return error_sys(err, "cannot write %s/status", spec->run_dir);
	/* With no meter, nothing else would replace what an earlier start has hit. */
	if (!for_errand && !limits_any(&spec->options->limits))
		limits_forget_use(spec->run_dir);
	int init = init_start(spec, state, err);

	if (init < 0)
		run_state_record(state, -1, false);
	return init;
}

/* Returns a connection to init. */
static int start_or_join(const struct sandbox_spec *spec, bool for_errand, bool *started, struct error *err)
{
	for (;; usleep(1000)) {
		cleanup_run_state struct run_state state = RUN_STATE_INIT;

		if (run_state_open(spec->run_dir, &state, err) < 0)
			return -1;
		*started = run_state_claim(&state);
		if (*started)
			return start(spec, &state, for_errand, err);
		if (errno != EAGAIN && errno != EACCES)
			return error_sys(err, "cannot lock %s/live", spec->run_dir);
		int init = run_state_connect(&state);

		/* An init that is just starting or just ending does not listen. */
		if (init >= 0 || (errno != ENOENT && errno != ECONNREFUSED))
			return init >= 0 ? init : error_sys(err, "cannot reach the box's init");
	}
}

static int take_answer(struct relay *relay, struct message *answer, struct error *err)
{
	if (answer->kind == SAY_FAILED) {
		*err = answer->error;
		return confine_explain(err);
	}
	if (answer->fd_count > 2 && fs_read_all(answer->fds[2], SIZE_MAX, &relay->link.history) < 0)
		return error_sys(err, "cannot read the command's output");
	relay->link.held = answer->fd_count > 1;
	relay->link.history_is_cut = answer->value & ATTACHED_HISTORY_IS_CUT;
	if (answer->fd_count) {
		relay->link.master = fd_take(&answer->fds[0]);
		relay->link.output = answer->fd_count > 1 ? fd_take(&answer->fds[1])
							  : fcntl(relay->link.master, F_DUPFD_CLOEXEC, 3);
	}
	return 0;
}

/* Returns once init has accepted the command. */
static int submit(const struct sandbox_spec *spec, const struct sandbox_command *command, struct relay *relay,
		  struct error *err)
{
	CLEANUP(submission_free) struct submission submission = { .fds = { -1 } };
	cleanup_message struct message answer = { 0 };

	for (bool started = false; !started; fd_close(&relay->link.init)) {
		relay->link.init = start_or_join(spec, command->unrecorded, &started, err);
		if (relay->link.init >= 0 && !started && net_join(spec->net, err) < 0)
			return -1;
		/* In this order, the request is put together while init mounts. */
		if (relay->link.init < 0 ||
		    (!submission.fd_count && prepare(spec, command, relay, &submission, err) < 0))
			return -1;
		if (relay_hold_signals(relay, err) < 0)
			return -1;
		if (wire_send(relay->link.init, ASK_RUN, WIRE_VERSION, submission.fds, submission.fd_count) <
			    0 &&
		    errno != EPIPE && errno != ECONNRESET)
			return error_sys(err, "cannot hand the command to the box");
		if (command->on_wait)
			command->on_wait(command->context);
		relay_await_answer(relay);
		if (wire_receive(relay->link.init, &answer))
			return take_answer(relay, &answer, err);
		relay_release_signals(relay);
	}
	return error_set(err, "the box's init ended before it could start the command");
}

static int await_start(int init, struct error *err)
{
	cleanup_message struct message message = { 0 };

	if (wire_expect(init, &message, "start the command", err) == 0)
		return message.kind == SAY_STARTED
			       ? 0
			       : error_set(err, "the command was ended before it started");
	/* So that the box is idle when we return, if this was its only command. */
	wire_receive(init, &message);
	return -1;
}

int sandbox_run(const struct sandbox_spec *spec, const struct sandbox_command *command, struct error *err)
{
	cleanup_relay struct relay relay;
	const struct tidings tidings = { .run_dir = command->unrecorded ? NULL : spec->run_dir,
					 .box = spec->is_box ? spec->name : NULL,
					 .since_ms = usage_now_ms() };

	relay_init(&relay, command->io);
	tidings_forewarn(spec->run_dir, &spec->options->limits, command->detach);
	if (submit(spec, command, &relay, err) < 0)
		return -1;
	if (command->on_live)
		command->on_live(command->context);
	relay.link.interface = relay.link.held;
	relay.lookout =
		(struct lookout){ .box = command->outcome ? spec->name : NULL, .run_dir = spec->run_dir };
	relay.lookout.tidings = tidings;
	int status = command->detach ? await_start(relay.link.init, err) : relay_run(&relay, err);

	if (command->outcome) {
		snprintf(command->outcome->box, sizeof(command->outcome->box), "%s", spec->name);
		command->outcome->interface = relay.link.interface && status >= 0;
		command->outcome->detached = status == RELAY_DETACHED;
	}
	if (status == RELAY_DETACHED)
		return 0;
	if (status >= 0 || !err->status)
		return status;
	/* As in a shell, a program that cannot be run is the command's failure and not ours. */
	notice_error(err);
	return err->status;
}

int sandbox_attach(const char *run_dir, const struct sandbox_io *io, struct sandbox_outcome *outcome,
		   struct error *err)
{
	cleanup_run_state struct run_state state = RUN_STATE_INIT;
	cleanup_message struct message answer = { 0 };
	cleanup_relay struct relay relay;

	relay_init(&relay, io);
	if (run_state_open(run_dir, &state, err) < 0)
		return -1;
	relay.link.init = run_state_connect(&state);
	if (relay.link.init < 0 || wire_say(relay.link.init, ASK_ATTACH, WIRE_VERSION) < 0 ||
	    !wire_receive(relay.link.init, &answer)) {
		error_set(err, "nothing is running in the box");
		return error_hint(err, "'box log --output' shows what a detached run printed.");
	}
	if (take_answer(&relay, &answer, err) < 0 || relay_hold_signals(&relay, err) < 0)
		return -1;
	relay.link.attached = true;
	relay.link.interface = answer.value & ATTACHED_TO_INTERFACE;
	relay.lookout = (struct lookout){ .box = *outcome->box ? outcome->box : NULL, .run_dir = run_dir };
	relay.lookout.tidings =
		(struct tidings){ .run_dir = run_dir, .box = relay.lookout.box, .since_ms = usage_now_ms() };
	int status = relay_run(&relay, err);

	outcome->interface = relay.link.interface;
	outcome->detached = status == RELAY_DETACHED;
	return outcome->detached ? 0 : status;
}
