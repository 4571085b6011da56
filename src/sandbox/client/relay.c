/* The client's event loop. */
#include "relay.h"

#include <errno.h>
#include <string.h>
#include <unistd.h>

#include "box/channel.h"
#include "box/fs.h"

#define RUNNING (-3)
#define CHUNK 65536
#define RECENT_SIZE 32768

enum {
	POLL_INIT = 0,
	POLL_FILE = 1,
	POLL_TERMINAL = 2, /* and those after it */
};

void sandbox_signal(const struct sandbox_link *link, int number)
{
	wire_say(link->init, ASK_SIGNAL, number);
}

/* Cuts at the start of a line if it can, rather than inside a character or an escape sequence. */
const char *sandbox_recent_output(const struct sandbox_link *link, size_t *length)
{
	const char *start = buf_text(&link->history), *end = start + link->history.length;

	if (link->history.length > RECENT_SIZE) {
		const char *line = memchr(end - RECENT_SIZE, '\n', RECENT_SIZE / 2);

		start = line ? line + 1 : end - RECENT_SIZE;
	}
	*length = (size_t)(end - start);
	return start;
}

static void feed(struct feed *feed)
{
	struct buf *pending = &feed->pending;

	if (!pending->length) {
		ssize_t got = read(feed->from, buf_reserve(pending, CHUNK), CHUNK);

		if (got <= 0) {
			fd_close(&feed->to);
			return;
		}
		buf_grew(pending, (size_t)got);
	}
	channel_write_some(feed->to, pending);
}

/* With no terminal, what an attached command prints goes to the output as it is. False if there was none. */
static bool copy_output(struct relay *relay)
{
	char text[CHUNK];
	ssize_t got = relay->link.output < 0 ? 0 : read(relay->link.output, text, sizeof(text));

	if (got == 0 || (got < 0 && errno != EAGAIN))
		fd_close(&relay->link.output);
	if (got > 0 && relay->io.streams[1] >= 0)
		fs_write_all(relay->io.streams[1], text, (size_t)got);
	return got > 0;
}

static int on_message(struct relay *relay, struct error *err)
{
	const struct sandbox_terminal *terminal = relay->io.terminal;
	cleanup_message struct message message = { 0 };

	if (!wire_receive(relay->link.init, &message))
		return 128 + SIGKILL; /* init was killed, and the command with it */
	switch (message.kind) {
	case SAY_FAILED:
		*err = message.error;
		/* So that the box is idle when we return, if this was its only command. */
		wire_receive(relay->link.init, &message);
		return -1;
	case SAY_EXITED:
		return message.value;
	case SAY_DISPLACED:
		return RELAY_DETACHED;
	case SAY_STOPPED:
		if (terminal)
			terminal->on_stopped(terminal->context);
		return RUNNING;
	case SAY_WANTS_INPUT:
		if (terminal)
			terminal->on_wants_input(terminal->context);
		return RUNNING;
	default:
		return RUNNING;
	}
}

static int relay_once(struct relay *relay, struct error *err)
{
	const struct sandbox_terminal *terminal = relay->io.terminal;
	struct pollfd polls[POLL_TERMINAL + SANDBOX_TERMINAL_POLLS] = {
		[POLL_INIT] = { relay->link.init, POLLIN, 0 },
		[POLL_FILE] = { relay->file.to, POLLOUT, 0 },
		[POLL_TERMINAL] = { relay->link.output, POLLIN, 0 },
	};
	int idle = lookout_serve(&relay->lookout, terminal);
	int timeout = terminal ? terminal->watch(terminal->context, polls + POLL_TERMINAL) : -1;

	if (timeout < 0 || (idle >= 0 && idle < timeout))
		timeout = idle;
	if (poll(polls, terminal ? COUNT(polls) : POLL_TERMINAL + 1, timeout) < 0)
		return errno == EINTR ? RUNNING : error_sys(err, "cannot wait for the command");
	if (polls[POLL_FILE].revents)
		feed(&relay->file);
	if (polls[POLL_INIT].revents)
		return on_message(relay, err);
	if (terminal)
		return terminal->serve(terminal->context, polls + POLL_TERMINAL) ? RELAY_DETACHED : RUNNING;
	copy_output(relay);
	return RUNNING;
}

int relay_hold_signals(struct relay *relay, struct error *err)
{
	const struct sandbox_terminal *terminal = relay->io.terminal;

	if (terminal && terminal->hold_signals(terminal->context, &relay->usual_mask, err) < 0)
		return -1;
	relay->holds_signals = terminal != NULL;
	return 0;
}

void relay_release_signals(struct relay *relay)
{
	if (relay->holds_signals)
		relay->io.terminal->release_signals(relay->io.terminal->context);
	relay->holds_signals = false;
}

void relay_await_answer(const struct relay *relay)
{
	const sigset_t *mask = relay->holds_signals ? &relay->usual_mask : NULL;

	while (ppoll(&(struct pollfd){ relay->link.init, POLLIN, 0 }, 1, NULL, mask) < 0 && errno == EINTR)
		continue;
}

int relay_run(struct relay *relay, struct error *err)
{
	const struct sandbox_terminal *terminal = relay->io.terminal;
	int status = RUNNING;
	size_t length;
	const char *recent = sandbox_recent_output(&relay->link, &length);

	if (terminal)
		terminal->join(terminal->context, &relay->link);
	else if (relay->io.streams[1] >= 0)
		fs_write_all(relay->io.streams[1], recent, length);
	while (status == RUNNING)
		status = relay_once(relay, err);
	if (terminal)
		terminal->leave(terminal->context, status == RELAY_DETACHED);
	tidings_tell(&relay->lookout.tidings, NULL);
	if (status == RELAY_DETACHED)
		lookout_conclude(&relay->lookout);
	lookout_free(&relay->lookout);
	/* Init has closed its end by now, so this is at most what the pipe holds. */
	while (!terminal && copy_output(relay))
		continue;
	return status;
}
