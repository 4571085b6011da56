/* Accepting connections, and working out where each is meant to go. */
#include <errno.h>
#include <netinet/tcp.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/socket.h>

#include "connection.h"

#define ACCEPTS_PER_TURN 32
#define PAUSE_MS 100

struct listener {
	struct gateway *gateway;
	int fd;
	enum via via;
	uint16_t port;
	struct event *readable, *pause;
};

/*
 * A tool whose own settings name the company's proxy gets the gateway's instead, which judges each request
 * and passes it on to that proxy. A user who has allowed the proxy itself has asked for a plain connection.
 */
static bool stand_in_for_proxy(struct connection *connection)
{
	const struct gateway *gateway = connection->gateway;
	const struct target *target = &connection->target;
	const char *proxy = upstream_known(gateway, target);

	if (!proxy || rules_name_exactly(&gateway->rules, target) ||
	    rules_judge_chosen(&gateway->rules, target) != NET_VERDICT_ALLOWED)
		return false;
	connection->via = VIA_PROXY;
	connection->proxy = proxy;
	connection->target = (struct target){ 0 };
	request_read(connection);
	return true;
}

static void start_direct(struct connection *connection)
{
	union endpoint wanted = { 0 };
	struct address address;

	getsockname(connection->client, &wanted.any, &(socklen_t){ sizeof(wanted) });
	uint16_t port = address_from_endpoint(&wanted, &address);
	const char *name = stub_name_of(connection->gateway->stub, &address);

	connection->target = name ? (struct target){ .port = port } : target_of_address(&address, port);
	if (name)
		snprintf(connection->target.host, HOST_SIZE, "%s", name);
	if (stand_in_for_proxy(connection))
		return;
	/* That was meant for a server in the box, and there is none on a port that the gateway has. */
	if (address_is_loopback(&address)) {
		connection->target = (struct target){ 0 };
		connection_abort(connection);
		return;
	}
	/* Most proxies refuse to CONNECT to port 80, and want the request itself. */
	if (port == 80 && upstream_for(&connection->target, true) &&
	    connection_judge(connection) == NET_VERDICT_ALLOWED)
		request_read(connection);
	else
		admit_start(connection);
}

/* A server on "localhost" may have taken either address. */
static void start_port(struct connection *connection, uint16_t port)
{
	struct addresses loopback = { { address_of("127.0.0.1"), address_of("::1") }, 2 };

	connection->target = (struct target){ .host = "localhost", .port = port };
	if (connection_judge(connection) == NET_VERDICT_PAGE)
		connection_refuse(connection, NET_VERDICT_PAGE);
	else
		dial_start(connection, &loopback, relay_start, NULL);
}

static void start(const struct listener *listener, int client)
{
	socket_enable(client, IPPROTO_TCP, TCP_NODELAY);
	struct connection *connection = connection_new(listener->gateway, client, listener->via);

	if (!connection)
		return;
	if (listener->via == VIA_DIRECT)
		start_direct(connection);
	else if (listener->via == VIA_PROXY || listener->via == VIA_BROKER)
		request_read(connection);
	else
		start_port(connection, listener->port);
}

static void on_readable(int fd, short what, void *context)
{
	struct listener *listener = context;

	(void)what;
	for (int i = 0; i < ACCEPTS_PER_TURN; i++) {
		int client = accept4(fd, NULL, NULL, SOCK_NONBLOCK | SOCK_CLOEXEC);

		if (client >= 0) {
			start(listener, client);
			continue;
		}
		/* Out of descriptors or memory: to try again at once would be to spin. */
		if (errno != EAGAIN && errno != ECONNABORTED) {
			event_del(listener->readable);
			watch_for_ms(listener->pause, PAUSE_MS);
		}
		return;
	}
}

static void on_pause_over(int fd, short what, void *context)
{
	struct listener *listener = context;

	(void)fd, (void)what;
	event_add(listener->readable, NULL);
}

struct listener *listener_new(struct gateway *gateway, int fd, enum via via, uint16_t port)
{
	struct listener *listener = xcalloc(1, sizeof(*listener));

	*listener = (struct listener){ .gateway = gateway, .fd = fd, .via = via, .port = port };
	listener->readable = watch_new(gateway, fd, EV_READ | EV_PERSIST, on_readable, listener);
	listener->pause = watch_new(gateway, -1, 0, on_pause_over, listener);
	event_add(listener->readable, NULL);
	return listener;
}

void listener_free(struct listener *listener)
{
	if (!listener)
		return;
	watch_free(&listener->readable);
	watch_free(&listener->pause);
	fd_close(&listener->fd);
	free(listener);
}
