/* A cloud's credentials, as its own tools find them on the host. */
#pragma once

#include "choice.h"

/* A variable as the agent would see it on the host, or NULL. */
typedef const char *cloud_lookup(const struct choice *choice, const char *name);

/*
 * These give the route its `key`, or the `command` that prints one. They return false if the host has
 * neither. `exporter` is a command of the user's that comes first, or NULL.
 */
bool cloud_find_aws(const struct choice *choice, cloud_lookup *lookup, const char *exporter,
		    struct net_route *route);
bool cloud_find_google(const struct choice *choice, cloud_lookup *lookup, struct net_route *route);
/* The caller frees it. */
char *cloud_aws_region(const struct choice *choice, cloud_lookup *lookup);
