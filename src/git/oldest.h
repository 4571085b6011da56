/* Refusing a git that is too old, without starting one to ask. */
#pragma once

#include "box/proc.h"

/* As proc_run, of a git that changes nothing and needs no `keep_fd`. Fails if that git is too old. */
int oldest_run_and_check(const struct proc *git, struct error *err);
/* Starts `program` to ask it. One that gives no version passes, and its own failures speak for it. */
int oldest_check(const char *program, struct error *err);
