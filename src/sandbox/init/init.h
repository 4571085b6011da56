/*
 * The box's first process. It holds the namespaces, starts each command, and ends the box when the last has
 * gone. As pid 1 it takes no signal from the box, so timeouts and logs are its job too.
 */
#pragma once

#include <linux/seccomp.h>
#include <sys/stat.h>

#include "../confine/confine.h"
#include "../mount/plan.h"
#include "../orders.h"
#include "../state.h"
#include "../wire.h"
#include "box/sequence.h"
#include "meter.h"
#include "programs.h"

/* A terminal that init holds: that of a detached command, or of an agent's interface. */
struct console {
	int master;
	int viewer; /* a pipe to the attached client, or -1 */
	struct buf recent; /* the last of the output */
	size_t sent; /* how much of that the viewer has had */
	bool is_cut; /* there was output before that, */
	struct modes earlier; /* which set these */
};

/* A connection, and the command that it started. */
struct job {
	int client; /* -1 once it has gone, or while the command is detached */
	int witness; /* is told of the start and the end; or -1 */
	int channel; /* from the processes that start and watch the command */
	int listener; /* the seccomp filter's: open while any process that the command started lives */
	pid_t leader; /* our child: the command, or the process that watches it on a terminal; 0 once ended */
	pid_t group; /* the command's */
	int64_t deadline; /* when it is asked to end or, if it has been, killed; or 0 */
	int64_t began_ms; /* as the meter tells the time */
	bool started, ending, timed_out;
	bool wants_pause; /* no command: the client waits for that */
	bool has_execed; /* the exec of the command itself has been logged */
	int status;
	struct request request;
	struct console console;
};

/* A call that waits while a child rebuilds its directory, or claims its file. */
struct held_call {
	pid_t worker;
	int listener;
	uint64_t id;
	ino_t claimed; /* or 0 */
};

struct init {
	struct run_state state;
	struct mounts mounts;
	struct meter meter;
	struct program_rules programs;
	int server, gateway, signals;
	int inner; /* the user namespace that commands run in, once the first has made it */
	bool has_detached; /* a command has been detached since the box started */
	bool detached_failed; /* and one has failed, whose status stands */
	int64_t sync_at; /* when the note that a command runs has to go to the disk, or 0 */
	char *log_dir; /* by descriptor, as the box has no path to it */
	struct job **jobs;
	size_t job_count;
	struct held_call *held;
	size_t held_count;
	pid_t holder; /* the child that keeps the box paused, or 0 */
};

/* Init's life after the set-up. */
__attribute__((noreturn)) void init_serve(struct init *init, int first_client);

/* Instead of that life: confines itself and becomes the orders' program. Returns only if it fails. */
void inspector_run(const struct orders *orders, struct error *err);

struct job *job_new(int client);
void job_free(struct job *job);
/* Takes an ASK_RUN. */
int job_start(struct init *init, struct job *job, const struct message *message, struct error *err);
void job_signal(const struct job *job, int signal);
/* Sends `signal`, and SIGKILL if the command is still there a little later. */
void job_end(struct job *job, int signal);
/* Its client has left or been displaced: from now on it is a detached command. */
void job_detach(struct init *init, struct job *job);
void job_on_deadline(struct job *job);
void job_on_channel(struct init *init, struct job *job);
/* Records how the command ended. */
void job_on_exit(struct init *init, struct job *job, int status);
/* Tells the client. */
void job_report(struct job *job);

/* In a child of init: becomes the command. `terminal` is its slave side, or -1. */
__attribute__((noreturn)) void spawn_command(const struct request *request, int inner, int channel,
					     const int streams[3], int terminal);

