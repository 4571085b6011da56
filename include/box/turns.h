/* What a box's agent is doing, and what it was asked and has answered. docs/turns.md has the rules. */
#pragma once

#include "box/store.h"

/* A prompt is one word of a command line, and the kernel takes 128 KiB for that. */
#define PROMPT_LIMIT (100 << 10)
#define ANSWER_LIMIT (64 << 10)

enum activity {
	ACTIVITY_NONE, /* nothing has run yet */
	ACTIVITY_WORKING,
	ACTIVITY_WAITING,
	ACTIVITY_DONE,
	ACTIVITY_FAILED,
};

/* NULL for ACTIVITY_NONE. */
const char *activity_name(enum activity activity);

/* Each text may be NULL. All are valid UTF-8, and may hold whatever the box chose to say. */
struct turns_view {
	enum activity activity; /* the agent's; in a box where none has run, that of its commands */
	char *task, *answer, *model;
	char *question; /* while the agent waits for the user to answer it in its interface */
	int64_t count; /* the turns that have ended */
	size_t queued;
	int status; /* of the run that made it ACTIVITY_FAILED */
	bool has_agent; /* one has run, or is about to */
	bool busy; /* an agent runs, or its run is being started or wound up */
	bool unwatched; /* one runs whose watcher was killed: none of the above moves until it has gone */
};
#define cleanup_turns_view CLEANUP(turns_view_free)

/* Waits for no operation. A record that cannot be read gets a warning, and counts as none. */
void turns_view(const struct box *box, struct turns_view *view);
void turns_view_free(struct turns_view *view);
/* The same as view.busy, at less cost. */
bool turns_are_busy(const struct box *box);

/* Refuses what no agent could be given: nothing, too much, or what is not UTF-8. `what` names it. */
int prompt_check(const char *what, const char *text, struct error *err);
/* Reads one, less a byte order mark, carriage returns at line ends and the last newline. The caller frees it.
 */
char *prompt_read(const char *what, int fd, struct error *err);
int prompt_check_model(const char *model, struct error *err);
