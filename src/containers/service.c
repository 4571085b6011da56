/* Docker's API in a box. Podman's service answers it, and is started by the first client, as systemd would.
 */
#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/socket.h>
#include <sys/un.h>
#include <unistd.h>

#include "box/fs.h"
#include "box/json.h"
#include "box/proc.h"
#include "inside.h"

#define ACTIVATED_FD 3
#define REQUEST_PATIENCE_MS 1000

static struct sockaddr_un address_of(const char *path)
{
	struct sockaddr_un address = { .sun_family = AF_UNIX };

	snprintf(address.sun_path, sizeof(address.sun_path), "%s", path);
	return address;
}

int service_connect(void)
{
	struct sockaddr_un address = address_of(DOCKER_SOCKET);
	cleanup_close int fd = socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0);

	return fd < 0 || connect(fd, (struct sockaddr *)&address, sizeof(address)) < 0 ? -1 : fd_take(&fd);
}

static bool has_client(int patience)
{
	return poll(&(struct pollfd){ STDIN_FILENO, POLLIN, 0 }, 1, patience) > 0;
}

/* No program is started until then, so a box that has no use for containers pays for one fork. */
__attribute__((noreturn)) static void await_client(int server)
{
	cleanup_close int null = open("/dev/null", O_RDWR);

	if (setsid() < 0 || chdir("/") < 0 || dup2(server, STDIN_FILENO) < 0 ||
	    dup2(null, STDOUT_FILENO) < 0 || dup2(null, STDERR_FILENO) < 0 || close_range(3, ~0U, 0) < 0 ||
	    fork() != 0)
		_exit(0);
	while (!has_client(-1))
		continue;
	execl(CONTAINERS_PROGRAM, "box-containers", "serve", (char *)NULL);
	_exit(STATUS_CANNOT_RUN);
}

int containers_listen(struct error *err)
{
	cleanup_free char *path = settings_socket(), *dir = path_dir(path);
	struct sockaddr_un address = address_of(path);
	cleanup_close int server = socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0);

	if (fs_mkdirs(dir, 0700, err) < 0)
		return -1;
	if (server < 0 || bind(server, (struct sockaddr *)&address, sizeof(address)) < 0 ||
	    listen(server, SOMAXCONN) < 0)
		return errno == EADDRINUSE ? 0 : error_sys(err, "cannot listen at %s", path);
	/* EEXIST: the user has shared a socket there by name. */
	if (symlink(path, DOCKER_SOCKET) < 0 && errno != EEXIST)
		return error_sys(err, "cannot make " DOCKER_SOCKET);
	pid_t pid = fork();

	if (pid == 0)
		await_client(server);
	if (pid < 0)
		return error_sys(err, "cannot start a process in the box");
	proc_wait(pid);
	return 0;
}

__attribute__((noreturn)) static void become_service(const char *podman, int log)
{
	if (dup2(log, STDERR_FILENO) < 0 || dup2(STDIN_FILENO, ACTIVATED_FD) < 0 ||
	    dup2(STDOUT_FILENO, STDIN_FILENO) < 0)
		_exit(STATUS_CANNOT_RUN);
	setenv("LISTEN_FDS", "1", true);
	putenv(xformat("LISTEN_PID=%d", (int)getpid()));
	execl(podman, "podman", "system", "service", "--time=0", (char *)NULL);
	_exit(STATUS_CANNOT_RUN);
}

/* Returns 0 if someone ended the service, and -1 if it did not work. */
static int serve_once(struct error *err)
{
	cleanup_buf struct buf said = { 0 };

	if (needs_check(NEEDS_PODMAN, err) < 0 || settings_adopt(err) < 0)
		return -1;
	cleanup_free char *podman = needs_find("podman"), *dir = settings_runtime_dir();
	cleanup_free char *path = path_join(dir, "podman/service.log");
	cleanup_close int log = open(path, O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, 0600);
	pid_t pid = log < 0 || !podman ? -1 : fork();

	if (pid < 0)
		return error_sys(err, "cannot start podman's service");
	if (pid == 0)
		become_service(podman, log);
	int status = proc_wait(pid);

	if (status == 0)
		return 0;
	if (fs_read_file(AT_FDCWD, path, &said, err) < 0)
		return -1;
	buf_chomp(&said);
	const char *last = strrchr(buf_text(&said), '\n');

	return error_set(err, "podman's service ended with status %d: %s", status,
			 last ? last + 1 : buf_text(&said));
}

/* In the form of the API's own errors, which clients show. */
static void turn_away(const struct error *why)
{
	cleanup_close int client = has_client(0) ? accept4(STDIN_FILENO, NULL, NULL, SOCK_CLOEXEC) : -1;
	cleanup_free char *text = xformat("box: %s%s%s", why->message, why->hint[0] ? ". " : "", why->hint);
	cleanup_json json_t *error = json_pack("{s:o}", "message", json_text(text));
	cleanup_free char *body = json_dumps(error, 0);
	char request[4096];

	if (client < 0 || !body)
		return;
	cleanup_free char *reply = xformat("HTTP/1.1 500 Internal Server Error\r\nConnection: close\r\n"
					   "Content-Type: application/json\r\nContent-Length: %zu\r\n\r\n%s",
					   strlen(body), body);

	/* A reply ahead of its request is dropped by some clients. */
	if (poll(&(struct pollfd){ client, POLLIN, 0 }, 1, REQUEST_PATIENCE_MS) > 0 &&
	    recv(client, request, sizeof(request), 0) > 0)
		send(client, reply, strlen(reply), MSG_NOSIGNAL);
}

int service_run(struct error *err)
{
	int listens = 0;

	if (getsockopt(STDIN_FILENO, SOL_SOCKET, SO_ACCEPTCONN, &listens, &(socklen_t){ sizeof(listens) }) <
		    0 ||
	    !listens)
		return error_usage(err, "the box starts this service itself, at " DOCKER_SOCKET);
	for (;;) {
		*err = (struct error){ 0 };
		if (has_client(-1) && serve_once(err) < 0)
			turn_away(err);
	}
}
