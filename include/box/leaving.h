/* The notices of a front end whose command has left work behind. */
#pragma once

#include "box/loss.h"

/* A warning for each item: it "is not FATE". */
void warn_left_behind(const struct loss *loss, const char *fate);
/* What loss_plan_pruning has found, once it is carried out. */
void warn_of_pruning(const struct loss *spared, const struct loss *dropped);
