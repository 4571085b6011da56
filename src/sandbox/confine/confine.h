/* Namespaces, capabilities, Landlock and seccomp: all that confines a process besides its mounts. */
#pragma once

#include <sys/types.h>

#include "box/text.h"

/* Forks the first process of new namespaces. An error names the cause and the fix. */
pid_t confine_fork(bool own_network, struct error *err);
/* Adds the fix to an error from making or using a user namespace, if the host's settings show one. */
int confine_explain(struct error *err);
/* Closes every descriptor from 3 up but those listed, which may hold -1. */
int confine_close_others(const int *keep, size_t count);
/* Enters a user namespace. A child of init has a copy of its memory, so it stays undumpable. */
int confine_join(int namespace);
/* Lets the next program that we execute have the capabilities that we have. */
int confine_keep_across_exec(struct error *err);
/* Gives up, for good, all capabilities but `keep` (or -1). */
int confine_drop(int keep, struct error *err);

/*
 * Keeps us and our descendants from signalling other processes or reaching their abstract sockets. Unless
 * `only_sockets` is NULL, of their named sockets only those listed stay in reach; unless `only_programs` is,
 * only what is at or below those paths can be executed. Either also forbids mounting.
 */
int landlock_apply(const struct strv *only_sockets, const struct strv *only_programs, struct error *err);
bool landlock_can_limit_programs(void);

enum filter_traps {
	TRAP_OVERLAY = 1, /* what overlayfs does badly by itself */
	TRAP_EXEC = 2,
	TRAP_PROGRAMS = 4, /* each exec, and each question whether one would work, to report refusals */
	REFUSE_NEW_FILE_SYSTEMS = 8, /* no trap: files in memory, and mounts that are attached nowhere */
	TRAP_SYSTEM = 16, /* what the root of a --root box cannot do by itself */
};

/* The system calls that a filter hands to its listener. */
enum trapped_call {
	CALL_UNKNOWN,
	CALL_RENAME,
	CALL_RENAMEAT,
	CALL_RENAMEAT2,
	CALL_LINK,
	CALL_LINKAT,
	CALL_TOUCH, /* utimensat of a path: to the present time, unless there is a system */
	CALL_EXECVE,
	CALL_EXECVEAT,
	CALL_ACCESS, /* these two, with X_OK alone */
	CALL_ACCESSAT,
	CALL_OPEN, /* these two for writing, of a file that may exist */
	CALL_OPENAT,
	CALL_CHANGE, /* any other that changes the file at its first argument */
	CALL_CHANGE_LINK, /* the same, without following a last link */
	CALL_CHMODAT,
	CALL_CHOWNAT,
	CALL_KILL,
};

/* Compiles the seccomp filter. */
int filter_build(unsigned traps, struct buf *program, struct error *err);
/* Sets *listener, or -1 if there are no traps, or none for the audit and an outer sandbox has the one
 * listener. */
int filter_load(const struct buf *program, unsigned traps, int *listener, struct error *err);
enum trapped_call filter_identify(uint32_t arch, int number);
