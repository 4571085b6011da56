/* The threads of a scan or a copy, and the signals that stop them. */
#include <pthread.h>
#include <sched.h>

#include "layer.h"

#define MOST_THREADS 8

volatile sig_atomic_t snapshot_signal;

static const int stop_signals[] = { SIGINT, SIGTERM, SIGHUP };
static struct sigaction earlier[COUNT(stop_signals)];

static void note_signal(int number)
{
	snapshot_signal = number;
}

void snapshot_catch_signals(void)
{
	/* A second signal ends the process at once; the next sweep then clears up. */
	struct sigaction action = { .sa_handler = note_signal, .sa_flags = SA_RESETHAND | SA_RESTART };

	for (size_t i = 0; i < COUNT(stop_signals); i++)
		if (sigaction(stop_signals[i], NULL, &earlier[i]) == 0 && earlier[i].sa_handler != SIG_IGN)
			sigaction(stop_signals[i], &action, NULL);
}

int snapshot_release_signals(void)
{
	for (size_t i = 0; i < COUNT(stop_signals); i++)
		sigaction(stop_signals[i], &earlier[i], NULL);
	return snapshot_signal;
}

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
