/* Puts a box, its agent and its network together, and runs a command there. */
#pragma once

#include "box/sandbox.h"
#include "box/store.h"

/* A command of box's own that serves the user, such as sshd. Its status is not the box's. */
struct launch_service {
	struct sandbox_file *files; /* that it needs */
	size_t file_count;
};

#define LAUNCH_TURN_SOCKET SANDBOX_TURN_DIR "/socket"

struct agent_turn;

struct launch {
	struct strv argv; /* empty: the agent, or a shell */
	const char *agent; /* named on this command line: `argv` is then its arguments */
	struct strv env; /* --env for this run only */
	const struct sandbox_io *io; /* or NULL */
	unsigned timeout;
	bool detach;
	bool shell; /* an empty `argv` is a shell, even if the box has an agent */
	struct sandbox_outcome *outcome; /* or NULL */
	/* For a run of the agent that has a watcher: */
	const struct agent_turn *turn;
	const char *dir; /* where it starts, in place of launch_start_dir */
	int witness;
	const struct launch_service *service; /* or NULL */
};

/* Releases box->lock once the box is live. Returns the command's status, or -1 if it did not run. */
int launch_run(struct store *store, struct box *box, const struct launch *launch, struct error *err);
/* The current directory if the box has it, or else the project. The caller frees it. */
char *launch_start_dir(const struct box *box);
/* The host's directory that the box sees as SANDBOX_TURN_DIR. The caller frees it. */
char *launch_turn_dir(const struct box *box);
/* Checks that a box with these options could start: its agent is known, its shared paths exist. */
int launch_check(const struct options *options, struct error *err);
/* The variables of this process that such a box does not get, not even through its agent or the broker. */
void launch_hidden_variables(const struct options *options, struct strv *names);

/* Where a command runs: a box, or a sandbox that lasts for one command. */
struct launch_site {
	struct sandbox_spec spec; /* but for the network, and what agents add */
	const char *project; /* whose history the agent gets; NULL for none */
	const char *dir;
	const char *box; /* NULL if it is no box */
	void (*on_wait)(void *context); /* these two as in a sandbox's command */
	void (*on_live)(void *context);
	void *context;
	bool silent; /* about the connections that were refused */
};

int launch_at(const struct launch_site *site, const struct launch *launch, struct error *err);

/* The directories of a sandbox that lasts for one command, under $BOX_HOME/tmp. Starts as { 0 }. */
struct scratch {
	const char *box_home;
	struct tempdir temp;
	char *run_dir, *log_dir, *home_dir;
};
#define cleanup_scratch CLEANUP(scratch_close)

int scratch_open(struct store *store, struct scratch *scratch, struct error *err);
/* A site with no trees, which borrows from the arguments. */
struct launch_site scratch_site(const struct scratch *scratch, const char *name,
				const struct options *options);
/* Ends what still runs there, and removes it all. */
void scratch_close(struct scratch *scratch);
/* For a scratch that its maker has left, too. The caller frees these. */
char *scratch_home_dir(const struct tempdir *temp);
char *scratch_run_dir(const struct tempdir *temp);

/* Runs the agent's own login in a sandbox, and keeps the result for all boxes. */
int launch_login(struct store *store, const char *agent, const struct sandbox_io *io, struct error *err);
/* As launch_run, with `dir` (in `project`) live and writable, but for what the host would run later. It opens
 * `scratch`, which outlasts it so that the caller can look at the home. */
int launch_jail(struct store *store, const char *project, const char *dir, const struct options *options,
		const struct launch *launch, struct scratch *scratch, struct error *err);

/*
 * What a sandbox's spec needs to give the box root: *dir becomes its `system_dir`, for the caller to free,
 * and stays NULL if the box is without --root.
 */
int launch_system_dir(const struct box *box, const struct state *state, char **dir, struct error *err);
