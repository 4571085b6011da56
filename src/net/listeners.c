/* Who listens in a box, as the kernel lists it. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "box/ports.h"
#include "link.h"

#define STATE_LISTEN 0x0a
#define FIRST_UNPRIVILEGED 1024
#define PRIVILEGED_SHIFT 8000

bool port_set_has(const struct port_set *set, unsigned port)
{
	return set->bits[port / 8] >> port % 8 & 1;
}

void port_set_put(struct port_set *set, unsigned port, bool in)
{
	set->bits[port / 8] = (uint8_t)((set->bits[port / 8] & ~(1U << port % 8)) | (unsigned)in << port % 8);
}

unsigned port_set_next(const struct port_set *set, unsigned after)
{
	for (unsigned port = after + 1; port <= UINT16_MAX;
	     port = set->bits[port / 8] ? port + 1 : (port | 7) + 1)
		if (port_set_has(set, port))
			return port;
	return 0;
}

/* A row is "N: ADDRESS:PORT ADDRESS:PORT STATE ...", in hexadecimal. Those that listen come first. */
static void read_table(pid_t process, const char *name, struct port_set *ports)
{
	cleanup_free char *path = xformat("/proc/%d/net/%s", (int)process, name);
	FILE *table = fopen(path, "re");
	char row[256], port[5], state[3];

	if (!table)
		return;
	while (fgets(row, sizeof(row), table)) {
		if (sscanf(row, " %*[0-9]: %*[0-9A-F]:%4s %*s %2s", port, state) != 2)
			continue;
		if (strtol(state, NULL, 16) != STATE_LISTEN)
			break;
		port_set_put(ports, (uint16_t)strtol(port, NULL, 16), true);
	}
	fclose(table);
}

void ports_listened(pid_t process, struct port_set *ports)
{
	static const unsigned doors[] = { PORT_PROXY, PORT_BROKER, PORT_INTERCEPT };
	static const unsigned usual[] = { 22, 80, 443 };
	bool are_doors = true;

	read_table(process, "tcp", ports);
	read_table(process, "tcp6", ports);
	array_each (port, doors, COUNT(doors))
		port_set_put(ports, *port, false);
	array_each (port, usual, COUNT(usual))
		are_doors &= port_set_has(ports, *port);
	array_each (port, usual, are_doors ? COUNT(usual) : 0)
		port_set_put(ports, *port, false);
}

void ports_keep_unpublished(const char *run_dir, struct port_set *ports)
{
	if (!port_set_next(ports, 0))
		return;
	cleanup_close int channel = control_connect(run_dir);
	cleanup_json json_t *reply =
		channel < 0 || control_send(channel, json_object()) < 0 ? NULL : control_receive(channel);
	const json_t *linked = json_object_get(reply, "linked");

	if (!linked)
		*ports = (struct port_set){ 0 };
	for (size_t i = 0; i < json_array_size(linked); i++)
		port_set_put(ports, (uint16_t)json_integer_value(json_array_get(linked, i)), false);
}

char *port_publish_command(const char *box, unsigned port)
{
	if (port < FIRST_UNPRIVILEGED)
		return xformat("box set %s --publish %u:%u", box, port + PRIVILEGED_SHIFT, port);
	return xformat("box set %s --publish %u", box, port);
}
