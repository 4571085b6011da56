/* Saves a choice of hunks as a patch, out of the box's reach, for when what was typed into them cannot be
 * used. */
#pragma once

#include "box/ops/review.h"
#include "box/picks.h"

/* The picks must have their `shown`. Gives the file's path, for the caller to free. */
char *op_keep_picks(struct session *session, const struct picks *picks, enum pick_way way, struct error *err);
