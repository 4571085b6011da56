/* What counts as a secret: files, variables and arguments. */
#pragma once

#include "box/config.h"

/* These three end with NULL. The first is relative to a home directory. */
extern const char *const home_secrets[];
/* A variable that puts what is `usually` in the home somewhere else. */
extern const struct moved_secrets {
	const char *variable, *usually;
} moved_secrets[];
/* Patterns for what only root can read, and a box that root starts could too. */
extern const char *const root_secrets[];

/* Whether a box with these options goes without `variable`, a NAME=VALUE. */
bool secret_is_withheld(const struct options *options, const char *variable);
bool secret_is_variable(const char *variable);
/* The name of a variable, an option or a header. */
bool secret_is_name(const char *text, size_t length);
/* The length of "user:password" if `text` starts with that and an "@", else 0. */
size_t secret_login_length(const char *text);
