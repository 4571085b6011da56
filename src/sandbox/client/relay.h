/* The client's side of a running command: init's messages, its input, and the front end's terminal if any. */
#pragma once

#include "../wire.h"
#include "lookout.h"

#define RELAY_DETACHED (-2)

/* Bytes on their way to a descriptor that may not take them all at once. */
struct feed {
	int from, to;
	struct buf pending;
};

struct relay {
	struct sandbox_io io;
	struct sandbox_link link;
	struct lookout lookout;
	bool holds_signals;
	sigset_t usual_mask;
	struct feed file; /* the command's input, where that is a file */
	int file_pipe; /* the end of that which the command reads */
};
#define cleanup_relay CLEANUP(relay_free)

/* `io` may be NULL. */
void relay_init(struct relay *relay, const struct sandbox_io *io);
/* Decides what each of the streams becomes in the box. Lists in `passed` those that go there. */
int relay_choose_streams(struct relay *relay, struct request_settings *settings, int passed[3], size_t *count,
			 struct error *err);
/* From before the command can start, so that none that is meant for it acts on us alone. */
int relay_hold_signals(struct relay *relay, struct error *err);
void relay_release_signals(struct relay *relay);
/* Waits for init's first answer. A start that takes long can still be interrupted. */
void relay_await_answer(const struct relay *relay);
/* With the signals held, until the command ends. Returns its status, RELAY_DETACHED, or -1. */
int relay_run(struct relay *relay, struct error *err);
void relay_free(struct relay *relay);
