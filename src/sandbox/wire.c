#include "wire.h"

#include <errno.h>
#include <string.h>
#include <sys/socket.h>

union fd_space {
	struct cmsghdr header;
	char bytes[CMSG_SPACE(WIRE_MOST_FDS * sizeof(int))];
};

/* Never waits: init must not hang on a client that has stopped reading. */
static int send_message(int socket, struct message *message, const int *fds, size_t fd_count)
{
	size_t length =
		message->kind == SAY_FAILED ? offsetof(struct message, fds) : offsetof(struct message, error);
	struct msghdr packet = { .msg_iov = &(struct iovec){ message, length }, .msg_iovlen = 1 };
	union fd_space space = { 0 };

	if (fd_count) {
		packet.msg_control = &space;
		packet.msg_controllen = CMSG_SPACE(fd_count * sizeof(int));
		space.header.cmsg_len = CMSG_LEN(fd_count * sizeof(int));
		space.header.cmsg_level = SOL_SOCKET;
		space.header.cmsg_type = SCM_RIGHTS;
		memcpy(space.bytes + CMSG_LEN(0), fds, fd_count * sizeof(int));
	}
	return sendmsg(socket, &packet, MSG_NOSIGNAL | MSG_DONTWAIT) < 0 ? -1 : 0;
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
	union fd_space space = { 0 };
	struct msghdr packet = {
		.msg_iov = &(struct iovec){ message, offsetof(struct message, fds) },
		.msg_iovlen = 1,
		.msg_control = &space,
		.msg_controllen = sizeof(space),
	};
	ssize_t got;

	/* A peer that left with something unread causes one ECONNRESET, ahead of its last words. */
	do
		got = recvmsg(socket, &packet, MSG_CMSG_CLOEXEC);
	while (got < 0 && (errno == EINTR || errno == ECONNRESET));
	message->fd_count = 0;
	if (got > 0 && packet.msg_controllen && space.header.cmsg_type == SCM_RIGHTS) {
		message->fd_count = (space.header.cmsg_len - CMSG_LEN(0)) / sizeof(int);
		memcpy(message->fds, space.bytes + CMSG_LEN(0), message->fd_count * sizeof(int));
	}
	return got > 0;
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
	int ends[2];

	if (socketpair(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC, 0, ends) < 0)
		return error_sys(err, "cannot make a pair of sockets");
	*ours = ends[0];
	*theirs = ends[1];
	return 0;
}

void message_close(struct message *message)
{
	for (; message->fd_count; message->fd_count--)
		fd_close(&message->fds[message->fd_count - 1]);
}
