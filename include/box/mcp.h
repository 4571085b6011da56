/* The MCP server: the operations as tools for an outer agent. docs/mcp.md has its rules. */
#pragma once

#include "box/config.h"

/* What the user has started it with. */
struct mcp_settings {
	const char *dir; /* in the project; NULL for the git work tree around the current directory */
	const char *client; /* a name that keeps this client's boxes apart from another's; or NULL */
	struct option_changes changes; /* for the boxes that it makes */
	struct strv agents; /* that it may choose, besides the one of those options */
	bool all_boxes, allow_apply;
};

/* Serves until the input ends. It writes nothing but messages to `output`. */
int mcp_serve(const struct mcp_settings *settings, int input, int output, struct error *err);
