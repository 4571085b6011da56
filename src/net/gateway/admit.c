/* The order that the protection rests on: judge the name, look it up, judge each address, use only those. */
#include <netdb.h>
#include <string.h>

#include "connection.h"

#define LOOKUP_SECONDS 60

static void forward(struct connection *connection, const char *proxy)
{
	cleanup_free char *authority = target_format(&connection->target);
	cleanup_free char *url =
		xformat("http%s://%s%s", connection->wants_tls ? "s" : "", authority, connection->path);

	forward_start(connection, url, proxy, NULL);
}

static void go_upstream(struct connection *connection, const char *proxy)
{
	if (connection->path)
		forward(connection, proxy);
	else
		tunnel_start(connection, proxy);
}

static void on_connected(struct connection *connection, int server)
{
	if (!connection->wants_tls) {
		relay_start(connection, server);
		return;
	}
	/* The rules may have changed while it was connecting. */
	enum net_verdict verdict = connection_judge(connection);

	connection->server = server;
	if (verdict == NET_VERDICT_ALLOWED)
		forward(connection, NULL);
	else
		connection_refuse(connection, verdict);
}

/* Returns the verdict on the first address that is left out, which becomes connection->address. */
static enum net_verdict keep_permitted(struct connection *connection, const struct addresses *found,
				       struct addresses *permitted)
{
	enum net_verdict refusal = NET_VERDICT_ALLOWED;

	array_each (address, found->items, found->count) {
		enum net_verdict verdict = connection_judge_address(connection, address);

		if (verdict == NET_VERDICT_ALLOWED) {
			permitted->items[permitted->count++] = *address;
		} else if (refusal == NET_VERDICT_ALLOWED) {
			refusal = verdict;
			connection->address = *address;
		}
	}
	return refusal;
}

static void on_addresses(void *context, const struct addresses *found, int error)
{
	struct connection *connection = context;
	const char *proxy = connection->proxy ? connection->proxy
					      : upstream_for(&connection->target,
							     connection->path && !connection->wants_tls);
	struct addresses permitted = { 0 };
	enum net_verdict refusal = keep_permitted(connection, found, &permitted);

	/* An upstream proxy chooses among the addresses itself, so all of them must be fit. */
	if (refusal != NET_VERDICT_ALLOWED && (proxy || !permitted.count)) {
		connection->has_address = true;
		connection_refuse(connection, refusal);
	} else if (proxy && !connection->target.numeric && port_is_reserved(connection->target.port)) {
		/* A proxy on the host looks the name up again, and might then be told of the host itself. */
		connection_refuse(connection, NET_VERDICT_PAGE);
	} else if (proxy && (!error || strchr(connection->target.host, '.'))) {
		/* Often only the proxy can resolve outside names, and those always have a dot. */
		go_upstream(connection, proxy);
	} else if (error) {
		connection_fail(connection, BAD_GATEWAY, gai_strerror(error));
	} else {
		dial_start(connection, &permitted, on_connected, NULL);
	}
}

static void free_wait(void *stage)
{
	resolver_cancel(stage);
}

static void go_outward(struct connection *connection)
{
	const struct target *target = &connection->target;

	connection->inward = false;
	enum net_verdict verdict = connection_judge(connection);

	if (verdict != NET_VERDICT_ALLOWED) {
		connection_refuse(connection, verdict);
	} else if (target->numeric) {
		on_addresses(connection, &(struct addresses){ { target->address }, 1 }, 0);
	} else {
		struct resolver_wait *wait = connection_enter(connection, sizeof(*wait), free_wait);

		*wait = (struct resolver_wait){ .callback = on_addresses, .context = connection };
		connection_set_deadline(connection, LOOKUP_SECONDS);
		resolver_find(connection->gateway->resolver, target->host, wait);
	}
}

void admit_start(struct connection *connection)
{
	struct addresses own;

	connection->inward =
		connection->via == VIA_PROXY && own_addresses(connection->gateway, &connection->target, &own);
	if (connection->inward)
		dial_start(connection, &own, on_connected, go_outward);
	else
		go_outward(connection);
}
