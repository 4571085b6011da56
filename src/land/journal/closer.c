#include "closer.h"

#include <errno.h>
#include <unistd.h>

/* A thread is woken for several at a time. */
#define WORTH_WAKING 4

static void *serve(void *context)
{
	struct closer *closer = context;

	pthread_mutex_lock(&closer->lock);
	while (closer->count || !closer->is_ending) {
		if (!closer->count) {
			pthread_cond_wait(&closer->has_work, &closer->lock);
			continue;
		}
		int fd = closer->waiting[--closer->count];

		pthread_cond_signal(&closer->has_room);
		pthread_mutex_unlock(&closer->lock);
		close(fd);
		pthread_mutex_lock(&closer->lock);
	}
	pthread_mutex_unlock(&closer->lock);
	return NULL;
}

static void wake(struct closer *closer)
{
	if (closer->thread_count < CLOSER_THREADS &&
	    pthread_create(&closer->threads[closer->thread_count], NULL, serve, closer) == 0)
		closer->thread_count++;
	while (!closer->thread_count && closer->count)
		close(closer->waiting[--closer->count]);
	pthread_cond_signal(&closer->has_work);
}

void closer_add(struct closer *closer, int fd)
{
	int code = errno;

	if (fd < 0)
		return;
	pthread_mutex_lock(&closer->lock);
	while (closer->count == CLOSER_MOST_WAITING)
		pthread_cond_wait(&closer->has_room, &closer->lock);
	closer->waiting[closer->count++] = fd;
	if (closer->count % WORTH_WAKING == 0)
		wake(closer);
	pthread_mutex_unlock(&closer->lock);
	errno = code;
}

void closer_end(struct closer *closer)
{
	pthread_mutex_lock(&closer->lock);
	closer->is_ending = true;
	pthread_cond_broadcast(&closer->has_work);
	pthread_mutex_unlock(&closer->lock);
	serve(closer);
	while (closer->thread_count)
		pthread_join(closer->threads[--closer->thread_count], NULL);
	closer->is_ending = false;
}
