/* Both ends of the canary sockets. */
#include <arpa/inet.h>
#include <fcntl.h>
#include <stdio.h>
#include <string.h>
#include <sys/un.h>

#include "canary.h"

union address {
	struct sockaddr any;
	struct sockaddr_un local;
	struct sockaddr_in internet;
};

int canary_socket(const char *target, bool listens)
{
	union address address = { .local.sun_family = AF_UNIX };
	socklen_t size = sizeof(address.local);
	cleanup_close int dir = -1;
	long long port;

	if (str_to_number(target, 0, UINT16_MAX, &port)) {
		address.internet =
			(struct sockaddr_in){ .sin_family = AF_INET, .sin_port = htons((uint16_t)port) };
		address.internet.sin_addr.s_addr = htonl(INADDR_LOOPBACK);
		size = sizeof(address.internet);
	} else if (*target == '@') {
		snprintf(address.local.sun_path + 1, sizeof(address.local.sun_path) - 1, "%s", target + 1);
	} else {
		/* Through a descriptor, as a socket's path has room for only 107 bytes. */
		cleanup_free char *parent = path_dir(target);

		dir = open(parent, O_PATH | O_DIRECTORY | O_CLOEXEC);
		snprintf(address.local.sun_path, sizeof(address.local.sun_path), "/proc/self/fd/%d/%s", dir,
			 path_base(target));
	}
	cleanup_close int fd =
		socket(address.any.sa_family, SOCK_STREAM | SOCK_CLOEXEC | (listens ? SOCK_NONBLOCK : 0), 0);

	if (listens)
		return bind(fd, &address.any, size) < 0 || listen(fd, 8) < 0 ? -1 : fd_take(&fd);
	return connect(fd, &address.any, size) < 0 ? -1 : fd_take(&fd);
}