/* Returns the reading end of a pipe that gets the output from now on. */
int console_view(struct console *console);
/* Returns a file with the output until now. */
int console_history(const struct console *console);
bool console_is_behind(const struct console *console);
/* False if there was nothing to read. */
bool console_read(struct console *console, const char *log_dir);
void console_feed(struct console *console);
/* Passes on all that the command has written by now. */
void console_drain(struct console *console, const char *log_dir);
/* Does that, and closes the terminal. */
void console_close(struct console *console, const char *log_dir);

/* From when a pause is asked for until it is over. Trapped calls wait, so that no rebuild begins. */
bool pause_is_on(const struct init *init);
void pause_when_due(struct init *init);
/* Returns whether this news of a child belongs to the pause. */
bool pause_on_child(struct init *init, pid_t pid, int status);
/* In a child of init: pauses the box for as long as the client wants. */
__attribute__((noreturn)) void hold_box(int client);

/* Deals with one trapped system call. */
void trap_handle(struct init *init, struct job *job);
/* Lets the call go on that this child was working for, if any. */
void trap_on_exit(struct init *init, pid_t child);
/* Gives the directories that are being rebuilt time to be whole again, before the box ends. */
void trap_finish(const struct init *init);

/* For a box with root, before Landlock: makes the commands' user namespace, and those that sudo enters. */
int ids_set_up(struct init *init, struct error *err);
/* Whether the process runs as the user, and that is not root. */
bool ids_is_user(const struct init *init, pid_t pid);
/* Root has no capability over the user's processes. Sends this kill for it, if it is of one of those. */
bool ids_signal_for_root(const struct init *init, const struct seccomp_notif *call);

/* A file of the host's system that has to become the box's own. Starts as { .dir = -1 }. */
struct claim {
	int dir;
	char *name;
	struct stat st; /* with the owner that it is to have, by the ids of the commands */
	bool only_owner; /* it is the box's already */
};
/* Whether the call needs one. */
bool claim_find(const struct init *init, const struct seccomp_notif *call, enum trapped_call kind,
		struct claim *claim);
/* In a child of init that has joined the commands' namespace. If it fails, so does the call. */
void claim_carry_out(const struct claim *claim);
void claim_free(struct claim *claim);

/* Reads a string from the calling process; false if it cannot, or if it is longer than `limit`. */
bool caller_read_string(const struct seccomp_notif *call, uint64_t address, size_t limit, struct buf *text);
/* Opens a path with O_PATH as the calling process would find it from `dir`. */
int caller_open(const struct seccomp_notif *call, int dir, const char *path, int flags);

/* Whether a rule for programs forbids this exec: the file itself, its interpreter, or what the loader is to
 * run. */
bool refused_exec(const struct program_rules *rules, const struct seccomp_notif *call, int dir,
		  const char *path, const struct strv *argv, struct refusal *refusal);
/* Whether one forbids the file that the caller asks about. */
bool refused_access(const struct program_rules *rules, const struct seccomp_notif *call,
		    enum trapped_call kind);

/* Logs an exec that is audited or refused. Returns 0, or the errno for one that cannot be audited. */
int audit_exec(struct init *init, struct job *job, const struct seccomp_notif *call, enum trapped_call kind);
/* Takes a SAY_REFUSED. */
void audit_refused_command(struct init *init, const struct job *job, const struct message *message);
/* Moves a directory of an overlay into the upper layer, where it can be renamed. */
void rebuild_directory(int parent, const char *name);

/* Whether renaming this file moves a branch, a tag, the stash or HEAD. */
bool commit_is_ref_lock(const char *path);
/* Whether git is about to give this file, a ref, an index or an object, its name. */
bool commit_is_draft(const char *path);
void commit_sync_draft(int dir, const char *name);
/* Waits a moment for that rename of `dir`/`lock`, and gets it onto the disk. */
void commit_sync(int dir, const char *lock);

/* Whether that is a file of the user's which is mounted by itself. */
bool replace_is_needed(int dir, const char *name);
/* Does what a rename onto such a file would, though not at one stroke. */
bool replace_shared(int from_dir, const char *from, int to_dir, const char *to);
