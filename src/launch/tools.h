/* What keeps the user's tools working in a box as they do on the host. */
#pragma once

#include "box/launch.h"
#include "box/net.h"

/* Fills in net->site, and adds the changes that the command's variables need. */
void launch_add_tools(const struct launch_site *site, struct net_config *net, struct strv *env);
/* Whether the user would look for this variable, which a box with these options does not get as it is. */
bool launch_is_missed(const struct options *options, const char *name);
