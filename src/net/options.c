/* The network's share of a box's options: checking them, and reading the ports. */
#include <stdlib.h>
#include <string.h>

#include "box/net.h"
#include "rules.h"

static bool parse_published(const char *text, struct port_map *map)
{
	const char *colon = strchr(text, ':');
	cleanup_free char *first = xstrndup(text, strcspn(text, ":"));
	long long host, box;

	if (!str_to_number(first, 0, UINT16_MAX, &host) ||
	    !str_to_number(colon ? colon + 1 : text, 1, UINT16_MAX, &box))
		return false;
	*map = (struct port_map){ .published = true, .host = host, .box = box };
	return true;
}

static int add_map(struct port_maps *maps, struct port_map map, struct error *err)
{
	array_each (other, maps->items, maps->count) {
		if (other->published == map.published && other->host == map.host && other->box == map.box)
			return 0;
		if (map.host && other->host == map.host)
			return error_usage(err, "port %u of the host is given two uses", map.host);
		/* The gateway would connect to itself without end. */
		if (other->published != map.published && other->box == map.box)
			return error_usage(err, "port %u of the box cannot be both published and the host's",
					   map.box);
	}
	*array_push(maps->items, maps->count) = map;
	return 0;
}

/* A deny rule always wins, and the gateway does not judge what goes through a port that it has opened. */
static int add_host_port(struct port_maps *maps, const struct options *options, uint16_t port,
			 struct error *err)
{
	strv_each (text, &options->deny) {
		struct target rule;

		if (!target_parse_rule(*text, &rule) || !target_covers_host_port(&rule, port))
			continue;
		error_set(err, "port %u of the host falls under the deny rule '%s'", port, *text);
		return error_hint(err, "Take one of the two out; for a box: box set --unset deny=%s", *text);
	}
	return add_map(maps, (struct port_map){ .host = port, .box = port }, err);
}

/* Loopback in the box is the box's own, so a rule for it can only mean what --host-port does. */
static int add_loopback_rule(struct port_maps *maps, const struct options *options, const char *text,
			     struct error *err)
{
	struct target rule;

	if (!target_parse_rule(text, &rule) || !rule.numeric || !address_is_loopback(&rule.address))
		return 0;
	if (rule.port)
		return add_host_port(maps, options, rule.port, err);
	error_usage(err, "'%s' would open every port of the host", text);
	return error_hint(err, "Name one port, with --host-port PORT.");
}

int port_maps_read(const struct options *options, struct port_maps *maps, struct error *err)
{
	struct port_map map;
	long long port;

	strv_each (text, &options->publish) {
		if (!parse_published(*text, &map))
			return error_usage(err, "--publish takes PORT or HOSTPORT:PORT, not '%s'", *text);
		if (add_map(maps, map, err) < 0)
			return -1;
	}
	strv_each (text, &options->host_port) {
		if (!str_to_number(*text, 1, UINT16_MAX, &port))
			return error_usage(err, "--host-port takes a port from 1 to 65535, not '%s'", *text);
		if (add_host_port(maps, options, port, err) < 0)
			return -1;
	}
	strv_each (text, &options->allow)
		if (add_loopback_rule(maps, options, *text, err) < 0)
			return -1;
	return 0;
}

void port_maps_free(struct port_maps *maps)
{
	free(maps->items);
	*maps = (struct port_maps){ 0 };
}

int net_check_options(const struct options *options, struct error *err)
{
	cleanup_rules struct rules rules = { 0 };
	cleanup_port_maps struct port_maps maps = { 0 };

	if (rules_add(&rules.allow, &options->allow, err) < 0 ||
	    rules_add(&rules.deny, &options->deny, err) < 0)
		return -1;
	return port_maps_read(options, &maps, err);
}
