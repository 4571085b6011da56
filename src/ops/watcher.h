/* What the watcher's files share. */
#pragma once

#include "agent_run.h"
#include "box/turn_inbox.h"
#include "box/typing.h"

struct watcher {
	struct session *session;
	struct box *box; /* not locked */
	const char *dir; /* where the agent was started */
	int claim, witness, bell, starter;
	struct inbox inbox;
	struct typing typing;
	size_t hooks; /* that are running */

	enum run_kind kind;
	bool started;
	bool reports_start; /* so a message that gets no such event has begun no turn */
	bool in_turn, asks; /* as in the record */
	bool turn_is_reported; /* the agent has said that this turn began; else it has only been given it */
	bool waits; /* the record says so, and nothing has happened since */
	bool rung; /* the queue may have a message to type */
	bool is_command; /* the message being typed is one for the interface, such as /help */
	int64_t ready_at; /* from when the interface takes keys; 0 if that is not known yet */
	int64_t guess_by; /* if it will not say so: when to stop waiting for it to take its terminal; else 0
			   */
	int64_t count;
	struct queued_message arrived; /* the last that the agent was given; its text may be NULL */
	char *conversation, *answer; /* as reported in this run, and in this turn */
};

/* A change to the record, which it saves if this returns true. */
typedef bool watcher_change(struct watcher *watcher, struct turns *turns, const void *context);
/* Does nothing once a reset has taken the run off the record. A failure is logged. */
void watcher_update(struct watcher *watcher, watcher_change *change, const void *context);
/* The message that was on its way has arrived. */
void watcher_note_arrival(struct watcher *watcher, struct turn_record *record);
/* That message has begun no turn that we know of: keeps its text, and logs where. */
void watcher_keep_message(const struct watcher *watcher, struct turns *turns);
/* As turns_open. If a full disk has kept an arrival off the record, it is noted again. */
int watcher_open_record(struct watcher *watcher, struct turns *turns, struct error *err);
/* Makes the conversation of this run the box's own. */
void watcher_note_thread(const struct watcher *watcher, struct turn_record *record);
/* Starts the on-wait hook, and does not wait for it. `text` may be NULL. */
void watcher_hook(struct watcher *watcher, enum activity activity, const char *text);

void watcher_on_event(struct watcher *watcher, struct turn_event *event);
/* Types the next message when the interface is free for it. Returns when to come back, or 0. */
int64_t watcher_serve_interface(struct watcher *watcher);
/* Records the run's end, and starts the turn of the next queued message. */
void watcher_on_exit(struct watcher *watcher, int status, bool by_force);
