/*
 * Sockets in the box's network namespace. Entering it means entering its user namespace, from which there is
 * no way back, so a child does that and makes sockets on request. It stays outside the box's PID namespace.
 */
#include <errno.h>
#include <linux/nsfs.h>
#include <linux/sockios.h>
#include <sched.h>
#include <sys/ioctl.h>
#include <sys/socket.h>
#include <unistd.h>

#include "state.h"

/* The parent has threads, so this keeps to system calls. */
__attribute__((noreturn)) static void make_sockets(int box_socket, int channel)
{
	int net = ioctl(box_socket, SIOCGSKNS), user = ioctl(net, NS_GET_USERNS);
	struct address address;

	if (setns(user, CLONE_NEWUSER) < 0 || setns(net, CLONE_NEWNET) < 0 ||
	    dup2(channel, STDIN_FILENO) < 0 || close_range(1, ~0U, 0) < 0)
		_exit(1);
	while (read(STDIN_FILENO, &address, sizeof(address)) == sizeof(address)) {
		cleanup_close int fd = socket_open(&address, SOCK_STREAM);

		socket_send_fds(STDIN_FILENO, &fd, fd >= 0);
	}
	_exit(0);
}

static int start_maker(int box_socket)
{
	cleanup_close int ours = -1, theirs = -1;

	if (channel_pair(&ours, &theirs, SOCK_SEQPACKET) < 0)
		return -1;
	pid_t pid = fork();

	if (pid == 0)
		make_sockets(box_socket, theirs);
	return pid < 0 ? -1 : fd_take(&ours);
}

int inside_socket(struct gateway *gateway, const struct address *address)
{
	int fds[DOOR_LIMIT];

	if (gateway->socket_maker < 0)
		gateway->socket_maker = start_maker(gateway->box_socket);
	if (gateway->socket_maker < 0 || send(gateway->socket_maker, address, sizeof(*address), 0) < 0)
		return -1;
	if (socket_receive_fds(gateway->socket_maker, fds) == 1)
		return fds[0];
	errno = EADDRNOTAVAIL;
	return -1;
}
