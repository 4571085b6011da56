/* Reads one of a box's logs, from its oldest entry. It holds no lock meanwhile. */
#pragma once

#include "box/json.h"
#include "box/ops/session.h"

enum log_kind {
	LOG_OF_EVENTS,
	LOG_OF_CONNECTIONS,
	LOG_OF_PROGRAMS,
	LOG_OF_OUTPUT, /* what agents' interfaces and detached commands wrote to their terminal */
};

/* Where the log goes. What it is given is only lent, and holds what a box wrote. */
struct log_sink {
	void (*entry)(void *context, json_t *entry); /* for every kind but LOG_OF_OUTPUT */
	void (*output)(void *context, const struct buf *bytes); /* for LOG_OF_OUTPUT */
	/* Called, unless it is NULL, whenever there is no more for now. If it fails, so does the operation.
	 */
	int (*caught_up)(void *context, struct error *err);
	void *context;
};

struct log_request {
	const char *box;
	enum log_kind kind;
	bool follow; /* go on until the box is idle */
	bool as_text; /* the output as the lines that a terminal showed, with no control character but
			 newlines */
	struct log_sink sink;
};

/* It has no result but what the sink gets. */
int op_log(struct session *session, const struct log_request *request, struct error *err);
