/* The files that box itself writes in a box's home, which are not the box's own changes. */
#pragma once

#include "box/agent.h"

/* Adds the absolute paths of the login and settings that the agent is given. */
void agent_placed_files(const struct agent *agent, const struct options *options, struct strv *paths);
