/* Work on several cores. No thread outlives the call that has started it. */
#pragma once

#include <stddef.h>

#include "box/error.h"

/* Runs `work` on this thread (number 0) and on as many more as are useful. */
void threads_run(void (*work)(void *context, unsigned number), void *context);

/* So many items are prepared before their turn, at most. To bound the memory, a larger file waits for its
 * turn. */
#define MOST_AHEAD 32
#define LARGEST_AHEAD (256 << 10)

/* Items that are dealt with in their order, and of which a part can be done beforehand. */
struct ahead {
	size_t count, slot_size;
	void *context;
	/* On any thread, into a slot of zeroes. What it cannot do, it leaves to `finish`. */
	void (*prepare)(void *context, size_t index, void *slot);
	/* On the caller's thread, in order, until one fails. */
	int (*finish)(void *context, size_t index, void *slot, struct error *err);
	void (*free_slot)(void *slot);
};
int threads_work_ahead(const struct ahead *job, struct error *err);
