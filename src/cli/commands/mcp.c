#include "box/mcp.h"

#include <unistd.h>

#include "box/cmd.h"
#include "box/notice.h"

int cmd_mcp(const struct args *args, struct error *err)
{
	cleanup_strv struct strv agents = { 0 };

	args_values(args, "allow-agent", &agents);
	const struct mcp_settings settings = {
		.dir = args_word(args, 0),
		.client = args_value(args, "client"),
		.changes = args->changes,
		.agents = agents,
		.all_boxes = args_has(args, "all-boxes"),
		.allow_apply = args_has(args, "allow-apply"),
	};

	if (isatty(STDIN_FILENO))
		notice_info(
			"This is a server for an agent to start, and it waits for MCP messages. Ctrl-D ends "
			"it, and 'box help mcp' shows how to register it.");
	return mcp_serve(&settings, STDIN_FILENO, STDOUT_FILENO, err);
}
