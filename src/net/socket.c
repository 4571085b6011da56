/* Listening sockets, and passing them between processes. */
#include <errno.h>
#include <string.h>
#include <sys/socket.h>
#include <unistd.h>

#include "link.h"

union fd_space {
	char bytes[CMSG_SPACE(DOOR_LIMIT * sizeof(int))];
	struct cmsghdr header;
};

int socket_open(const struct address *address, int type)
{
	return socket(address_family(address), type | SOCK_NONBLOCK | SOCK_CLOEXEC, 0);
}

int socket_enable(int fd, int level, int option)
{
	return setsockopt(fd, level, option, &(int){ 1 }, sizeof(int));
}

int socket_listen(int fd, const struct address *address, uint16_t port)
{
	cleanup_close int owned = fd;
	union endpoint endpoint;
	socklen_t length = address_to_endpoint(address, port, &endpoint);

	if (fd < 0 || socket_enable(fd, SOL_SOCKET, SO_REUSEADDR) < 0 ||
	    bind(fd, &endpoint.any, length) < 0 || (listen(fd, SOMAXCONN) < 0 && errno != EOPNOTSUPP))
		return -1;
	return fd_take(&owned);
}

int socket_send_fds(int channel, const int *fds, size_t count)
{
	union fd_space space = { 0 };
	struct msghdr message = {
		.msg_iov = &(struct iovec){ &(char){ 0 }, 1 },
		.msg_iovlen = 1,
		.msg_control = &space,
		.msg_controllen = count ? CMSG_SPACE(count * sizeof(int)) : 0,
	};

	space.header.cmsg_len = CMSG_LEN(count * sizeof(int));
	space.header.cmsg_level = SOL_SOCKET;
	space.header.cmsg_type = SCM_RIGHTS;
	memcpy(space.bytes + CMSG_LEN(0), fds, count * sizeof(int));
	return TEMP_FAILURE_RETRY(sendmsg(channel, &message, MSG_NOSIGNAL)) < 0 ? -1 : 0;
}

size_t socket_receive_fds(int channel, int fds[DOOR_LIMIT])
{
	union fd_space space = { 0 };
	struct msghdr message = {
		.msg_iov = &(struct iovec){ &(char){ 0 }, 1 },
		.msg_iovlen = 1,
		.msg_control = &space,
		.msg_controllen = sizeof(space),
	};

	if (TEMP_FAILURE_RETRY(recvmsg(channel, &message, 0)) <= 0 || !CMSG_FIRSTHDR(&message))
		return 0;
	size_t size = space.header.cmsg_len - CMSG_LEN(0);

	memcpy(fds, space.bytes + CMSG_LEN(0), size);
	return size / sizeof(int);
}
