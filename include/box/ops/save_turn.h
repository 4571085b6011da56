/*
 * The checkpoints that box makes by itself around an agent's turn, on a live or an idle box. It needs no
 * libgit2, and takes the box's lock, which the caller must not hold. docs/attempts.md has the rules.
 *
 * A box can forge a turn's start and end. After a burst of calls, each one therefore first waits for up to
 * half a second. None is dropped, so a caller that has several events waiting makes one call for them all.
 */
#pragma once

#include "box/ops/session.h"

enum turn_edge {
	TURN_STARTS, /* before the agent gets its message. A second call in the same turn does nothing. */
	TURN_ENDS, /* before it gets the next; also if it has failed or was stopped */
};

struct save_turn_request {
	const char *box;
	enum turn_edge edge;
	int64_t number; /* from 1. One that has ended is never used again: the next free one is taken. */
};

struct save_turn_result {
	int64_t number;
	bool saved; /* false if nothing had changed, so that no checkpoint was made */
};

int op_save_turn(struct session *session, const struct save_turn_request *request,
		 struct save_turn_result *result, struct error *err);
