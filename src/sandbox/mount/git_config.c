/* The settings that give a box's git its hook. They are for the roots alone: see box/monitor.h. */
#include <string.h>

#include "box/monitor.h"
#include "plan.h"

/*
 * Preloading marks a file that is assumed unchanged as one that the hook has vouched for, whatever it has
 * said. A checkout or a merge would then overwrite an edit to that file.
 *
 * The hook cannot read a split index, and git would then find untracked files by the times of directories.
 */
const char git_config_of_roots[] = "[core]\n"
				   "\tfsmonitor = " MONITOR_PROGRAM "\n"
				   "\tfsmonitorHookVersion = 2\n"
				   "\tpreloadIndex = false\n"
				   "\tsplitIndex = false\n"
				   "\tuntrackedCache = true\n";

/* The path is a pattern, in a quoted name. */
void git_config_add_root(struct buf *config, const char *git_dir)
{
	buf_puts(config, "[includeIf \"gitdir:");
	for (const char *at = git_dir; *at; at++) {
		buf_puts(config, strchr("*?[\\", *at) ? "\\\\" : "");
		buf_puts(config, strchr("\"\\", *at) ? "\\" : "");
		buf_add(config, *at == '\n' ? "?" : at, 1);
	}
	buf_puts(config, "\"]\n\tpath = " MONITOR_SETTINGS "\n");
}
