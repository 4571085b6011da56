/* One piece of work on a thread of its own, while the caller does another. It must not use the database. */
#pragma once

#include <pthread.h>
#include <stdbool.h>

#include "box/error.h"
#include "box/mem.h"

struct alongside {
	int (*work)(void *context, struct error *err);
	void *context;
	pthread_t thread;
	bool is_running;
	int result;
	struct error err;
};

/* Where no thread is to be had, the work is done at once. */
void alongside_start(struct alongside *side, int (*work)(void *context, struct error *err), void *context);
/* For work that must not be done on the caller's thread. */
int alongside_start_apart(struct alongside *side, int (*work)(void *context, struct error *err),
			  void *context, struct error *err);
/*
 * Waits for it. Gives `result`, the caller's own, unless the work has failed: then that is the error. It may
 * be called again, or for a side that is all zeros.
 */
int alongside_end(struct alongside *side, int result, struct error *err);
/* Only waits, for a way out that has an error already. */
void alongside_abandon(struct alongside *side);
#define cleanup_alongside CLEANUP(alongside_abandon)
