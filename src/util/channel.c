#include "box/channel.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <string.h>
#include <sys/socket.h>
#include <sys/un.h>
#include <unistd.h>

union fd_space {
	struct cmsghdr header;
	char bytes[CMSG_SPACE(CHANNEL_MOST_FDS * sizeof(int))];
};

int channel_pipe(int *reader, int *writer, int flags)
{
	int ends[2] = { -1, -1 };
	int result = pipe2(ends, O_CLOEXEC | flags);

	*reader = ends[0];
	*writer = ends[1];
	return result;
}

int channel_pair(int *one, int *other, int type)
{
	int ends[2];

	if (socketpair(AF_UNIX, type | SOCK_CLOEXEC, 0, ends) < 0)
		return -1;
	*one = ends[0];
	*other = ends[1];
	return 0;
}

static int open_socket(int dir, const char *name, int type, struct sockaddr_un *address)
{
	*address = (struct sockaddr_un){ .sun_family = AF_UNIX };
	snprintf(address->sun_path, sizeof(address->sun_path), "/proc/self/fd/%d/%s", dir, name);
	return dir < 0 ? -1 : socket(AF_UNIX, type | SOCK_CLOEXEC, 0);
}

int channel_listen(int dir, const char *name)
{
	return channel_listen_for(dir, name, SOCK_SEQPACKET);
}

int channel_listen_for(int dir, const char *name, int type)
{
	struct sockaddr_un address;
	cleanup_close int fd = open_socket(dir, name, type, &address);

	if (fd < 0)
		return -1;
	unlinkat(dir, name, 0);
	if (bind(fd, (struct sockaddr *)&address, sizeof(address)) < 0 || listen(fd, SOMAXCONN) < 0)
		return -1;
	return fd_take(&fd);
}

int channel_connect(int dir, const char *name)
{
	struct sockaddr_un address;
	cleanup_close int fd = open_socket(dir, name, SOCK_SEQPACKET, &address);

	return fd < 0 || connect(fd, (struct sockaddr *)&address, sizeof(address)) < 0 ? -1 : fd_take(&fd);
}

int channel_send(int channel, const void *data, size_t length, const int *fds, size_t fd_count, int flags)
{
	struct msghdr packet = { .msg_iov = &(struct iovec){ (void *)data, length }, .msg_iovlen = 1 };
	union fd_space space = { 0 };

	if (fd_count) {
		packet.msg_control = &space;
		packet.msg_controllen = CMSG_SPACE(fd_count * sizeof(int));
		space.header.cmsg_len = CMSG_LEN(fd_count * sizeof(int));
		space.header.cmsg_level = SOL_SOCKET;
		space.header.cmsg_type = SCM_RIGHTS;
		memcpy(space.bytes + CMSG_LEN(0), fds, fd_count * sizeof(int));
	}
	return TEMP_FAILURE_RETRY(sendmsg(channel, &packet, MSG_NOSIGNAL | flags)) < 0 ? -1 : 0;
}

ssize_t channel_receive(int channel, void *data, size_t length, int *fds, size_t *fd_count, int flags)
{
	union fd_space space = { 0 };
	struct msghdr packet = {
		.msg_iov = &(struct iovec){ data, length },
		.msg_iovlen = 1,
		.msg_control = &space,
		.msg_controllen = CMSG_LEN(*fd_count * sizeof(int)),
	};
	ssize_t got;

	/* A peer that left with something unread causes one ECONNRESET, ahead of its last words. */
	do
		got = recvmsg(channel, &packet, flags);
	while (got < 0 && (errno == EINTR || errno == ECONNRESET));
	*fd_count = 0;
	if (got > 0 && packet.msg_controllen && space.header.cmsg_type == SCM_RIGHTS) {
		*fd_count = (space.header.cmsg_len - CMSG_LEN(0)) / sizeof(int);
		memcpy(fds, space.bytes + CMSG_LEN(0), *fd_count * sizeof(int));
	}
	return got;
}

void channel_write_some(int fd, struct buf *pending)
{
	ssize_t written = write(fd, pending->data, pending->length);

	if (written < 0 && errno != EAGAIN)
		buf_clear(pending);
	if (written > 0)
		buf_drop(pending, (size_t)written);
}
