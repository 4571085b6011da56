/*
 * What a command in a box is connected to. The sandbox moves bytes and messages, and never touches the
 * caller's standard streams, terminal or signals by itself: a front end that has a terminal passes it down as
 * callbacks.
 */
#pragma once

#include <poll.h>
#include <signal.h>
#include <sys/ioctl.h>
#include <termios.h>

#include "box/notice.h"

/* How the command's own terminal, in the box, is to start. */
struct sandbox_look {
	bool wanted; /* the user has a terminal, so the command gets one too */
	bool foreground; /* it has the keys from the start, rather than once it asks for them */
	bool has_modes;
	struct termios modes;
	struct winsize size;
};

/* A running command. The descriptors are the sandbox's, which closes them. */
struct sandbox_link {
	int init; /* readable when there is news of the command, which only the sandbox may read */
	int master, output; /* the command's terminal, and where its output is read; or -1 */
	bool held; /* the box holds that terminal, so the command runs on when we leave it */
	bool interface; /* it is an agent's own */
	bool attached; /* we have come back to such a command */
	struct buf history; /* then: its output so far, which `output` continues */
	bool history_is_cut; /* the start of that is gone, but for the modes that it set */
};

/* The end of the history, for a reader that has no screen to draw. */
const char *sandbox_recent_output(const struct sandbox_link *link, size_t *length);

/* Sends a signal to the command's process group. */
void sandbox_signal(const struct sandbox_link *link, int number);

#define SANDBOX_TERMINAL_POLLS 3

/* The user's side of a run, in the order of the calls. None of the functions may be NULL. */
struct sandbox_terminal {
	/* Changes what it knows of `look`, which starts as it is with no terminal. */
	void (*describe)(void *context, bool detach, struct sandbox_look *look);
	/* Comes before the command can start. `usual` gets the mask under which a slow start is awaited. */
	int (*hold_signals)(void *context, sigset_t *usual, struct error *err);
	/* `link` is good until `leave`. */
	void (*join)(void *context, struct sandbox_link *link);
	/* Fills in what to wait for, and returns for how many milliseconds at most, or -1. */
	int (*watch)(void *context, struct pollfd polls[SANDBOX_TERMINAL_POLLS]);
	/* Deals with what that wait has found. Returns true if the user detaches. */
	bool (*serve)(void *context, const struct pollfd polls[SANDBOX_TERMINAL_POLLS]);
	/* The command has turned to its terminal for the first time. */
	void (*on_wants_input)(void *context);
	/* The command has stopped, and stays so until it is sent SIGCONT. */
	void (*on_stopped)(void *context);
	/* Whether a line of ours would now be drawn over nothing of the command's; and shows one. */
	bool (*may_interject)(void *context);
	void (*interject)(void *context, const struct notice *notice);
	void (*leave)(void *context, bool detached);
	void (*release_signals)(void *context);
	void *context;
};

/* Where a function takes a pointer to this, NULL stands for three times /dev/null and no terminal. */
struct sandbox_io {
	/* Input, output and errors, or -1 for /dev/null. One that is a terminal needs `terminal`. */
	int streams[3];
	const struct sandbox_terminal *terminal; /* or NULL */
};
