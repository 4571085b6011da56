/*
 * An operation in a child process, for a server: a crash or a slow review then holds up nothing else, and no
 * sandbox is forked from an event loop. The server must have no store open, and no threads.
 *
 * The child starts with a session that has nobody to ask, no terminal and no input. What it and its hooks
 * print is collected, and never reaches the server's own streams.
 */
#pragma once

#include <poll.h>

#include "box/json.h"
#include "box/ops/session.h"

/* Runs in the child. It fills in `result`, which starts as an empty object, or returns WORKER_REPORTED. */
typedef int worker_function(struct session *session, void *context, json_t *result, struct error *err);

#define WORKER_REPORTED 1 /* it has sent its outcome with worker_report */

/* In the child: sends the server a line, and drops the reference. With no server, the work goes on. */
void worker_report(json_t *message);
/* In the child: waits for the next line from worker_say. NULL if no more will come. */
json_t *worker_hear(void);
/* In the child: whether the server begins to say something, or hangs up, within that time. */
bool worker_is_addressed(int ms);

enum worker_manner {
	WORKER_READS, /* it may be ended at any moment */
	WORKER_LINGERS, /* the same, and it takes as long as something in a box does */
	WORKER_CHANGES, /* once started it runs to its end, even without the server */
};

#define WORKER_POLLS 3
#define WORKER_MOST_NOTICES 50
#define WORKER_MOST_PRINTED (64 * 1024)

struct worker {
	/* The outcome, once worker_serve has returned true. All of the text may hold what a box wrote. */
	json_t *result; /* NULL if it has failed */
	struct error error;
	struct strv notices; /* the last ones */
	struct buf printed; /* the end of it: WORKER_MOST_PRINTED bytes at least, if there were as many */
	uint64_t printed_total;

	char *doing; /* the latest progress, in words; the caller may take it */

	/* If the caller sets this, it gets each line of the child's, with its newline, in place of all above.
	 */
	void (*relay)(void *context, const char *line, size_t length);
	void *relay_context;

	enum worker_manner manner;
	pid_t pid;
	int process, reports, output;
	struct buf pending, unsaid;
};
#define cleanup_worker CLEANUP(worker_free)

int worker_start(struct worker **worker, enum worker_manner manner, worker_function *function, void *context,
		 struct error *err);
/* Fills in what to wait for. */
void worker_watch(const struct worker *worker, struct pollfd polls[WORKER_POLLS]);
/* Deals with what that wait has found, without blocking. Returns true once the child has ended. */
bool worker_serve(struct worker *worker, const struct pollfd polls[WORKER_POLLS]);
/* Queues a line for the child; worker_watch and worker_serve see to the rest. */
void worker_say(struct worker *worker, const json_t *message);
/* Tells the child that nothing more will be said. */
void worker_hang_up(const struct worker *worker);
/* Ends the child, if its manner allows. It still has to be served until it has ended. */
void worker_cancel(const struct worker *worker);
void worker_free(struct worker **worker);
