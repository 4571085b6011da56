/*
 * Which checkpoints hold a box as it was before and after each of the agent's turns. Their labels have a
 * colon, which none of the user's can, so the two kinds never meet. store_load_state also finds them as
 * turn-N and before-turn-N, unless the user has a checkpoint of that name.
 */
#pragma once

#include "box/store.h"

/* How many turns that changed something keep their checkpoints. */
#define TURNS_KEPT 50
#define TURN_LABEL "turn:"
#define TURN_START_LABEL "start:"

struct saved_turn {
	int64_t number; /* 0 for none */
	bool ended;
	char *before, *after; /* labels, the same if it changed nothing; NULL stands for the bare snapshot */
};
#define cleanup_saved_turn CLEANUP(saved_turn_free)

int store_last_turn(struct store *store, const struct box *box, struct saved_turn *turn, struct error *err);
/* One that has ended, or is the last. Any other fails with the code ENOENT, and says what became of it. */
int store_load_turn(struct store *store, const struct box *box, int64_t number, struct saved_turn *turn,
		    struct error *err);
/* Adds or replaces it, and drops the old turns with their checkpoints. Returns how many of those went. */
int store_save_turn(struct store *store, const struct box *box, const struct saved_turn *turn,
		    struct error *err);
void saved_turn_free(struct saved_turn *turn);

bool checkpoint_is_of_turn(const char *label);
/* What the user calls the checkpoints, oldest first. `of_turns` (or NULL) gets the turns' once more. */
int store_checkpoint_names(struct store *store, const struct box *box, struct strv *names,
			   struct strv *of_turns, struct error *err);
