/* Starting an agent's run together with the watcher that records it. */
#pragma once

#include "box/agent.h"
#include "box/ops/run.h"
#include "box/ops/save_turn.h"
#include "box/turn_record.h"

/* Fails if `agent` (which may be NULL) could not be given this. `box` is for the hint, or NULL. */
int agent_run_check(const char *box, const char *agent, const struct agent_turn *turn, struct error *err);
/* Fails for a box that is live without the means to report. */
int agent_run_check_live(const struct box *box, struct error *err);
/* As turns_open, for a user who is about to start a turn, and is told of a message that may not have arrived.
 */
int agent_run_open(const struct box *box, struct turns *turns, struct error *err);
enum run_kind agent_run_kind(const struct run_request *request);
/* The agent that such a request, or with NULL a queued message, is for; or NULL. */
const char *agent_run_name(const struct turn_record *record, const struct box *box,
			   const struct run_request *request);
/*
 * Takes over *claim, which is on the turns of `seen`. No lock may be held. With a NULL request, it is the
 * first queued message that gets a detached turn. Returns as launch_run does, once the record says so too.
 */
int agent_run_start(struct session *session, const struct box *seen, const struct run_request *request,
		    int *claim, struct error *err);
/* A failure is only a warning: no turn waits for its checkpoint in vain. */
void agent_run_save(struct session *session, const struct box *box, enum turn_edge edge, int64_t number);
/* Fails, with the words for a run that has lost its watcher. */
int agent_run_unwatched(const struct box *box, struct error *err);
/* Waits a few seconds at most for a watcher whose agent has gone. No lock may be held. True if another has
 * started. */
bool agent_run_settle(const struct box *box);
/* turns_change_attempt, and the wait for a watcher that it has relieved. Releases the box's lock. */
void agent_run_change_attempt(struct box *box, const char *left, const char *back);
/* These fail if a message could not start the next turn. The second is for a caller that has the record open.
 */
int agent_run_check_told(const struct box *box, struct error *err);
int agent_run_check_next(const struct box *box, struct turns *turns, struct error *err);

/* The descriptors that box-watch starts with. */
enum watcher_fd {
	WATCHER_CLAIM = 3,
	WATCHER_WITNESS,
	WATCHER_INBOX,
	WATCHER_BELL,
	WATCHER_STARTER, /* gets a byte once the start is recorded, and is closed once the end is */
	WATCHER_FDS_END,
};
