/* Listening sockets, and passing them between processes. */
#include <errno.h>
#include <sys/socket.h>

#include "link.h"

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
	return channel_send(channel, "", 1, fds, count, 0);
}

size_t socket_receive_fds(int channel, int fds[DOOR_LIMIT])
{
	size_t count = DOOR_LIMIT;

	channel_receive(channel, &(char){ 0 }, 1, fds, &count, 0);
	return count;
}
