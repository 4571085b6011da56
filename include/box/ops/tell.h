/* Gives a box's agent its next message, whether it is working, waiting or gone. */
#pragma once

#include "box/ops/session.h"

struct tell_request {
	const char *box;
	const char *text;
	bool wait; /* for the end of the turn that is about this message */
	unsigned timeout; /* of that wait, in seconds; or 0. The message is not taken back. */
};

enum tell_delivery {
	TELL_STARTED, /* no agent was running: its conversation goes on, detached */
	TELL_SENT, /* it is being typed into the interface */
	TELL_QUEUED, /* for the end of the turn, or after earlier messages */
};

struct tell_result {
	char *box;
	enum tell_delivery delivery;
	/* With `wait`: */
	char *answer; /* the box's words; NULL if the turn ended without any */
	int status; /* of the turn, or STATUS_TIMEOUT */
	bool timed_out;
};
#define cleanup_tell_result CLEANUP(tell_result_free)

/* A notice says what became of the message. If this fails before any wait, the message is not queued. */
int op_tell(struct session *session, const struct tell_request *request, struct tell_result *result,
	    struct error *err);
void tell_result_free(struct tell_result *result);

/* Drops the messages that are still queued. */
int op_untell(struct session *session, const char *name, struct error *err);
