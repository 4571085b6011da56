#include "box/threads.h"

#include <pthread.h>
#include <sched.h>
#include <string.h>

#include "box/mem.h"

#define MOST_THREADS 8
/* Fewer items are done before a thread has started. */
#define FEWEST_SHARED 4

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

void threads_run(void (*work)(void *context, unsigned number), void *context)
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

struct queue {
	const struct ahead *job;
	pthread_mutex_t lock;
	pthread_cond_t has_room, has_ready;
	size_t claimed, finished;
	bool ready[MOST_AHEAD];
	char *slots;
	int result;
	struct error *err;
};

static void *slot_of(const struct queue *queue, size_t index)
{
	return queue->slots + index % MOST_AHEAD * queue->job->slot_size;
}

static bool is_all_claimed(const struct queue *queue)
{
	return queue->result < 0 || queue->claimed == queue->job->count;
}

/* These two are called with the lock, and let go of it meanwhile. They return false if they had nothing to
 * do. */
static bool prepare_next(struct queue *queue)
{
	if (is_all_claimed(queue) || queue->claimed == queue->finished + MOST_AHEAD)
		return false;
	size_t index = queue->claimed++;

	pthread_mutex_unlock(&queue->lock);
	memset(slot_of(queue, index), 0, queue->job->slot_size);
	queue->job->prepare(queue->job->context, index, slot_of(queue, index));
	pthread_mutex_lock(&queue->lock);
	queue->ready[index % MOST_AHEAD] = true;
	pthread_cond_signal(&queue->has_ready);
	return true;
}

static bool finish_next(struct queue *queue)
{
	size_t index = queue->finished;
	int result = queue->result;

	if (!queue->ready[index % MOST_AHEAD])
		return false;
	pthread_mutex_unlock(&queue->lock);
	if (result == 0)
		result = queue->job->finish(queue->job->context, index, slot_of(queue, index), queue->err);
	queue->job->free_slot(slot_of(queue, index));
	pthread_mutex_lock(&queue->lock);
	queue->result = result < 0 ? -1 : 0;
	queue->ready[index % MOST_AHEAD] = false;
	queue->finished++;
	pthread_cond_broadcast(&queue->has_room);
	return true;
}

static void serve_queue(void *context, unsigned number)
{
	struct queue *queue = context;

	pthread_mutex_lock(&queue->lock);
	while (number && !is_all_claimed(queue))
		if (!prepare_next(queue))
			pthread_cond_wait(&queue->has_room, &queue->lock);
	while (!number && !(is_all_claimed(queue) && queue->finished == queue->claimed))
		if (!finish_next(queue) && !prepare_next(queue))
			pthread_cond_wait(&queue->has_ready, &queue->lock);
	pthread_mutex_unlock(&queue->lock);
}

int threads_work_ahead(const struct ahead *job, struct error *err)
{
	cleanup_free char *slots = xcalloc(MOST_AHEAD, job->slot_size);
	struct queue queue = { job,
			       PTHREAD_MUTEX_INITIALIZER,
			       PTHREAD_COND_INITIALIZER,
			       PTHREAD_COND_INITIALIZER,
			       .slots = slots,
			       .err = err };

	if (job->count < FEWEST_SHARED)
		serve_queue(&queue, 0);
	else
		threads_run(serve_queue, &queue);
	return queue.result;
}
