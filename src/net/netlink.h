/* Just enough netlink for a box's loopback. A library would cost each run more time than the work does. */
#pragma once

#include <linux/netlink.h>

#include "address.h"
#include "box/text.h"

/* A batch of requests. Starts as { 0 }. */
struct netlink {
	union {
		char bytes[2048];
		struct nlmsghdr aligned;
	};
	size_t length, current;
};

void netlink_begin(struct netlink *batch, uint16_t type, uint16_t flags, const void *header, size_t size);
void netlink_put(struct netlink *batch, uint16_t type, const void *data, size_t size);
/* Attributes from here to netlink_close_nest go inside this one. */
size_t netlink_open_nest(struct netlink *batch, uint16_t type);
void netlink_close_nest(struct netlink *batch, size_t nest);
int netlink_open(int protocol);
/* Sends the batch and empties it; -1 with errno if the kernel refuses any of it. It then holds the answer. */
int netlink_call(int fd, struct netlink *batch);

/* These work on the caller's network namespace, and return -1 with errno. */
int loopback_up(void);
/* Gives the box its own addresses, and routes all others to loopback too. */
int loopback_claim_all(void);
/* address_scope, or SCOPE_HOST if the kernel delivers to it locally or cannot be asked. */
enum scope route_scope(const struct address *address);
/* Sends TCP for any address but the box's own, on any port, to the listeners at PORT_INTERCEPT. */
int intercept_all(bool with_v6);
