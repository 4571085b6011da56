/*
 * Health checks. Podman leaves their timing to systemd, which a box does not have, and a compose file that
 * waits for a healthy service would wait for ever. So a hook leaves a process that asks for each check.
 */
#include <fcntl.h>
#include <poll.h>
#include <stdlib.h>
#include <string.h>
#include <sys/socket.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "box/fs.h"
#include "box/json.h"
#include "box/proc.h"
#include "inside.h"

#define LONGEST_REPLY (16 << 20)
#define NS_PER_MS 1000000
/* Docker's defaults, and a floor of ours. */
#define USUAL_INTERVAL_MS 30000
#define START_INTERVAL_MS 5000
#define SHORTEST_INTERVAL_MS 100

/* HTTP/1.0, so that the body comes whole and ends with the connection. */
static json_t *ask(const char *id, const char *what)
{
	cleanup_free char *request =
		xformat("GET /v4.0.0/libpod/containers/%s/%s HTTP/1.0\r\nHost: podman\r\n\r\n", id, what);
	cleanup_close int service = service_connect();
	cleanup_buf struct buf reply = { 0 };

	if (service < 0 || send(service, request, strlen(request), MSG_NOSIGNAL) < 0 ||
	    fs_read_all(service, LONGEST_REPLY, &reply) < 0)
		return NULL;
	const char *body = strstr(buf_text(&reply), "\r\n\r\n");

	return body ? json_loads(body, 0, NULL) : NULL;
}

static int milliseconds(const json_t *check, const char *key, int usual)
{
	json_int_t value = json_integer_value(json_object_get(check, key)) / NS_PER_MS;

	return value <= 0		      ? usual
	       : value < SHORTEST_INTERVAL_MS ? SHORTEST_INTERVAL_MS
	       : value > INT32_MAX	      ? INT32_MAX
					      : (int)value;
}

static void keep_checking(const char *id, int process)
{
	cleanup_json json_t *container = ask(id, "json");
	const json_t *check = json_object_get(json_object_get(container, "Config"), "Healthcheck");
	const char *kind = json_string_value(json_array_get(json_object_get(check, "Test"), 0));

	if (!kind || str_equal(kind, "NONE"))
		return;
	int interval = milliseconds(check, "Interval", USUAL_INTERVAL_MS);
	int64_t started_by = proc_now_ms() + milliseconds(check, "StartPeriod", 0);

	for (;;) {
		bool is_early = proc_now_ms() < started_by && interval > START_INTERVAL_MS;

		if (poll(&(struct pollfd){ process, POLLIN, 0 }, 1,
			 is_early ? START_INTERVAL_MS : interval) != 0)
			return;
		json_decref(ask(id, "healthcheck"));
	}
}

/* Podman holds the container's lock until the hook has ended, so the rest is for a process of its own. */
int health_watch(struct error *err)
{
	cleanup_json json_t *state = json_loadfd(STDIN_FILENO, JSON_DISABLE_EOF_CHECK, NULL);
	const char *id = json_string_value(json_object_get(state, "id"));
	json_int_t pid = json_integer_value(json_object_get(state, "pid"));

	if (!id || !str_is_name(id))
		return error_usage(err,
				   "this is a hook of podman's, and wants a container's state as its input");
	cleanup_close int process = (int)syscall(SYS_pidfd_open, (pid_t)pid, 0);

	/* It has ended already. */
	if (process < 0)
		return 0;
	pid_t watcher = fork();

	if (watcher != 0)
		return watcher < 0 ? error_sys(err, "cannot start the health checks") : 0;
	if (setsid() >= 0 && chdir("/") == 0 && dup2(process, STDIN_FILENO) >= 0 &&
	    close_range(1, ~0U, 0) == 0)
		keep_checking(id, STDIN_FILENO);
	_exit(0);
}
