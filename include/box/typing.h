/* Types a message into an agent's interface: a bracketed paste, then Enter. Nothing here waits. */
#pragma once

#include <poll.h>

#include "box/text.h"

enum typing_phase {
	TYPING_IDLE,
	TYPING_PASTES,
	TYPING_DRAINS, /* until the interface has read the paste */
	TYPING_PAUSES, /* or it would take Enter for a part of the paste */
	TYPING_ENTERED,
};

struct typing {
	int master; /* of the agent's terminal; -1 if the box does not hold one */
	enum typing_phase phase;
	struct buf pending;
	int64_t since; /* when the phase began */
};

/* Whether the program has taken its terminal out of line mode, as an interface does. */
bool typing_is_raw(const struct typing *typing);
/* Control characters are left out: they could end the paste, or act as keys. */
void typing_begin(struct typing *typing, const char *text);
/* Fills in what to wait for. Returns when to come back even without it, or 0. */
int64_t typing_watch(const struct typing *typing, struct pollfd *wanted);
/* Types what it can. Enter is held back unless `may_enter`. */
void typing_go_on(struct typing *typing, bool may_enter);
void typing_free(struct typing *typing);
