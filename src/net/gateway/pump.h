/* Moving bytes from one socket to another, with no memory held for each connection. */
#pragma once

#include "box/text.h"

struct pump {
	int from, to;
	struct buf first; /* goes out before anything is read */
	uint64_t quota; /* how much may be read; anything beyond counts as the end of input */
	uint64_t *moved;
	struct pipe *pipe; /* borrowed while it holds bytes */
	size_t held;
};

enum pump_result {
	PUMP_MOVED,
	PUMP_NEEDS_INPUT,
	PUMP_NEEDS_ROOM,
	PUMP_ENDED, /* the input is over, or the receiver has gone */
	PUMP_BROKEN, /* the input was cut off */
};

enum pump_result pump_step(struct pump *pump);
void pump_free(struct pump *pump);
