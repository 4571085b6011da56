/*
 * A port is reserved while an abstract socket has its name. Such a name goes with its process, and belongs to
 * the network namespace as the port does, so gateways of another state directory or user see it too.
 */
#include <errno.h>
#include <stdio.h>
#include <sys/socket.h>
#include <sys/un.h>

#include "link.h"

static socklen_t name_of(uint16_t port, struct sockaddr_un *name)
{
	*name = (struct sockaddr_un){ .sun_family = AF_UNIX };
	int length = snprintf(name->sun_path + 1, sizeof(name->sun_path) - 1, "box/reserved-port/%u", port);

	return (socklen_t)(offsetof(struct sockaddr_un, sun_path) + 1 + (size_t)length);
}

int net_reserve_port(uint16_t port)
{
	cleanup_close int fd = socket(AF_UNIX, SOCK_DGRAM | SOCK_CLOEXEC, 0);
	struct sockaddr_un name;
	socklen_t length = name_of(port, &name);

	return fd < 0 || bind(fd, (struct sockaddr *)&name, length) < 0 ? -1 : fd_take(&fd);
}

bool port_is_reserved(uint16_t port)
{
	cleanup_close int fd = socket(AF_UNIX, SOCK_DGRAM | SOCK_CLOEXEC, 0);
	struct sockaddr_un name;
	socklen_t length = name_of(port, &name);

	return fd < 0 || connect(fd, (struct sockaddr *)&name, length) == 0 || errno != ECONNREFUSED;
}
