/* What a box goes without, besides the secrets that box/secret.h knows. */
#pragma once

#include "box/config.h"
#include "box/secret.h"

/* Patterns for what only root can read, and a box that root starts could too. It ends with NULL. */
extern const char *const root_secrets[];

/* Whether a box with these options goes without `variable`, a NAME=VALUE. */
bool secret_is_withheld(const struct options *options, const char *variable);
/* Adds the values of the secret ones among `variables`, which are NAME=VALUE, for sandbox_redact. */
void secret_add_values(char *const *variables, struct strv *values);
