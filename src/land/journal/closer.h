/*
 * A file that is replaced gives up its blocks and cached pages when it is last closed, which can take longer
 * than all else in a landing. So it is held open across the rename, and closed on other threads.
 */
#pragma once

#include <pthread.h>
#include <stdbool.h>
#include <stddef.h>

#define CLOSER_THREADS 4
/* With threads, to grow the table of descriptors past its first 64 is slow. */
#define CLOSER_MOST_WAITING 24

struct closer {
	pthread_mutex_t lock;
	pthread_cond_t has_work, has_room;
	pthread_t threads[CLOSER_THREADS];
	int waiting[CLOSER_MOST_WAITING];
	size_t thread_count, count;
	bool is_ending;
};
#define CLOSER_START \
	{ \
		.lock = PTHREAD_MUTEX_INITIALIZER, .has_work = PTHREAD_COND_INITIALIZER, \
		.has_room = PTHREAD_COND_INITIALIZER \
	}

/* Takes over the descriptor, and keeps errno. */
void closer_add(struct closer *closer, int fd);
/* Waits until all are closed. */
void closer_end(struct closer *closer);
