/* Puts a box, its agent and its network together, and runs a command there. */
#pragma once

#include "box/sandbox.h"
#include "box/store.h"

struct launch {
	struct strv argv; /* empty: the agent, or a shell */
	const char *agent; /* named on this command line: `argv` is then its arguments */
	struct strv env; /* --env for this run only */
	unsigned timeout;
	bool detach;
};

/* Releases box->lock once the box is live. Returns the command's status, or -1 if it did not run. */
int launch_run(struct store *store, struct box *box, const struct launch *launch, struct error *err);
/* Checks that a box with these options could start: its agent is known, its shared paths exist. */
int launch_check(const struct options *options, struct error *err);

/* Where a command runs: a box, or a sandbox that lasts for one command. */
struct launch_site {
	struct sandbox_spec spec; /* but for the network, and what agents add */
	const char *project; /* whose history the agent gets; NULL for none */
	const char *dir;
	const char *box; /* NULL if it is no box */
	int *lock;
};

int launch_at(const struct launch_site *site, const struct launch *launch, struct error *err);
/* A command as it may be logged: without the values of secret variables, or passwords. */
void launch_redact(const struct strv *argv, const struct strv *secrets, struct strv *redacted);
