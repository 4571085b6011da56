/* Git's settings in an environment: GIT_CONFIG_COUNT, and a numbered key and value for each. */
#pragma once

#include "box/text.h"

/* Adds one after those that `env` has, so that it wins. A count that is no sensible number counts as none. */
void git_env_add(struct strv *env, const char *key, const char *value);
/* Git fails on a gap in the list, so a setting that was withheld gives way to one that means nothing. */
void git_env_fill_gaps(struct strv *env);
