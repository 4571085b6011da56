/*
 * splice through a pipe is the fast way, as nothing is copied. Pipes count against a limit for all of the
 * user's programs, so there are only a few. When slow readers hold them all, bytes are copied instead, and
 * taken from the sender's socket only once the receiver has them.
 */
#include "pump.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/param.h>
#include <sys/socket.h>
#include <unistd.h>

#define PIPE_SIZE (1024 * 1024)

static struct pipe {
	int ends[2];
	bool open, taken;
} pipes[8];

static struct pipe *borrow_pipe(void)
{
	array_each (pipe, pipes, COUNT(pipes)) {
		if (pipe->taken)
			continue;
		if (!pipe->open) {
			if (pipe2(pipe->ends, O_NONBLOCK | O_CLOEXEC) < 0)
				return NULL;
			fcntl(pipe->ends[1], F_SETPIPE_SZ, PIPE_SIZE);
		}
		pipe->open = pipe->taken = true;
		return pipe;
	}
	return NULL;
}

/* One that still holds bytes is closed: they must never reach another connection. */
static void return_pipe(struct pump *pump)
{
	if (!pump->pipe)
		return;
	if (pump->held) {
		fd_close(&pump->pipe->ends[0]);
		fd_close(&pump->pipe->ends[1]);
		pump->pipe->open = false;
	}
	pump->pipe->taken = false;
	pump->pipe = NULL;
	pump->held = 0;
}

static enum pump_result nothing_read(ssize_t count)
{
	if (count == 0)
		return PUMP_ENDED;
	return errno == EAGAIN ? PUMP_NEEDS_INPUT : PUMP_BROKEN;
}

static enum pump_result count_written(struct pump *pump, ssize_t count)
{
	if (count < 0)
		return errno == EAGAIN ? PUMP_NEEDS_ROOM : PUMP_ENDED;
	*pump->moved += count;
	return PUMP_MOVED;
}

static enum pump_result send_first(struct pump *pump)
{
	ssize_t count = send(pump->to, pump->first.data, pump->first.length, 0);

	if (count > 0) {
		buf_drop(&pump->first, (size_t)count);
		if (!pump->first.length)
			buf_free(&pump->first);
	}
	return count_written(pump, count);
}

static enum pump_result copy_some(struct pump *pump)
{
	static char data[128 * 1024];
	ssize_t count = recv(pump->from, data, MAX(1, MIN(pump->quota, sizeof(data))), MSG_PEEK);

	if (count <= 0)
		return nothing_read(count);
	if (!pump->quota)
		return PUMP_ENDED;
	count = send(pump->to, data, count, 0);
	if (count > 0) {
		if (recv(pump->from, data, count, MSG_TRUNC) != count)
			return PUMP_BROKEN;
		pump->quota -= count;
	}
	return count_written(pump, count);
}

static enum pump_result splice_some(struct pump *pump)
{
	const int *ends = pump->pipe->ends;
	ssize_t count;

	if (!pump->held) {
		count = splice(pump->from, NULL, ends[1], NULL, MIN(pump->quota, PIPE_SIZE),
			       SPLICE_F_NONBLOCK);
		/* splice stops for good at a byte of urgent data, which only recv can step over. */
		if (count <= 0)
			return count < 0 && errno != EAGAIN ? PUMP_BROKEN : copy_some(pump);
		pump->held = count;
		pump->quota -= count;
	}
	count = splice(ends[0], NULL, pump->to, NULL, pump->held, SPLICE_F_NONBLOCK);
	if (count > 0)
		pump->held -= count;
	return count_written(pump, count);
}

enum pump_result pump_step(struct pump *pump)
{
	if (pump->first.length)
		return send_first(pump);
	if (!pump->pipe && pump->quota)
		pump->pipe = borrow_pipe();
	enum pump_result result = pump->pipe ? splice_some(pump) : copy_some(pump);

	if (!pump->held)
		return_pipe(pump);
	return result;
}

void pump_free(struct pump *pump)
{
	return_pipe(pump);
	buf_free(&pump->first);
}
