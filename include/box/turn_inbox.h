/*
 * What an agent's hooks report from inside the box: a connection for each event, with one line of JSON. The
 * hook waits until the connection is closed. Anything in the box can connect, so nothing here is believed
 * further than docs/turns.md says.
 */
#pragma once

#include <poll.h>

#include "box/store.h"
#include "box/text.h"

enum turn_event_kind {
	EVENT_READY, /* the interface is at its prompt */
	EVENT_START, /* a turn starts, or goes on after a question */
	EVENT_ASK,
	EVENT_END,
};

struct turn_event {
	enum turn_event_kind kind;
	char *conversation; /* fit for a command line; or NULL */
	char *text; /* UTF-8, of ANSWER_LIMIT at most; or NULL */
	int caller;
};
#define cleanup_turn_event CLEANUP(turn_event_free)
#define TURN_EVENT_INIT \
	{ \
		.caller = -1 \
	}

struct inbox {
	int listener, caller;
	struct buf line;
	int64_t give_up_at; /* on the caller */
	int64_t paid_until; /* events are taken only while this is not too far ahead */
};

/* Returns the listening socket, or -1. */
int inbox_listen(const struct box *box, struct error *err);
/* Fills in what to wait for. Returns when to come back even without it, or 0. */
int64_t inbox_watch(const struct inbox *inbox, struct pollfd *wanted);
/* Never waits. True if an event is whole. */
bool inbox_take(struct inbox *inbox, struct turn_event *event);
/* For an event that has made work for the host: those after it may have to wait. */
void inbox_charge(struct inbox *inbox);
void inbox_free(struct inbox *inbox);
void turn_event_free(struct turn_event *event);
