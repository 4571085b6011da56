/* What all stages of a connection share: its beginning, its deadline, and its ends. */
#include "connection.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/socket.h>

#include "../netlink.h"

#define ANNOUNCE_AFTER_MS 1000
#define LINGER_MS 2000

static json_t *describe(const struct connection *connection, json_t *entry)
{
	char address[INET6_ADDRSTRLEN];

	if (connection->has_address) {
		address_format(&connection->address, address);
		json_object_set_new(entry, "address", json_string(address));
	}
	json_object_set_new(entry, "sent", json_integer(connection->sent));
	json_object_set_new(entry, "received", json_integer(connection->received));
	return entry;
}

static void log_end(struct connection *connection, json_t *entry)
{
	/* A client that left without asking for anything is no news. */
	bool wanted = connection->target.host[0] || json_object_get(entry, "reason");

	if (wanted && !connection->logged && !connection->inward)
		record_write(connection->gateway, describe(connection, entry));
	else
		json_decref(entry);
	connection->logged = true;
}

static void log_plain_end(struct connection *connection)
{
	const struct target *target = &connection->target;

	if (connection->answered || !target->host[0])
		log_end(connection, record_new(connection->via, target, "allowed", NULL));
	else
		log_end(connection, record_new(connection->via, target, "failed", "ended before any answer"));
}

static void on_timer(int fd, short what, void *context)
{
	struct connection *connection = context;

	(void)fd, (void)what;
	if (connection->logged)
		connection_close(connection);
	else if (connection->answered)
		record_write(
			connection->gateway,
			describe(connection, record_new(connection->via, &connection->target, "open", NULL)));
	else if (connection->target.host[0])
		connection_fail(connection, "504 Gateway Timeout", "no answer in time");
	else
		connection_fail(connection, "408 Request Timeout", "the request was too slow");
}

struct connection *connection_new(struct gateway *gateway, int client, enum via via)
{
	struct connection *connection = xcalloc(1, sizeof(*connection));

	*connection = (struct connection){ .gateway = gateway, .via = via, .client = client, .server = -1 };
	connection->timer = watch_new(gateway, -1, 0, on_timer, connection);
	LIST_INSERT_HEAD(&gateway->connections, connection, link);
	if (gateway->connection_count++ < gateway->connection_limit)
		return connection;
	log_end(connection, record_new(via, &connection->target, "failed", "too many connections"));
	connection_abort(connection);
	return NULL;
}

static void leave_stage(struct connection *connection)
{
	if (connection->stage)
		connection->free_stage(connection->stage);
	mem_free_pointer(&connection->stage);
	connection->stage = NULL;
	event_del(connection->timer);
}

void *connection_enter(struct connection *connection, size_t size, void (*free_stage)(void *stage))
{
	leave_stage(connection);
	connection->free_stage = free_stage;
	connection->stage = xcalloc(1, size);
	return connection->stage;
}

static void free_reading(void *stage)
{
	watch_free(stage);
}

void connection_enter_reading(struct connection *connection, event_callback_fn on_readable)
{
	struct event **readable = connection_enter(connection, sizeof(*readable), free_reading);

	*readable = watch_new(connection->gateway, connection->client, EV_READ | EV_PERSIST, on_readable,
			      connection);
	event_add(*readable, NULL);
}

void connection_set_deadline(struct connection *connection, int seconds)
{
	watch_for_ms(connection->timer, seconds * 1000);
}

void connection_announce(struct connection *connection)
{
	connection->answered = true;
	if (connection->inward)
		event_del(connection->timer);
	else
		watch_for_ms(connection->timer, ANNOUNCE_AFTER_MS);
}

static enum net_verdict judge_port(const struct connection *connection)
{
	const struct port_maps *maps = &connection->gateway->maps;

	array_each (map, maps->items, maps->count)
		if (map->published == (connection->via == VIA_PUBLISH) && map->box == connection->target.port)
			return NET_VERDICT_ALLOWED;
	return NET_VERDICT_DENIED;
}

enum net_verdict connection_judge_address(const struct connection *connection, const struct address *address)
{
	enum scope scope = route_scope(address);

