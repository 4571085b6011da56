/*
 * A route whose key expires has a command that prints it. One runs at a time for each route, and its state is
 * in the route's object: "fetching", and "fetched" and "good_until" in milliseconds.
 */
#include <stdlib.h>
#include <sys/param.h>
#include <unistd.h>

#include "box/proc.h"
#include "connection.h"

#define GOOD_FOR_MS (5 * 60 * 1000)
/* After a failure or a refusal, so that a box cannot have the command run without a break. */
#define AGAIN_AFTER_MS 1000
#define LOOK_EVERY_MS 20
#define COMMAND_SECONDS "60"
#define WAIT_SECONDS 70
#define KEY_LIMIT (64 * 1024)

struct fetch {
	json_t *route;
	struct proc_partner command;
	struct event *readable;
	struct buf printed;
};

struct waiting {
	struct event *timer;
	connection_step *then;
};

static int64_t time_of(const json_t *route, const char *field)
{
	return json_integer_value(json_object_get(route, field));
}

static void end_fetch(struct fetch *fetch)
{
	int64_t now = proc_now_ms();

	json_object_update_new(
		fetch->route,
		json_pack("{s:o, s:b, s:I, s:I}", "key", json_text(buf_text(&fetch->printed)), "fetching",
			  false, "fetched", (json_int_t)now, "good_until",
			  (json_int_t)now + (fetch->printed.length ? GOOD_FOR_MS : AGAIN_AFTER_MS)));
	json_decref(fetch->route);
	watch_free(&fetch->readable);
	proc_partner_end(&fetch->command);
	buf_free(&fetch->printed);
	free(fetch);
}

static void on_printed(int fd, short what, void *context)
{
	struct fetch *fetch = context;
	ssize_t count = read(fd, buf_reserve(&fetch->printed, KEY_LIMIT), KEY_LIMIT);

	(void)what;
	buf_grew(&fetch->printed, count < 0 ? 0 : (size_t)count);
	if (count <= 0 || fetch->printed.length > KEY_LIMIT)
		end_fetch(fetch);
}

/* What a command that fails has printed is no key. */
static void start_fetch(struct gateway *gateway, json_t *route)
{
	static const char script[] = "key=$(cd && timeout -k 1 " COMMAND_SECONDS
				     " /bin/sh -c \"$0\" </dev/null) && printf %s \"$key\"";
	const char *const argv[] = { "/bin/sh", "-c", script, route_text(route, "command"), NULL };
	struct fetch *fetch = xcalloc(1, sizeof(*fetch));

	fetch->route = json_incref(route);
	json_object_set_new(route, "fetching", json_true());
	if (proc_partner_start(&(struct proc){ .argv = argv }, &fetch->command, &(struct error){ 0 }) < 0) {
		end_fetch(fetch);
		return;
	}
	fetch->readable =
		watch_new(gateway, fileno(fetch->command.answers), EV_READ | EV_PERSIST, on_printed, fetch);
	event_add(fetch->readable, NULL);
}

static void free_waiting(void *stage)
{
	watch_free(&((struct waiting *)stage)->timer);
}

static void on_tick(int fd, short what, void *context)
{
	struct connection *connection = context;
	const struct waiting *waiting = connection->stage;

	(void)fd, (void)what;
	if (json_is_true(json_object_get(connection->route, "fetching")))
		watch_for_ms(waiting->timer, LOOK_EVERY_MS);
	else
		waiting->then(connection);
}

void fetch_key(struct connection *connection, connection_step *then)
{
	struct waiting *waiting = connection_enter(connection, sizeof(*waiting), free_waiting);
	json_t *route = connection->route;

	*waiting = (struct waiting){ watch_new(connection->gateway, -1, 0, on_tick, connection), then };
	connection_set_deadline(connection, WAIT_SECONDS);
	if (*route_text(route, "command") && !json_is_true(json_object_get(route, "fetching")) &&
	    proc_now_ms() >= time_of(route, "good_until"))
		start_fetch(connection->gateway, route);
	on_tick(-1, 0, connection);
}

void fetch_doubt(json_t *route)
{
	json_object_set_new(
		route, "good_until",
		json_integer(MIN(time_of(route, "good_until"), time_of(route, "fetched") + AGAIN_AFTER_MS)));
}
