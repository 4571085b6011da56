#pragma once

#include "apply_job.h"

/*
 * A landing may replace what no commit of the user's has. The box's undo then holds the only copy, which a
 * client could destroy. So this refuses such a landing to a client, and for the user it takes the box over.
 */
int apply_guard_client(const struct apply_job *job, struct error *err);
