/* Asks a box's init to hold all its processes still. */
#include <errno.h>
#include <poll.h>
#include <unistd.h>

#include "../state.h"
#include "../wire.h"
#include "box/pause.h"

static int ask(int init, enum message_kind question, enum message_kind wanted, struct error *err)
{
	cleanup_message struct message answer = { 0 };

	/* If init has hung up, it may have said why. */
	wire_say(init, question, WIRE_VERSION);
	if (poll(&(struct pollfd){ init, POLLIN, 0 }, 1, SANDBOX_LONGEST_PAUSE * 1000) == 0) {
		error_set(err, "the box is still busy renaming a directory");
		err->code = ETIMEDOUT;
		return -1;
	}
	if (!wire_receive(init, &answer))
		error_set(err, "the pause was cut short");
	else if (answer.kind == wanted)
		return 0;
	else
		error_set(err, "%s", answer.error.message);
	err->code = EAGAIN;
	return -1;
}

int sandbox_pause(const char *run_dir, int *pause, struct error *err)
{
	cleanup_run_state struct run_state state = RUN_STATE_INIT;

	*pause = -1;
	if (run_state_open(run_dir, &state, err) < 0)
		return -1;
	/* An init that is just starting or just ending does not listen. */
	for (; run_state_is_live(&state); usleep(1000)) {
		cleanup_close int init = run_state_connect(&state);

		if (init < 0 && errno != ENOENT && errno != ECONNREFUSED)
			return error_sys(err, "cannot reach the box's init");
		if (init < 0)
			continue;
		if (ask(init, ASK_PAUSE, SAY_PAUSED, err) < 0)
			return -1;
		*pause = fd_take(&init);
		return 0;
	}
	run_state_await_killed(&state);
	return 0;
}

int sandbox_resume(int *pause, struct error *err)
{
	cleanup_close int init = fd_take(pause);

	return init < 0 ? 0 : ask(init, ASK_RESUME, SAY_RESUMED, err);
}
