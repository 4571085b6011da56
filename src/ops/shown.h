/* Ties an apply to one review, for a front end that shows the work itself. */
#pragma once

#include "apply_job.h"

/* Fails unless all that the job would land, and where, has the digest that its request names. */
int apply_check_shown(const struct apply_job *job, struct error *err);
