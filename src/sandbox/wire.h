/* What a client, the box's init and a starting command say to each other, over sequenced sockets. */
#pragma once

#include <sys/ioctl.h>
#include <sys/types.h>
#include <termios.h>

#include "box/sandbox.h"

/* Raised when the two sides would misread each other: a box may outlive an upgrade. */
#define WIRE_VERSION 2
#define WIRE_MOST_FDS 5

/* These numbers, and those of the streams, are part of the protocol. */
enum message_kind {
	/* To init. All but ASK_SIGNAL open a connection, with WIRE_VERSION. */
	ASK_STOP = 0,
	ASK_RUN = 1, /* with the request as a file, then the streams that are passed, then any witness */
	ASK_ATTACH = 2,
	ASK_SIGNAL = 3,
	ASK_LIMITS = 30, /* to take up those that are in the run directory */
	/* From init, or through it. */
	/*
	 * With the terminal's master side, if any; its output, if init holds it; and after ASK_ATTACH its
	 * history as a file, with the flags below.
	 */
	SAY_ACCEPTED = 4,
	SAY_NESTED = 5, /* to init, with the user namespace */
	SAY_STARTED = 6, /* to init: with the pid, and the filter's listener */
	SAY_FAILED = 7,
	SAY_WANTS_INPUT = 8,
	SAY_STOPPED = 9,
	SAY_EXITED = 10,
	SAY_DISPLACED = 11, /* another client has attached */
	SAY_REFUSED = 30, /* to init, with the pid and the program: a rule forbids the command itself */
	/* A pause, in this order. ASK_PAUSE opens a connection. */
	ASK_PAUSE = 20,
	SAY_PAUSED = 21,
	ASK_RESUME = 22,
	SAY_RESUMED = 23, /* and nothing has run meanwhile */
};

enum {
	ATTACHED_TO_INTERFACE = 1,
	ATTACHED_HISTORY_IS_CUT = 2,
};

/* Added to the status that a witness is told: the command was stopped, timed out or was hung up on. */
#define EXITED_BY_FORCE 256

struct message {
	enum message_kind kind;
	int value;
	struct error error; /* SAY_FAILED only */
	int fds[WIRE_MOST_FDS];
	size_t fd_count;
};
#define cleanup_message CLEANUP(message_close)

int wire_send(int socket, enum message_kind kind, int value, const int *fds, size_t fd_count);
int wire_say(int socket, enum message_kind kind, int value);
int wire_fail(int socket, const struct error *err);
/* False if the other side has gone. */
bool wire_receive(int socket, struct message *message);
/* Fails with the other side's error if it sends one, or if it goes before it could do `what`. */
int wire_expect(int socket, struct message *message, const char *what, struct error *err);
int wire_pair(int *ours, int *theirs, struct error *err);
void message_close(struct message *message);

enum stream_kind {
	STREAM_NULL = 0,
	STREAM_PASSED = 1,
	STREAM_TERMINAL = 2,
};

/* A command, with all that init needs to start it. */
struct request {
	struct request_settings {
		enum stream_kind streams[3];
		unsigned timeout, traps;
		mode_t umask;
		bool detach, unrecorded;
		bool terminal; /* it gets one, of this size, and with these modes if they are known */
		bool foreground; /* from the start, rather than once it asks for input */
		bool has_modes;
		bool interface; /* an init that does not know this sees padding here */
		struct winsize size;
		struct termios modes;
	} settings;
	struct strv argv, env;
	struct strv secrets; /* values to keep out of the audit log */
	const struct program_rules *programs; /* init's own; it is not sent */
	struct buf dir, filter;
	struct sandbox_file *files;
	size_t file_count;
};
#define cleanup_request CLEANUP(request_free)

/* Fills in all but the streams and the terminal. */
int request_make(const struct sandbox_spec *spec, const struct sandbox_command *command,
		 struct request *request, struct error *err);
void request_add_file(struct request *request, const char *path, const void *data, size_t length,
		      bool only_if_absent);
/* Makes it run the user's shell, with `name` in its prompt. */
void request_shell(struct request *request, const char *name);
/* As a file in memory, and back. These set errno. */
int request_pack(const struct request *request);
int request_unpack(int file, struct request *request);
void request_free(struct request *request);
