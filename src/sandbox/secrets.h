/* What counts as a secret: files, variables and arguments. */
#pragma once

#include "box/config.h"

/* Relative to a home directory. Ends with NULL, as does the next. */
extern const char *const home_secrets[];
/* Patterns for what only root can read, and a box that root starts could too. */
extern const char *const root_secrets[];

/* Whether a box with these options goes without `variable`, a NAME=VALUE. */
bool secret_is_withheld(const struct options *options, const char *variable);
bool secret_is_variable(const char *variable);
/* Appends `argv` to `safe`, less any of `values` and whatever else looks like a secret. */
void secret_redact(const struct strv *argv, const struct strv *values, struct strv *safe);
