#pragma once

#include "box/saved_turns.h"

/* If `name` is turn-N, turn:N or before-turn-N, gives the label that it stands for. Otherwise *label is NULL.
 */
int turn_find_label(struct store *store, const struct box *box, const char *name, char **label,
		    struct error *err);
