/*
 * What each idle box has to land, as the last list found it. An entry goes by a fingerprint of all that its
 * review rested on. Only the list uses these: nothing is landed or destroyed on their word.
 */
#pragma once

#include "box/ops/list.h"

/* Starts as { .store = ... }. */
struct tallies {
	struct store *store;
	bool opened, learned;
	struct strv earlier, now; /* "KEY NUMBERS"; the first are sorted */
	struct known_project *projects;
	size_t project_count;
};
#define cleanup_tallies CLEANUP(tallies_free)

/* As a review with no options would find it. Returns false if the box cannot be reviewed. */
bool tallies_get(struct tallies *tallies, const struct box *box, struct tally *tally);
/* For a list of all boxes: keeps its entries, and no others, for the next. */
void tallies_save(const struct tallies *tallies);
void tallies_free(struct tallies *tallies);
