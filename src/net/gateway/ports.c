/* Ports both ways: the box's on the host's loopback, and the host's on the box's. */
#include <errno.h>
#include <stdlib.h>
#include <sys/socket.h>

#include "state.h"

struct port {
	LIST_ENTRY(port) link;
	struct port_map map;
	uint16_t number; /* that is listened on: for "0:PORT", the one that was picked */
	struct listener *v4, *v6;
	bool fresh, wanted;
};

static enum via via_of(const struct port_map *map)
{
	return map->published ? VIA_PUBLISH : VIA_HOST_PORT;
}

/* NULL with errno. */
static struct listener *listen_at(struct gateway *gateway, struct port *port, const char *host)
{
	struct address address = address_of(host);
	int fd = port->map.published ? socket_open(&address, SOCK_STREAM) : inside_socket(gateway, &address);
	union endpoint bound = { 0 };

	fd = socket_listen(fd, &address, port->number);
	if (fd < 0)
		return NULL;
	getsockname(fd, &bound.any, &(socklen_t){ sizeof(bound) });
	port->number = address_from_endpoint(&bound, &address);
	return listener_new(gateway, fd, via_of(&port->map), port->map.box);
}

static void port_close(struct port *port)
{
	LIST_REMOVE(port, link);
	listener_free(port->v4);
	listener_free(port->v6);
	free(port);
}

static int port_open(struct gateway *gateway, const struct port_map *map, struct error *err)
{
	struct port *port = xcalloc(1, sizeof(*port));

	*port = (struct port){ .map = *map, .number = map->host, .fresh = true, .wanted = true };
	LIST_INSERT_HEAD(&gateway->ports, port, link);
	port->v4 = listen_at(gateway, port, "127.0.0.1");
	if (port->v4)
		port->v6 = listen_at(gateway, port, "::1");
	/* There may be no IPv6. But if another program has ::1, "localhost" would lead to that one. */
	if (port->v6 || (port->v4 && (errno != EADDRINUSE || !map->host)))
		return 0;
	if (!map->published)
		return error_sys(err, "cannot open port %u in the box for the host's", map->box);
	error_sys(err, "cannot publish on port %u of the host", map->host);
	return error_hint(err,
			  "Use another with --publish HOSTPORT:%u, or any free one with --publish 0:%u.\n"
			  "A box that has this one loses it with: box set --unset publish",
			  map->box, map->box);
}

static struct port *find(const struct gateway *gateway, const struct port_map *map)
{
	struct port *port;

	LIST_FOREACH (port, &gateway->ports, link)
		if (port->map.published == map->published && port->map.host == map->host &&
		    port->map.box == map->box)
			return port;
	return NULL;
}

int ports_update(struct gateway *gateway, const struct port_maps *maps, struct error *err)
{
	struct port *port, *next;
	int result = 0;

	array_each (map, maps->items, maps->count) {
		if ((port = find(gateway, map)))
			port->wanted = true;
		else if (result == 0)
			result = port_open(gateway, map, err);
	}
	for (port = LIST_FIRST(&gateway->ports); port; port = next) {
		next = LIST_NEXT(port, link);
		if (result < 0 ? port->fresh : !port->wanted)
			port_close(port);
		else
			port->fresh = port->wanted = false;
	}
	return result;
}

json_t *ports_published(const struct gateway *gateway)
{
	json_t *list = json_array();
	const struct port *port;

	LIST_FOREACH (port, &gateway->ports, link)
		if (port->map.published)
			json_array_insert_new(list, 0, json_sprintf("%u:%u", port->number, port->map.box));
	return list;
}

json_t *ports_linked(const struct gateway *gateway)
{
	json_t *list = json_array();
	const struct port *port;

	LIST_FOREACH (port, &gateway->ports, link)
		json_array_append_new(list, json_integer(port->map.box));
	return list;
}
