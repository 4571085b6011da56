/* Types into an agent's interface, beside whoever is attached to it. */
#include <errno.h>
#include <unistd.h>

#include "../state.h"
#include "../wire.h"
#include "box/proc.h"

#define PATIENCE_MS 10000

/* Returns the master side of its terminal. */
static int borrow_keyboard(const char *run_dir, struct error *err)
{
	cleanup_run_state struct run_state state = RUN_STATE_INIT;
	cleanup_message struct message answer = { 0 };

	if (run_state_open(run_dir, &state, err) < 0)
		return -1;
	cleanup_close int init = run_state_connect(&state);

	if (init >= 0 && wire_say(init, ASK_KEYBOARD, WIRE_VERSION) == 0 && wire_receive(init, &answer) &&
	    answer.kind == SAY_ACCEPTED && answer.fd_count)
		return fd_take(&answer.fds[0]);
	error_set(err, "no agent has its interface open in the box");
	err->code = ENOENT;
	return -1;
}

int sandbox_type(const char *run_dir, const void *keys, size_t length, struct error *err)
{
	cleanup_close int master = borrow_keyboard(run_dir, err);
	int64_t deadline = proc_now_ms() + PATIENCE_MS;

	if (master < 0)
		return -1;
	for (size_t done = 0; done < length;) {
		struct pollfd room = { master, POLLOUT, 0 };
		int64_t left = deadline - proc_now_ms();

		if (left <= 0 || poll(&room, 1, (int)left) == 0)
			errno = ETIMEDOUT;
		else if (room.revents & (POLLHUP | POLLERR))
			errno = EPIPE;
		else
			errno = 0;
		ssize_t written = errno ? -1 : write(master, (const char *)keys + done, length - done);

		if (written < 0 && errno != EAGAIN && errno != EINTR)
			return error_sys(err, "the agent took only %zu of the %zu bytes that were typed",
					 done, length);
		done += written > 0 ? (size_t)written : 0;
	}
	return 0;
}
