/* Running commands in namespaces. */
#pragma once

#include <limits.h>

#include "box/config.h"
#include "box/sandbox_io.h"
#include "box/secret.h"

/* An overlay that appears at `path`. */
struct sandbox_tree {
	char *path;
	struct strv lowers; /* top first */
	char *upper, *work; /* with no `work` it is always read-only */
	char *git_dir,
		*monitored_at; /* for git's hook: the repository, and where `upper` is shown; or NULL */
};

/* A directory in a tree, as a tree of its own, for the host to read. It is never mounted. */
struct sandbox_part {
	struct sandbox_tree
		tree; /* its `upper` goes through `fd`, so that the box cannot put a link in the way */
	int fd;
	bool covered; /* the box has made it anew, which hides all that the lower layers have in it */
};

struct sandbox_trees {
	struct sandbox_tree *items; /* the project first */
	size_t count;
	struct sandbox_part *parts;
	size_t part_count;
	struct strv readable; /* host paths that git needs, such as alternates: always shown, read-only */
	struct secret_files secrets; /* host files that the project leads to: shown without their secrets */
	char *monitor; /* the program that is git's hook, or NULL */
};
#define cleanup_trees CLEANUP(sandbox_trees_free)
void sandbox_trees_free(struct sandbox_trees *trees);

/* A host file or directory that appears at `target`, even if `source` is in $BOX_HOME. */
struct sandbox_bind {
	char *source, *target;
	bool writable;
};

/* Where a box has the socket by which its agent's turns are reported. --strict leaves it in reach. */
#define SANDBOX_TURN_DIR "/run/box/turn"

struct net_config;

/* How to build a box. A command that joins a live one uses only `name`, `run_dir`, `options` and `net`. */
struct sandbox_spec {
	const char *name;
	bool is_box; /* `box set NAME` changes its options */
	const char *box_home; /* hidden */
	const char *run_dir; /* the sandbox's own: sockets, locks, the last status */
	const char *log_dir;
	const char *home_dir; /* the sandbox's own, made on demand: what the box has written in its home */
	const char *system_dir; /* the same for the system: with it the box has root, and NULL is without */
	const struct options *options;
	const struct sandbox_trees *trees; /* may be empty */
	const struct sandbox_bind *binds; /* mounted over the trees and the home, parents first */
	size_t bind_count;
	struct strv hide; /* besides options->hide and the known secrets; options->show overrides */
	const struct net_config *net;
};

/* Written inside the box, with the box's rights, before the command starts. */
struct sandbox_file {
	char *path;
	struct buf content;
	bool only_if_absent;
};

/* What became of a command, besides its status. Starts as { 0 }. */
struct sandbox_outcome {
	char box[NAME_MAX + 1]; /* where it ran */
	bool interface; /* it is an agent's own interface */
	bool detached; /* the user has left it, and it runs on */
};

struct sandbox_command {
	struct strv argv; /* empty: the user's shell, with the box's name in its prompt */
	const char *dir;
	struct strv env; /* applied after the secrets are gone: NAME=VALUE sets, a bare NAME removes */
	struct sandbox_file *files;
	size_t file_count;
	const struct sandbox_io *io; /* or NULL */
	unsigned timeout; /* seconds, or 0 */
	bool detach;
	/*
	 * An agent's own interface, unless it is in a pipeline or in the background: the box holds its
	 * terminal, so that it can be detached and typed into, and outlives its client.
	 */
	bool interface;
	struct sandbox_outcome *outcome; /* or NULL */
	/*
	 * One end of a pair of sequenced sockets, or 0. Init says SAY_STARTED on it, with the master side of
	 * a terminal that it holds, and SAY_EXITED, whoever is attached by then.
	 */
	int witness;
	const struct sandbox_file *own_files; /* written as `files` are */
	size_t own_file_count;
	bool offers_shell; /* SHELL_VARIABLE says how to start what an empty `argv` would */
	bool unrecorded; /* box's own errand: its end is neither logged nor kept as the last status */
	void (*on_wait)(void *context); /* if not NULL, called while the box is being made ready */
	void (*on_live)(void *context); /* if not NULL, called as soon as the box counts as live */
	void *context;
};

