/* A box's files as its own commands see them, for the host to work on. */
#pragma once

#include <sys/types.h>

#include "box/proc.h"
#include "box/sandbox.h"
#include "box/store.h"

/* Starts as { 0 }. */
struct view {
	int root; /* the box's "/": all below it is untrusted, and may change at any moment */
	int channel;
	pid_t client;
};
#define cleanup_view CLEANUP(view_close)

/*
 * Starts or joins the box, and keeps it live until view_close. The box must stay locked exclusively until
 * then: one that is started here has no network, so nobody else should join it.
 */
int view_open(struct view *view, struct store *store, const struct box *box, struct error *err);
/* Under that lock, runs an errand in the box. Of its `io`, only the input counts. Returns its status, and
 * adds the end of what it printed. */
int view_run(struct store *store, const struct box *box, const struct sandbox_command *errand,
	     struct buf *output, struct error *err);
/* Calls a function that works through a view; again as their owner, if files of subordinate ids stop it. */
int view_call(proc_function *function, void *context, struct buf *out, struct error *err);
/* Whatever was opened through the root must be closed first, or it keeps the overlays mounted. */
void view_close(struct view *view);

/* The host's paths that the box would not get to see, and the secrets that --show lets it see. */
int view_hidden_paths(struct store *store, const struct box *box, struct strv *paths, struct error *err);
