/* An established connection: two directions, each of which ends by itself. */
#include <netinet/tcp.h>
#include <string.h>
#include <sys/param.h>
#include <sys/socket.h>

#include "connection.h"
#include "pump.h"

/* So that one fast stream does not hold up the others. */
#define STEPS_PER_TURN 8
/* Once one side has finished, nothing else would show that it has gone altogether. */
#define HALF_OPEN_IDLE_MS (10 * 60 * 1000)

struct direction {
	struct connection *connection;
	struct direction *other;
	struct pump pump;
	struct event *readable, *writable;
	bool ended;
};

struct relaying {
	struct direction to_server, to_client;
};

static void stop(struct direction *direction)
{
	watch_free(&direction->readable);
	watch_free(&direction->writable);
	pump_free(&direction->pump);
	direction->ended = true;
}

static void free_relaying(void *stage)
{
	struct relaying *relaying = stage;

	stop(&relaying->to_server);
	stop(&relaying->to_client);
}

static void await(struct direction *direction, bool room)
{
	struct event *wanted = room ? direction->writable : direction->readable;

	event_del(room ? direction->readable : direction->writable);
	if (direction->other->ended)
		watch_for_ms(wanted, HALF_OPEN_IDLE_MS);
	else
		event_add(wanted, NULL);
}

static void end(struct direction *direction)
{
	if (direction->other->ended) {
		connection_close(direction->connection);
		return;
	}
	shutdown(direction->pump.to, SHUT_WR);
	stop(direction);
	await(direction->other, event_pending(direction->other->writable, EV_WRITE, NULL));
}

static void on_ready(int fd, short what, void *context)
{
	struct direction *direction = context;
	enum pump_result result = what & EV_TIMEOUT ? PUMP_BROKEN : PUMP_MOVED;

	(void)fd;
	for (int i = 0; i < STEPS_PER_TURN && result == PUMP_MOVED; i++)
		result = pump_step(&direction->pump);
	if (result == PUMP_BROKEN)
		connection_abort(direction->connection);
	else if (result == PUMP_ENDED)
		end(direction);
	else
		await(direction,
		      result == PUMP_NEEDS_ROOM || direction->pump.held || direction->pump.first.length);
}

static void prepare(struct direction *direction, struct connection *connection, int from, int to)
{
	/* A published port's client is outside the box. */
	bool from_box = (from == connection->client) != (connection->via == VIA_PUBLISH);

	direction->connection = connection;
	direction->pump = (struct pump){
		.from = from,
		.to = to,
		.quota = UINT64_MAX,
		.moved = from_box ? &connection->sent : &connection->received,
	};
	direction->readable = watch_new(connection->gateway, from, EV_READ | EV_PERSIST, on_ready, direction);
	direction->writable = watch_new(connection->gateway, to, EV_WRITE | EV_PERSIST, on_ready, direction);
}

/* What has been read goes first. The quota keeps a later plain request from going to this host. */
static void queue_request(struct connection *connection, struct pump *pump)
{
	const struct http_request *request = &connection->request;
	size_t early = connection->early.length;

	if (connection->path) {
		http_write_head(request, &connection->target, connection->path, &pump->first);
		if (request->body.state != CHUNK_START && !http_header(request, "upgrade")) {
			early = MIN(early, request->body.left);
			pump->quota = request->body.left - early;
		}
	}
	if (early)
		buf_add(&pump->first, connection->early.data, early);
	buf_free(&connection->early);
}

void relay_start(struct connection *connection, int server)
{
	static const char established[] = "HTTP/1.1 200 Connection established\r\n\r\n";
	/* The rules may have changed while it was connecting. */
	enum net_verdict verdict = connection_judge(connection);

	connection->server = server;
	if (verdict != NET_VERDICT_ALLOWED) {
		connection_refuse(connection, verdict);
		return;
	}
	struct relaying *relaying = connection_enter(connection, sizeof(*relaying), free_relaying);

	socket_enable(server, IPPROTO_TCP, TCP_NODELAY);
	socket_enable(server, SOL_SOCKET, SO_KEEPALIVE);
	if (connection->via == VIA_PROXY && !connection->path)
		send(connection->client, established, strlen(established), 0);
	relaying->to_server.other = &relaying->to_client;
	relaying->to_client.other = &relaying->to_server;
	prepare(&relaying->to_server, connection, connection->client, server);
	prepare(&relaying->to_client, connection, server, connection->client);
	queue_request(connection, &relaying->to_server.pump);
	connection_announce(connection);
	await(&relaying->to_client, false);
	on_ready(connection->client, EV_READ, &relaying->to_server);
}