/* Starts or joins the box. Returns the command's status (0 once detached), or -1 if it did not run. */
int sandbox_run(const struct sandbox_spec *spec, const struct sandbox_command *command, struct error *err);

/* What init tells a witness. */
struct sandbox_news {
	enum {
		NEWS_NO_MORE, /* the command never got to init, or init was killed */
		NEWS_STARTED,
		NEWS_EXITED,
	} kind;
	int master; /* once started: of the command's terminal if init holds it, for the caller to close; or
		       -1 */
	int status;
	bool by_force; /* it was stopped, timed out or was hung up on */
};
/* Waits for the next news at the other end of command->witness. */
struct sandbox_news sandbox_hear(int witness);

bool sandbox_is_live(const char *run_dir);
/* Of the last command that ended, or -1. One that ran beside a detached one does not count. */
int sandbox_last_status(const char *run_dir);
/* Ends all that runs in the box, and returns once nothing can write to it. An idle box is no error. */
int sandbox_stop(const char *run_dir, struct error *err);
/* Returns once the box is idle: the status of its last command, or 0 if it has had none. */
int sandbox_wait(const char *run_dir, struct error *err);
/* Joins `io` to the newest interface, or else the newest detached command. Returns its status, or 0 once
 * detached. */
int sandbox_attach(const char *run_dir, const struct sandbox_io *io, struct sandbox_outcome *outcome,
		   struct error *err);
/*
 * The one upper directory of a box's home, in every mode: PATH in it stands for ~/PATH. It is absent until
 * the box has run, and may hold empty directories and files that were only mount points. The caller frees it.
 */
char *sandbox_home_upper(const char *home_dir);
/* Whether the kernel has Landlock's scopes, without which --net host leaves abstract sockets in reach. */
bool sandbox_has_scopes(void);
/* Whether this host can run a box that keeps its upper directories under `dir`; if not, why and the fix. */
int sandbox_probe(const char *dir, struct error *err);
/* Whether this host can give a box --root; if not, why and the fix. */
int sandbox_root_probe(struct error *err);
/* Whether a command would find root in the box: a live one has what it was started with. */
bool sandbox_has_root(const struct sandbox_spec *spec);
/* Refuses now what a start would: a share that reaches box's own state or config. */
int sandbox_check_shares(const struct options *options, const char *box_home, struct error *err);
/* The host's paths that a box would not get to see, and the secrets that --show lets it see. */
int sandbox_hidden_paths(const struct sandbox_spec *spec, struct strv *paths, struct error *err);
/* The names of this process's variables that a box would not get. */
void sandbox_hidden_variables(const struct options *options, struct strv *names);

/* For a log: appends `argv` to `safe`, less any of `values` and whatever else looks like a secret. */
void sandbox_redact(const struct strv *argv, const struct strv *values, struct strv *safe);

struct sandbox_inspection {
	const char *const *argv;
	const struct buf *input; /* or NULL */
	struct strv env; /* all of it, besides PATH and HOME */
	unsigned seconds;
	size_t memory, output_limit;
	bool writable; /* the program may change the trees; the box must be idle */
};

/*
 * Runs a program on a box's files, live or not, in a sandbox of its own: the trees (uppers included)
 * read-only, the system's directories, no home, no network, no terminal. It starts in the first tree.
 * Returns its status, or -1 if it did not run or went past a limit (codes ETIMEDOUT and EFBIG).
 */
int sandbox_inspect(const struct sandbox_trees *trees, const struct sandbox_inspection *inspection,
		    int output_fd, struct error *err);

/* All of box-init. It returns, with the reason, only if box did not start it. */
void sandbox_init_main(struct error *err);
