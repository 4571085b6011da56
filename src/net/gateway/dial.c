/* Connecting. Attempts overlap, so that an address family that is broken costs a moment and no more. */
#include <errno.h>
#include <string.h>
#include <sys/socket.h>

#include "connection.h"

#define STAGGER_MS 250
#define DIAL_SECONDS 30

struct dialing {
	struct connection *connection;
	void (*connected)(struct connection *connection, int server);
	connection_step *otherwise;
	struct addresses addresses;
	struct attempt {
		int fd;
		struct event *done;
	} attempts[ADDRESS_LIMIT];
	size_t started, pending;
	int first_error;
	struct event *stagger;
};

static void free_dialing(void *stage)
{
	struct dialing *dialing = stage;

	array_each (attempt, dialing->attempts, dialing->started) {
		watch_free(&attempt->done);
		fd_close(&attempt->fd);
	}
	watch_free(&dialing->stagger);
}

static void on_done(int fd, short what, void *context);

static int start_attempt(struct dialing *dialing, struct attempt *attempt, const struct address *address)
{
	struct connection *connection = dialing->connection;
	union endpoint endpoint;
	socklen_t length = address_to_endpoint(address, connection->target.port, &endpoint);

	attempt->fd = connection->via == VIA_PUBLISH || connection->inward
			      ? inside_socket(connection->gateway, address)
			      : socket_open(address, SOCK_STREAM);
	if (attempt->fd < 0 || (connect(attempt->fd, &endpoint.any, length) < 0 && errno != EINPROGRESS)) {
		fd_close(&attempt->fd);
		return -1;
	}
	attempt->done = watch_new(connection->gateway, attempt->fd, EV_WRITE, on_done, dialing);
	event_add(attempt->done, NULL);
	return 0;
}

static void try_next(struct dialing *dialing)
{
	while (dialing->started < dialing->addresses.count) {
		size_t index = dialing->started++;

		if (start_attempt(dialing, &dialing->attempts[index], &dialing->addresses.items[index]) ==
		    0) {
			dialing->pending++;
			watch_for_ms(dialing->stagger, STAGGER_MS);
			return;
		}
		if (!dialing->first_error)
			dialing->first_error = errno;
	}
	if (dialing->pending)
		return;
	if (dialing->otherwise)
		dialing->otherwise(dialing->connection);
	else
		connection_fail(dialing->connection, BAD_GATEWAY, strerror(dialing->first_error));
}

static void on_done(int fd, short what, void *context)
{
	struct dialing *dialing = context;
	struct connection *connection = dialing->connection;
	struct attempt *attempt = dialing->attempts;
	int error = EIO;

	(void)what;
	while (attempt->fd != fd)
		attempt++;
	watch_free(&attempt->done);
	getsockopt(fd, SOL_SOCKET, SO_ERROR, &error, &(socklen_t){ sizeof(error) });
	if (!error) {
		connection->address = dialing->addresses.items[attempt - dialing->attempts];
		connection->has_address = true;
		dialing->connected(connection, fd_take(&attempt->fd));
		return;
	}
	fd_close(&attempt->fd);
	dialing->pending--;
	if (!dialing->first_error)
		dialing->first_error = error;
	try_next(dialing);
}

static void on_stagger(int fd, short what, void *context)
{
	(void)fd, (void)what;
	try_next(context);
}

void dial_start(struct connection *connection, const struct addresses *addresses,
		void (*connected)(struct connection *connection, int server), connection_step *otherwise)
{
	struct dialing *dialing = connection_enter(connection, sizeof(*dialing), free_dialing);

	dialing->connection = connection;
	dialing->connected = connected;
	dialing->otherwise = otherwise;
	dialing->addresses = *addresses;
	dialing->stagger = watch_new(connection->gateway, -1, 0, on_stagger, dialing);
	connection_set_deadline(connection, DIAL_SECONDS);
	try_next(dialing);
}
