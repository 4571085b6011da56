/* One piece of work on a thread of its own, while the caller does another. It must not use the database. */
#pragma once

#include <pthread.h>
#include <stdbool.h>

#include "box/error.h"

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
/* Waits for it. Gives `result`, the caller's own, unless the work has failed: then that is the error. */
int alongside_end(struct alongside *side, int result, struct error *err);
