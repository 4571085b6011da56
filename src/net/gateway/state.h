/* The gateway as a whole. One thread runs all of it, but for getaddrinfo. */
#pragma once

#include <event2/event.h>
#include <sys/queue.h>

#include "../link.h"
#include "../rules.h"

/* How a connection came. */
enum via {
	VIA_DNS,
	VIA_DIRECT,
	VIA_PROXY,
	VIA_BROKER,
	VIA_HOST_PORT,
	VIA_PUBLISH,
};

struct gateway {
	struct event_base *base;
	const char *log_dir;
	int box_socket; /* any socket of the box's, by which to find its namespaces */
	int socket_maker; /* see inside.c; -1 until it is needed */

	struct rules rules;
	struct port_maps maps; /* what the open `ports` are for */
	struct strv agent_hosts; /* in rules.allow, and kept there when the settings change */
	struct strv proxies; /* that the user's tools are set to use */
	json_t *own_names; /* name: its address on the box's loopback; NULL until it is needed */
	json_t *routes; /* name: the fields of a net_route */

	LIST_HEAD(, port) ports;
	LIST_HEAD(, connection) connections;
	size_t connection_count, connection_limit;
	struct stub *stub;
	struct resolver *resolver;
	struct transfers *transfers; /* NULL until libcurl is needed */
};

/* These end the process when memory runs out, as xcalloc does. `fd` is -1 for a timer. */
struct event *watch_new(struct gateway *gateway, int fd, short what, event_callback_fn callback,
			void *context);
void watch_for_ms(struct event *event, int milliseconds);
void watch_free(struct event **event);

/* Accepts connections on `fd`, which it owns. `port` is where they go, for the ports' listeners. */
struct listener *listener_new(struct gateway *gateway, int fd, enum via via, uint16_t port);
void listener_free(struct listener *listener);

/* Carries out a request as link.h describes it, and returns the reply. */
json_t *settings_apply(struct gateway *gateway, const json_t *request);

/* Opens and closes listeners until they match. After a failure nothing has changed. */
int ports_update(struct gateway *gateway, const struct port_maps *maps, struct error *err);
json_t *ports_published(const struct gateway *gateway);
/* The box's ports that are published or lead to the host, as numbers. */
json_t *ports_linked(const struct gateway *gateway);

/* A new TCP socket in the box's network namespace, or -1 with errno. */
int inside_socket(struct gateway *gateway, const struct address *address);

/* Answers the box's DNS queries on `fd`. */
struct stub *stub_new(struct gateway *gateway, int fd);
/* The name that the stub gave this address to, or NULL. */
const char *stub_name_of(const struct stub *stub, const struct address *address);

#define ADDRESS_LIMIT 16

struct addresses {
	struct address items[ADDRESS_LIMIT];
	size_t count;
};

/* Whether in the box the target means the box itself, and by which addresses. */
bool own_addresses(struct gateway *gateway, const struct target *target, struct addresses *found);

/* `error` is 0 or one of getaddrinfo's codes. */
typedef void resolver_callback(void *context, const struct addresses *found, int error);

struct resolver_wait {
	LIST_ENTRY(resolver_wait) link;
	resolver_callback *callback;
	void *context;
	bool waiting;
};

struct resolver *resolver_new(struct gateway *gateway, struct error *err);
/* The callback may run before this returns. */
void resolver_find(struct resolver *resolver, const char *name, struct resolver_wait *wait);
void resolver_cancel(struct resolver_wait *wait);

/* The host's own proxy for a target, from the environment, or NULL. `plain`: for unencrypted HTTP. */
const char *upstream_for(const struct target *target, bool plain);
/* The URL of the proxy among gateway->proxies that listens at the target, or NULL. */
const char *upstream_known(const struct gateway *gateway, const struct target *target);
/* Whether a no_proxy list names the target. */
bool upstream_is_exempt(const char *no_proxy, const struct target *target);

/* A log entry for the caller to add to. */
json_t *record_new(enum via via, const struct target *target, const char *verdict, const char *reason);
/* `address` may be NULL. */
json_t *record_refusal(enum via via, const struct target *target, enum net_verdict verdict,
		       const struct address *address);
/* Drops the reference. */
void record_write(const struct gateway *gateway, json_t *entry);
