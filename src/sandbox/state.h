/*
 * A box's run directory:
 *
 *   live     locked while the box is live. Holds init's pid, unless init ended in order
 *   socket   where init listens
 *   status   of the last command that ended, or -1. On a second line, 1 while a command runs: in an idle box
 *            that says that it was killed. Without that line, the pid in `live` says so
 *
 * limits/usage.h has the files of a box with limits.
 */
#pragma once

#include "box/error.h"
#include "box/mem.h"

struct run_state {
	int dir, live;
};
#define cleanup_run_state CLEANUP(run_state_close)
#define RUN_STATE_INIT \
	{ \
		-1, -1 \
	}

int run_state_open(const char *run_dir, struct run_state *state, struct error *err);
void run_state_close(struct run_state *state);
/* Makes the box count as live, unless it does already. */
bool run_state_claim(const struct run_state *state);
bool run_state_is_live(const struct run_state *state);
/* By the host's number; -1 for an idle box. */
int run_state_init_pid(const char *run_dir);
/* With no init alive: says whether the last one was killed, and if so waits until its processes are gone. */
bool run_state_await_killed(const struct run_state *state);
/* These return -1 with errno. The first comes right after the claim, and keeps the fate of a killed run. */
int run_state_take_over(const struct run_state *state, bool for_errand);
int run_state_listen(const struct run_state *state);
int run_state_connect(const struct run_state *state);

/* For init. This needs the host's /proc. */
int run_state_sign(const struct run_state *state);
/* The pid that was signed. */
int run_state_signer(const struct run_state *state);
/* Notes whether a command runs and, unless `status` is negative, how one has ended. */
int run_state_record(const struct run_state *state, int status, bool running);
/* Gets that note onto the disk. */
int run_state_sync(const struct run_state *state);
/* Says that nothing in the box runs any more. */
void run_state_release(const struct run_state *state);
/* After a start that failed. With `maybe_in_use`, the next start too is told that old mounts may be left. */
void run_state_abandon(const struct run_state *state, bool maybe_in_use);
