/* A review of one turn: the checkpoint after it, against the one before. */
#pragma once

#include "scans.h"

/*
 * Puts the first in the place of box->state, and gives the second as scans_open_against takes it. A notice
 * tells of a turn that changed nothing.
 */
int turn_choose(struct store *store, struct box *box, int64_t number, char **against, struct error *err);
/* Takes out the held files that earlier turns left. */
int turn_narrow(struct scans *scans, struct store *store, const struct box *box, const char *against,
		struct error *err);
