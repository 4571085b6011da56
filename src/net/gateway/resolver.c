/*
 * Looking names up as the host does, with getaddrinfo: its hosts file, its VPN's resolver and all. That
 * blocks, so each lookup has a thread. An answer is kept for a moment, for the connection that follows a
 * query.
 */
#include <errno.h>
#include <fcntl.h>
#include <netdb.h>
#include <pthread.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "box/fs.h"
#include "state.h"

#define THREAD_LIMIT 32
#define LOOKUP_LIMIT 4096
#define KEEP_MS 1000

struct lookup {
	TAILQ_ENTRY(lookup) link;
	struct resolver *resolver;
	char *name;
	enum {
		QUEUED,
		RUNNING,
		ANSWERED
	} state;
	LIST_HEAD(, resolver_wait) waits;
	pthread_t thread;
	struct event *expiry;
	/* The thread has these to itself until it has been joined. */
	struct addresses found;
	int error;
};

struct resolver {
	struct gateway *gateway;
	TAILQ_HEAD(, lookup) lookups;
	size_t count, running;
	int finished[2]; /* a pipe, on which a thread sends its lookup back */
};

static void *look_up(void *context)
{
	struct lookup *lookup = context;
	struct addrinfo hints = { .ai_socktype = SOCK_STREAM }, *list = NULL;
	struct addresses *found = &lookup->found;

	lookup->error = getaddrinfo(lookup->name, NULL, &hints, &list);
	for (const struct addrinfo *item = list; item && found->count < ADDRESS_LIMIT; item = item->ai_next) {
		union endpoint endpoint;

		if (item->ai_addrlen > sizeof(endpoint))
			continue;
		memcpy(&endpoint, item->ai_addr, item->ai_addrlen);
		address_from_endpoint(&endpoint, &found->items[found->count++]);
	}
	if (list)
		freeaddrinfo(list);
	fs_write_all(lookup->resolver->finished[1], &context, sizeof(context));
	return NULL;
}

static void on_expiry(int fd, short what, void *context)
{
	struct lookup *lookup = context;

	(void)fd, (void)what;
	TAILQ_REMOVE(&lookup->resolver->lookups, lookup, link);
	lookup->resolver->count--;
	watch_free(&lookup->expiry);
	free(lookup->name);
	free(lookup);
}

static void answer(struct lookup *lookup)
{
	lookup->state = ANSWERED;
	watch_for_ms(lookup->expiry, KEEP_MS);
	for (struct resolver_wait *wait; (wait = LIST_FIRST(&lookup->waits));) {
		resolver_cancel(wait);
		wait->callback(wait->context, &lookup->found, lookup->error);
	}
}

static void start_queued(struct resolver *resolver)
{
	struct lookup *lookup;

	TAILQ_FOREACH (lookup, &resolver->lookups, link) {
		if (lookup->state != QUEUED || resolver->running == THREAD_LIMIT)
			continue;
		if (pthread_create(&lookup->thread, NULL, look_up, lookup) == 0) {
			lookup->state = RUNNING;
			resolver->running++;
		} else {
			lookup->error = EAI_AGAIN;
			answer(lookup);
		}
	}
}

static void on_finished(int fd, short what, void *context)
{
	struct resolver *resolver = context;
	struct lookup *lookup;

	(void)what;
	if (read(fd, &lookup, sizeof(lookup)) != sizeof(lookup))
		return;
	pthread_join(lookup->thread, NULL);
	resolver->running--;
	answer(lookup);
	start_queued(resolver);
}

struct resolver *resolver_new(struct gateway *gateway, struct error *err)
{
	cleanup_free struct resolver *resolver = xcalloc(1, sizeof(*resolver));

	if (pipe2(resolver->finished, O_CLOEXEC) < 0) {
		error_sys(err, "cannot make a pipe");
		return NULL;
	}
	resolver->gateway = gateway;
	TAILQ_INIT(&resolver->lookups);
	event_add(watch_new(gateway, resolver->finished[0], EV_READ | EV_PERSIST, on_finished, resolver),
		  NULL);
	return mem_take(&resolver);
}

/* NULL if there are too many. */
static struct lookup *lookup_for(struct resolver *resolver, const char *name)
{
	struct lookup *lookup;

	TAILQ_FOREACH (lookup, &resolver->lookups, link)
		if (str_equal(lookup->name, name))
			return lookup;
	if (resolver->count == LOOKUP_LIMIT)
		return NULL;
	lookup = xcalloc(1, sizeof(*lookup));
	lookup->resolver = resolver;
	lookup->name = xstrdup(name);
	lookup->expiry = watch_new(resolver->gateway, -1, 0, on_expiry, lookup);
	TAILQ_INSERT_TAIL(&resolver->lookups, lookup, link);
	resolver->count++;
	return lookup;
}

void resolver_find(struct resolver *resolver, const char *name, struct resolver_wait *wait)
{
	struct lookup *lookup = lookup_for(resolver, name);

	if (!lookup) {
		wait->callback(wait->context, &(struct addresses){ 0 }, EAI_AGAIN);
	} else if (lookup->state == ANSWERED) {
		wait->callback(wait->context, &lookup->found, lookup->error);
	} else {
		wait->waiting = true;
		LIST_INSERT_HEAD(&lookup->waits, wait, link);
		start_queued(resolver);
	}
}

void resolver_cancel(struct resolver_wait *wait)
{
	if (wait->waiting)
		LIST_REMOVE(wait, link);
	wait->waiting = false;
}