	if (scope == SCOPE_HOST && port_is_reserved(connection->target.port))
		return NET_VERDICT_PAGE;
	return rules_judge_address(&connection->gateway->rules, &connection->target, address, scope);
}

enum net_verdict connection_judge(const struct connection *connection)
{
	const struct gateway *gateway = connection->gateway;
	const struct target *target = &connection->target;

	if (!target->host[0] || connection->inward)
		return NET_VERDICT_ALLOWED;
	/* A provider's address is libcurl's to find, so its port alone decides. */
	if ((connection->via == VIA_HOST_PORT || connection->via == VIA_BROKER) &&
	    port_is_reserved(target->port))
		return NET_VERDICT_PAGE;
	if (connection->via == VIA_HOST_PORT || connection->via == VIA_PUBLISH)
		return judge_port(connection);
	if (connection->via == VIA_BROKER)
		return rules_judge_chosen(&gateway->rules, target);
	enum net_verdict verdict = rules_judge_target(&gateway->rules, target);

	if (verdict != NET_VERDICT_ALLOWED || !connection->has_address)
		return verdict;
	return connection_judge_address(connection, &connection->address);
}

void connection_close(struct connection *connection)
{
	log_plain_end(connection);
	leave_stage(connection);
	fd_close(&connection->client);
	fd_close(&connection->server);
	watch_free(&connection->timer);
	http_request_free(&connection->request);
	buf_free(&connection->early);
	json_decref(connection->route);
	free(connection->url);
	strv_free(&connection->own_headers);
	LIST_REMOVE(connection, link);
	connection->gateway->connection_count--;
	free(connection);
}

void connection_abort(struct connection *connection)
{
	const struct linger at_once = { .l_onoff = 1 };

	setsockopt(connection->client, SOL_SOCKET, SO_LINGER, &at_once, sizeof(at_once));
	if (connection->server >= 0)
		setsockopt(connection->server, SOL_SOCKET, SO_LINGER, &at_once, sizeof(at_once));
	connection_close(connection);
}

static void on_leftover(int fd, short what, void *context)
{
	static char unwanted[64 * 1024];
	ssize_t count = recv(fd, unwanted, sizeof(unwanted), 0);

	(void)what;
	if (count == 0 || (count < 0 && errno != EAGAIN))
		connection_close(context);
}

void connection_finish(struct connection *connection)
{
	connection_enter_reading(connection, on_leftover);
	log_plain_end(connection);
	fd_close(&connection->server);
	shutdown(connection->client, SHUT_WR);
	watch_for_ms(connection->timer, LINGER_MS);
}

/* The entry is logged first, so that it is there when the command ends because of it. */
static void turn_away(struct connection *connection, const char *status, json_t *entry)
{
	cleanup_free char *name = target_format(&connection->target);
	cleanup_free char *text =
		xformat("box: %s%s%s: %s\n", json_string_value(json_object_get(entry, "verdict")),
			*name ? " " : "", name, json_string_value(json_object_get(entry, "reason")));
	cleanup_buf struct buf reply = { 0 };
	bool speaks_http = connection->via == VIA_PROXY || connection->via == VIA_BROKER;

	log_end(connection, entry);
	if (!speaks_http || connection->answered) {
		connection_abort(connection);
		return;
	}
	buf_printf(
		&reply,
		"HTTP/1.1 %s\r\nContent-Type: text/plain\r\nContent-Length: %zu\r\nConnection: close\r\n\r\n%s",
		status, strlen(text), text);
	connection->answered = true;
	send(connection->client, reply.data, reply.length, 0);
	connection_finish(connection);
}

void connection_refuse(struct connection *connection, enum net_verdict verdict)
{
	const struct address *address = connection->has_address ? &connection->address : NULL;

	turn_away(connection, "403 Blocked by box",
		  record_refusal(connection->via, &connection->target, verdict, address));
}

void connection_fail(struct connection *connection, const char *status, const char *reason)
{
	turn_away(connection, status, record_new(connection->via, &connection->target, "failed", reason));
}
