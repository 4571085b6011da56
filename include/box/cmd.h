/* The command line: the table of commands, and the function of each. */
#pragma once

#include "box/args.h"
#include "box/launch.h"
#include "box/ops/session.h"

/* Ends with a NULL name. */
extern const struct command commands[];

/* The whole of main, for box and for the program that it hands the heavy commands to. */
int cmd_main(int argc, char **argv, const char *fallback_program);

/* Weak, so that one table serves both programs: each has the commands that are linked into it. */
__attribute__((weak)) command_function cmd_allow, cmd_apply, cmd_attach, cmd_checkpoint, cmd_cp, cmd_deny,
	cmd_destroy, cmd_diff, cmd_doctor, cmd_edit, cmd_export, cmd_gc, cmd_help, cmd_import, cmd_jail,
	cmd_log, cmd_login, cmd_ls, cmd_mcp, cmd_new, cmd_reset, cmd_restore, cmd_revert, cmd_run, cmd_set,
	cmd_shell, cmd_ssh, cmd_status, cmd_stop, cmd_sync, cmd_tell, cmd_ui, cmd_undo, cmd_wait;
