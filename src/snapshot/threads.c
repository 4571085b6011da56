/* The threads of a scan or a copy. */
#include <pthread.h>
#include <sched.h>

#include "layer.h"

#define MOST_THREADS 8

struct thread {
	pthread_t id;
	void (*work)(void *context, unsigned number);
	void *context;
	unsigned number;
};

static void *start(void *argument)
{
	const struct thread *thread = argument;

	thread->work(thread->context, thread->number);
	return NULL;
}

void run_threads(void (*work)(void *context, unsigned number), void *context)
{
	struct thread threads[MOST_THREADS];
	cpu_set_t cpus;
	unsigned wanted = sched_getaffinity(0, sizeof(cpus), &cpus) == 0 ? (unsigned)CPU_COUNT(&cpus) : 2;
	unsigned started = 1;

	for (; started < wanted && started < MOST_THREADS; started++) {
		threads[started] = (struct thread){ .work = work, .context = context, .number = started };
		if (pthread_create(&threads[started].id, NULL, start, &threads[started]) != 0)
			break;
	}
	work(context, 0);
	while (--started > 0)
		pthread_join(threads[started].id, NULL);
}
