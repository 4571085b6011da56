#include "wire.h"
#include "box/channel.h"

#include <errno.h>
#include <sys/socket.h>

/* Never waits: init must not hang on a client that has stopped reading. */
static int send_message(int socket, struct message *message, const int *fds, size_t fd_count)
{
	size_t length =
		message->kind == SAY_FAILED ? offsetof(struct message, fds) : offsetof(struct message, error);

	return channel_send(socket, message, length, fds, fd_count, MSG_DONTWAIT);
}

int wire_send(int socket, enum message_kind kind, int value, const int *fds, size_t fd_count)
{
	return send_message(socket, &(struct message){ .kind = kind, .value = value }, fds, fd_count);
}

int wire_say(int socket, enum message_kind kind, int value)
{
	return wire_send(socket, kind, value, NULL, 0);
}

int wire_fail(int socket, const struct error *err)
{
	return send_message(socket, &(struct message){ .kind = SAY_FAILED, .error = *err }, NULL, 0);
}

bool wire_receive(int socket, struct message *message)
{
	message->fd_count = WIRE_MOST_FDS;
	return channel_receive(socket, message, offsetof(struct message, fds), message->fds,
			       &message->fd_count, MSG_CMSG_CLOEXEC) > 0;
}

int wire_expect(int socket, struct message *message, const char *what, struct error *err)
{
	if (!wire_receive(socket, message))
		return error_set(err, "the sandbox ended before it could %s", what);
	if (message->kind != SAY_FAILED)
		return 0;
	*err = message->error;
	return -1;
}

int wire_pair(int *ours, int *theirs, struct error *err)
{
	if (channel_pair(ours, theirs, SOCK_SEQPACKET) < 0)
		return error_sys(err, "cannot make a pair of sockets");
	return 0;
}

void message_close(struct message *message)
{
	for (; message->fd_count; message->fd_count--)
		fd_close(&message->fds[message->fd_count - 1]);
}
