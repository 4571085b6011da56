/* The servers in a live box that the host cannot reach. */
#pragma once

#include <sys/types.h>

#include "box/text.h"

/* Starts as { 0 }. */
struct port_set {
	uint8_t bits[(UINT16_MAX + 1) / 8];
};

bool port_set_has(const struct port_set *set, unsigned port);
void port_set_put(struct port_set *set, unsigned port, bool in);
/* The lowest port of the set above `after`, or 0. */
unsigned port_set_next(const struct port_set *set, unsigned after);

/* The TCP ports that are listened on in the network of a process, less those that every box has. */
void ports_listened(pid_t process, struct port_set *ports);
/* Takes out those that are published or are the host's; all of them if no port could be published now. */
void ports_keep_unpublished(const char *run_dir, struct port_set *ports);
/* The command that publishes it. The caller frees it. */
char *port_publish_command(const char *box, unsigned port);

/* Both steps, for a live box. */
void sandbox_unpublished_ports(const char *run_dir, struct port_set *ports);
