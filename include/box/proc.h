/* Subprocesses. */
#pragma once

#include <signal.h>
#include <stdio.h>
#include <sys/types.h>

#include "box/text.h"

/* The second part of a child's input. Both parts are short, and are read line by line. */
struct proc_sequel {
	const char *text;
	/* Called once the child has dealt with the first part. If it says no, the input ends within a line.
	 */
	bool (*may_follow)(void *context);
	void *context;
};

struct proc {
	const char *const *argv; /* the program is looked up in PATH */
	const char *dir; /* NULL: the current one */
	const struct strv *env; /* changes: NAME=VALUE sets, a bare NAME removes */
	const struct buf *input; /* NULL: /dev/null, or ours if `interactive` */
	const struct proc_sequel *sequel; /* or NULL */
	struct buf *output; /* appended to; NULL: our standard error, or output if `interactive` */
	struct buf *errors; /* appended to; NULL: our standard error */
	bool interactive;
	int keep_fd; /* if above 2, stays open in the child: a lock that must last as long as it does */
};

/* Returns the exit status (128 + N for signal N), or -1 if the program could not be started. */
int proc_run(const struct proc *proc, struct error *err);

/* A child that answers questions for as long as it is needed. Starts as { 0 }. */
struct proc_partner {
	pid_t pid;
	FILE *answers;
};
/* Takes the program, directory and environment from `proc`. What it says on standard error is dropped. */
int proc_partner_start(const struct proc *proc, struct proc_partner *partner, struct error *err);
/* Fails, with no signal, if it has gone. */
int proc_partner_tell(const struct proc_partner *partner, const char *text);
/* Ends its input, and waits for it. */
void proc_partner_end(struct proc_partner *partner);

/* Blocks the signals that ask a process to end. `before` is the mask to go back to. */
void proc_defer_interrupts(sigset_t *before);
/* Waits for a child, and returns its status in the same way. */
int proc_wait(pid_t pid);
int proc_exit_status(int wait_status);
/* The last value of `name` in a list of NAME=VALUE, or NULL. */
const char *proc_env_value(const struct strv *env, const char *name);
/* Applies NAME=VALUE or a bare NAME to an environment. */
void proc_env_change(struct strv *env, const char *change);

typedef int proc_function(void *context, struct buf *out, struct error *err);
/*
 * Calls `function` in a child that may read and change the user's own files whatever their modes, those
 * of subordinate ids too if subids_need has been called, and brings back its output (`out` may be NULL) or
 * its error.
 */
int proc_call_as_owner(proc_function *function, void *context, struct buf *out, struct error *err);
/* Calls `function` here, and again in that way if a mode has stopped it. It must be safe to call twice. */
int proc_call_with_access(proc_function *function, void *context, struct buf *out, struct error *err);
/* Calls `function` in a detached, low-priority process that keeps none of our descriptors. */
void proc_background(void (*function)(void *context), void *context);
/* In a new user namespace: maps the ids that the process had before to themselves. */
int proc_map_self(uid_t uid, gid_t gid, struct error *err);

/* The path of one of box's own programs in libexec/box, found from this one's. The caller frees it. */
char *proc_libexec(const char *name, struct error *err);
/* The first executable called `name` in PATH, or NULL. The caller frees it. */
char *proc_which(const char *name);
int64_t proc_now_ms(void);
