/* Copies of several upper directories, all as they were at one instant. */
#pragma once

#include "mirror.h"

/* `run_dir` is that of the box that may be writing to them, or NULL if none can. */
int mirrors_make(struct mirrors *mirrors, const char *run_dir, struct error *err);
