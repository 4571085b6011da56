/* What the commands that start a program in a sandbox share. */
#pragma once

#include "box/cmd.h"
#include "box/ops/run.h"

/* 0 without --timeout. */
int timeout_from_args(const struct args *args, unsigned *timeout, struct error *err);
/* launch_from_args, and what the agent is asked. The caller frees *read, a prompt from a file or NULL. */
int run_from_args(const struct args *args, struct run_request *request, char **read, struct error *err);
/* Fills in the command, --agent, --timeout and --detach. The result borrows from `args`. */
int launch_from_args(const struct args *args, struct launch *launch, struct error *err);
/* Says what to type next, after the user has left a command or an agent has ended. */
void say_farewell(const char *box, const struct sandbox_outcome *outcome);
