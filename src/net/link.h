/* What box, the box's init and the gateway agree on. */
#pragma once

#include "address.h"
#include "box/channel.h"
#include "box/json.h"
#include "box/net.h"

#define NET_LOG "net"

/* The box's own addresses. */
#define BOX_ADDRESS_V4 "198.18.0.1"
#define BOX_ADDRESS_V6 "fd62:6f78::1"

/* On the box's loopback, and below 1024, where development servers do not look for ports. */
enum gateway_port {
	PORT_DNS = 53,
	PORT_PROXY = 800,
	PORT_BROKER = 801,
	PORT_INTERCEPT = 802,
};

#define DOOR_LIMIT CHANNEL_MOST_FDS

/* The sockets that init makes and hands over. The gateway knows each by the port that it is bound to. */
struct doors {
	int fds[DOOR_LIMIT];
	size_t count;
};

/* Whether the box has a gateway, and whether it must be up before the first command. */
bool link_needs_gateway(const struct options *options);
bool link_has_ports(const struct options *options);
struct target;
/* Where the HTTP proxy with this URL listens. False if it is not one. */
bool link_proxy_target(const char *url, struct target *target);
/* The gateway has no terminal: why it could not run reaches the user through the log. */
void link_log_failure(const char *log_dir, const struct error *err);
/* A rule for each host that the log shows the box to have reached, sorted. */
void link_log_reached(const char *log_dir, struct strv *hosts);

/* By net_reserve_port. True if that cannot be told. */
bool port_is_reserved(uint16_t port);

/* Binds the socket, and listens unless it is UDP. Returns it, or closes it and returns -1 with errno. */
int socket_listen(int fd, const struct address *address, uint16_t port);
/* A new socket that does not block. */
int socket_open(const struct address *address, int type);
int socket_enable(int fd, int level, int option);
int socket_send_fds(int channel, const int *fds, size_t count);
/* Returns how many came, at most DOOR_LIMIT; 0 if the other end has gone. */
size_t socket_receive_fds(int channel, int fds[DOOR_LIMIT]);

/*
 * The control socket takes one JSON request a connection. Each member is optional: "settings" replaces the
 * rules and ports; "hosts" and "routes" add to those that earlier commands brought. The reply has
 * "published" and, if ports can be published, "linked"; after a failure it has "error" and "hint".
 */
int control_listen(const char *run_dir, struct error *err);
/* -1 with errno if no gateway is there. */
int control_connect(const char *run_dir);
json_t *control_request(const struct net_config *config);
/* Drops the reference. */
int control_send(int channel, json_t *message);
/* NULL with errno, which is ECONNRESET if the other end has gone. */
json_t *control_receive(int channel);
/* -1 if the reply has an error. */
int control_check_reply(const json_t *reply, struct error *err);
void control_read_list(const json_t *array, struct strv *list);
