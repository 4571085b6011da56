/*
 * A connection's life, in stages:
 *
 *   listener -> request (if it speaks HTTP to the gateway) -> admit -> dial or tunnel -> relay
 *                  |                                            `----> forward (a URL for an upstream proxy,
 * or https://)
 *                  `-> broker -> forward
 *                        |-> cloud -> body (to sign it) -> fetch (of a key) -> forward
 *                        `-> body -> renewal
 *
 * Each function here may end the connection and free it, so its caller must not touch it afterwards.
 */
#pragma once

#include "http.h"
#include "state.h"

struct connection {
	LIST_ENTRY(connection) link;
	struct gateway *gateway;
	enum via via;
	int client, server;
	struct target target; /* its host is empty until known */
	struct address address; /* the one in use, if has_address */
	bool has_address, answered, logged;
	bool inward; /* it leads back into the box, so it is neither judged nor logged */
	const char *proxy; /* the host's proxy that the client took us for, or NULL */
	uint64_t sent, received; /* as the box sees it */

	struct http_request request; /* its method is NULL if the gateway has read none */
	const char *path; /* of a proxy request other than CONNECT */
	bool wants_tls; /* that request has an https:// URL */
	struct buf early; /* what has been read from the client and not passed on */

	json_t *route; /* of the broker, or NULL */
	char *url; /* where that leads */
	struct strv own_headers; /* as "Name: value", in place of the client's of those names */

	void *stage;
	void (*free_stage)(void *stage);
	struct event *timer;
};

/* Takes `client`. NULL, with the client turned away, if there are too many. */
struct connection *connection_new(struct gateway *gateway, int client, enum via via);
/* Ends the present stage, and gives zeroed memory for the next. `free_stage` frees what that points to. */
void *connection_enter(struct connection *connection, size_t size, void (*free_stage)(void *stage));
/* A stage that only calls `on_readable`, with the connection, whenever the client has sent something. */
void connection_enter_reading(struct connection *connection, event_callback_fn on_readable);
/* The connection fails unless its present stage is over by then. */
void connection_set_deadline(struct connection *connection, int seconds);
/* Once data flows. One that lasts is logged as open, before its end is. */
void connection_announce(struct connection *connection);
/* What the rules would say of it at this address. */
enum net_verdict connection_judge_address(const struct connection *connection, const struct address *address);
/* What the rules say of it now. */
enum net_verdict connection_judge(const struct connection *connection);

/* The ways to end. Each logs it. */
void connection_close(struct connection *connection);
/* With a reset, so that neither side takes what it got for complete. */
void connection_abort(struct connection *connection);
/* After an HTTP reply: waits a moment for the client to stop sending, so that it gets to read the reply. */
void connection_finish(struct connection *connection);
void connection_refuse(struct connection *connection, enum net_verdict verdict);
/* `status` is an HTTP status line's code and phrase, for a client that would understand it. */
void connection_fail(struct connection *connection, const char *status, const char *reason);

#define BAD_REQUEST "400 Bad Request"
#define BAD_GATEWAY "502 Bad Gateway"

typedef void connection_step(struct connection *connection);

void request_read(struct connection *connection);
/* Judges connection->target and its addresses, and goes on to it. */
void admit_start(struct connection *connection);
/*
 * Connects to the first of these that answers; inside the box if it is inward, or for a published port.
 * `connected` takes the socket. If none answers, the connection goes on with `otherwise`, or fails without
 * one.
 */
void dial_start(struct connection *connection, const struct addresses *addresses,
		void (*connected)(struct connection *connection, int server), connection_step *otherwise);
void tunnel_start(struct connection *connection, const char *proxy);
/* Takes `server`, and copies both ways until both have ended. */
void relay_start(struct connection *connection, int server);
void broker_start(struct connection *connection);
/* The host's proxy for connection->url, or NULL. */
const char *broker_proxy(const struct connection *connection);
/* A field of a route, or "". */
const char *route_text(const json_t *route, const char *field);
enum net_route_kind route_kind(const json_t *route);
/* Goes on once connection->early is the request's whole body. */
void body_gather(struct connection *connection, size_t limit, connection_step *then);
/* Goes on once the route's key is fresh, or empty because its command has failed. */
void fetch_key(struct connection *connection, connection_step *then);
/* The route's key was refused, so it is soon fetched anew. */
void fetch_doubt(json_t *route);
/* Whether a request calls a model of that cloud. */
bool cloud_is_for_model(const json_t *route, const char *method, const char *path);
/* Vertex's base URL for the path of such a request. The caller frees it. */
char *cloud_vertex_url(const char *path);
void cloud_start(struct connection *connection);
void renewal_start(struct connection *connection);
/*
 * Makes connection->request at `url`, over connection->server if there is one, and streams the reply.
 * `proxy` and `key` may be NULL.
 */
void forward_start(struct connection *connection, const char *url, const char *proxy, const char *key);
/* A header's value with the key in place of the placeholder, if it is a key's header. The caller frees it. */
char *key_header_value(const struct http_header *header, const char *key);
