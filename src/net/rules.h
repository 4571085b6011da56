/* Who may be reached. Pure functions: nothing here touches the network. */
#pragma once

#include "address.h"
#include "box/config.h"

#define HOST_SIZE 256

/* Where a connection is meant to go, or what a rule covers. */
struct target {
	char host[HOST_SIZE]; /* a name in lower case, or an address in its usual form */
	uint16_t port; /* 0: any, or not known yet */
	bool numeric;
	bool wildcard; /* a rule for the names below `host` */
	struct address address; /* if numeric */
};

/* HOST or HOST:PORT, with an IPv6 address in brackets if it has a port. Any localhost is 127.0.0.1. */
bool target_parse(const char *text, struct target *target);
/* The same, or with "*." before a name. */
bool target_parse_rule(const char *text, struct target *rule);
/* Whether a rule names this port of the host's loopback, by any of its addresses. */
bool target_covers_host_port(const struct target *rule, uint16_t port);
struct target target_of_address(const struct address *address, uint16_t port);
/* The text that target_parse_rule reads. The caller frees it. */
char *target_format(const struct target *target);
/* A target with no port is covered by a rule for any of its ports. */
bool target_covers(const struct target *rule, const struct target *target);

struct targets {
	struct target *items;
	size_t count;
};

/* Starts as { 0 }. */
struct rules {
	enum net_mode mode;
	struct targets allow, deny;
};
#define cleanup_rules CLEANUP(rules_free)

int rules_add(struct targets *list, const struct strv *texts, struct error *err);
void rules_free(struct rules *rules);

enum net_verdict {
	NET_VERDICT_ALLOWED,
	NET_VERDICT_OFF,
	NET_VERDICT_DENIED,
	NET_VERDICT_UNLISTED,
	NET_VERDICT_PRIVATE,
	NET_VERDICT_RESERVED,
	NET_VERDICT_HOST,
	NET_VERDICT_PAGE,
};

/* Before any lookup, so that the resolver never hears of a refused name. */
enum net_verdict rules_judge_target(const struct rules *rules, const struct target *target);
/* For each address that the target turns out to have. */
enum net_verdict rules_judge_address(const struct rules *rules, const struct target *target,
				     const struct address *address, enum scope scope);
/* For a destination that the user chose, which only "off" and a deny rule can refuse. */
enum net_verdict rules_judge_chosen(const struct rules *rules, const struct target *target);
/* Whether an allow rule has this very host, and its port. */
bool rules_name_exactly(const struct rules *rules, const struct target *target);
/* The narrowest rule that lifts a refusal, or NULL. `address` may be NULL. The caller frees it. */
char *rules_remedy(enum net_verdict verdict, const struct target *target, const struct address *address);
const char *net_verdict_reason(enum net_verdict verdict);

/* A port of the box that appears on the host, or the other way round. */
struct port_map {
	bool published;
	uint16_t host, box; /* a `host` of 0 is any free port */
};

struct port_maps {
	struct port_map *items;
	size_t count;
};
#define cleanup_port_maps CLEANUP(port_maps_free)

/* From --publish, --host-port, and the rules that name a port on loopback. */
int port_maps_read(const struct options *options, struct port_maps *maps, struct error *err);
void port_maps_free(struct port_maps *maps);
