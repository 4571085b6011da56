/* A box's network: the rules, and the gateway that enforces them. */
#pragma once

#include "box/config.h"

enum net_route_kind {
	ROUTE_KEY, /* the key takes the place of its placeholder */
	ROUTE_BEDROCK, /* the key is AWS credentials as JSON, with which each request is signed */
	ROUTE_VERTEX, /* the key is an access token. With an empty upstream, the request's location chooses
			 one. */
	ROUTE_RENEWAL, /* where a shared login is renewed, by one box at a time */
};

/* What the broker passes on. Any string but the first two may be NULL. */
struct net_route {
	char *name;
	char *upstream; /* the provider's base URL */
	char *key;
	enum net_route_kind kind;
	char *command; /* prints a cloud's key. The gateway runs it on the host, and again as that gets old.
			*/
	char *region; /* of Bedrock */
	char *record; /* of a renewal: the file that all boxes' gateways share */
};
#define cleanup_net_route CLEANUP(net_route_free)
void net_route_free(struct net_route *route);

#define NET_REGION_LETTERS "abcdefghijklmnopqrstuvwxyz0123456789-"

/* What the user's variables and the settings of their tools say of the network. Starts as { 0 }. */
struct net_site {
	struct strv proxies; /* HTTP proxies, as URLs with their passwords */
	struct strv certificates; /* files and directories of them, as absolute paths */
	struct strv trust_stores; /* the same for Java */
};

/* The variables that name a proxy, and those that name certificates to trust. Both end with NULL. */
extern const char *const net_proxy_variables[], *const net_trust_variables[];
/* `git_config` is the project's, or NULL. */
void net_site_find(const struct options *options, const char *git_config, struct net_site *site);
void net_site_free(struct net_site *site);

struct net_config {
	const char *run_dir, *log_dir;
	const struct options *options;
	struct strv hosts; /* that the agent's preset allows */
	struct net_route *routes;
	size_t route_count;
	struct net_site site;
};

/* What the box gets in place of a brokered key; the gateway swaps it in the headers that carry keys. */
#define NET_KEY_PLACEHOLDER "box-placeholder-key"

/* Checks the rules and ports in the options. */
int net_check_options(const struct options *options, struct error *err);

/* The gateway's sockets. All are -1 where the mode needs no gateway. */
struct net_link {
	int inside, outside, control;
};
#define cleanup_net_link CLEANUP(net_link_close)

/* On the host, before anyone can join the box. */
int net_link_open(const struct net_config *config, struct net_link *link, struct error *err);
/* On the host too, while the box's init sets up. */
int net_start(const struct net_config *config, const struct net_link *link, struct error *err);
void net_link_close(struct net_link *link);
/*
 * In the box's init, with CAP_NET_ADMIN in its new network namespace, before any command; not under
 * NET_HOST. Init then keeps `link`, the inside one, open: the gateway ends when it closes.
 */
int net_enter(const struct net_config *config, int link, struct error *err);
/* The box's /etc/resolv.conf, or NULL for the host's. */
const char *net_resolv_conf(const struct options *options);
/* The box's /etc/hosts, or NULL if the host's will do. The caller frees it. */
char *net_hosts_file(const struct options *options);
/* Adds the changes (NAME=VALUE, or NAME to remove) that a command's environment needs. */
void net_environment(const struct net_config *config, struct strv *env);
/* Whether this value of a proxy variable is the one that it sets. */
bool net_is_gateway_proxy(const char *url);
/*
 * Before each command: sees to it that the gateway, live or about to start, serves config->routes.
 * Returns the base URL in the box for the route `name`, or NULL if there can be no broker in this mode.
 */
char *net_broker_url(const struct net_config *config, const char *name);
/* Gives a live box's gateway the hosts and routes of a command that joins. An idle box is no error. */
int net_join(const struct net_config *config, struct error *err);
/* False for an idle box, and for one that started as off or host: no change reaches those at once. */
bool net_has_gateway(const char *run_dir);
/* Gives a live box's gateway the rules and ports in `config`. An idle box is no error. */
int net_update(const struct net_config *config, struct error *err);
/* "HOSTPORT:PORT" for each port that a live box publishes. */
void net_published(const char *run_dir, struct strv *ports);
/* A position in the log, to be given to net_report_blocked when the run has ended. */
int64_t net_log_mark(const char *log_dir);
/* Tells the user what was refused since the mark, and the command that allows it. `box` is NULL in a jail. */
void net_report_blocked(const char *log_dir, int64_t mark, const char *box);
/* For an idle box: its gateway ends a moment after it does, and completes the log as it goes. */
void net_await_end(const char *run_dir);
/* Adds "allow" or "deny" rules, and takes back the opposite ones that they cover. The mode stays as it is. */
int net_add_rules(struct options *options, const char *kind, const struct strv *rules, struct error *err);
/* Lists the hosts that the box has reached, less those denied since, and makes them its allow list. */
int net_allow_seen(struct options *options, const char *log_dir, struct strv *hosts, struct error *err);

/*
 * Keeps every gateway on this machine from connecting a box to this port of the host, for as long as the
 * returned descriptor is open. -1 with errno, which is EADDRINUSE if another process has done so.
 */
int net_reserve_port(uint16_t port);
/* Whether the kernel says that the other end of this IPv4 connection is neither this user's nor root's. */
bool net_peer_is_stranger(int connection);
