/* The user's name for git, in a box whose home is empty. */
#pragma once

#include "box/agent.h"
#include "box/launch.h"

/* Gives a box with an empty home the user's name and address for git, as one more of the plan's files. */
void launch_add_identity(const struct launch_site *site, struct agent_plan *plan);
