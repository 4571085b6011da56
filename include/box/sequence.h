/* What a program writes to a terminal, cut into text and control sequences; and the modes that those leave
 * on. */
#pragma once

#include "box/text.h"

#define SEQUENCE_MOST_ARGS 16
#define SEQUENCE_MOST_KEY_LEVELS 8

enum sequence_token {
	SEQUENCE_NONE, /* the byte is inside a sequence, or ends a string or one that is too large to be meant
			*/
	SEQUENCE_TEXT,
	SEQUENCE_CONTROL, /* a byte below the space */
	SEQUENCE_ESCAPE, /* it ends ESC, intermediate, final */
	SEQUENCE_CSI, /* it ends ESC [, leader, arguments, intermediate, final */
};

/* Starts as { 0 }, and has the same size whatever it reads. */
struct sequence {
	enum {
		SEQUENCE_OUTSIDE,
		SEQUENCE_IN_ESCAPE,
		SEQUENCE_IN_CSI,
		SEQUENCE_IN_STRING
	} state;
	char bytes[96];
	size_t length; /* from the ESC on; it may be more than `bytes` holds */
	bool malformed;
	char leader, intermediate, final; /* or 0 */
	int args[SEQUENCE_MOST_ARGS]; /* 0 where one is left out */
	size_t count;
};

enum sequence_token sequence_step(struct sequence *sequence, unsigned char byte);

/* Starts as { 0 }, which is a terminal as a shell expects it. */
struct modes {
	struct sequence sequence;
	uint32_t switched; /* a bit for each private mode that is not as it usually is */
	bool alternate, keypad;
	int other_keys, cursor_shape; /* xterm's modifyOtherKeys; DECSCUSR */
	int top, bottom; /* the scrolling region */
	struct key_levels {
		int flags[SEQUENCE_MOST_KEY_LEVELS];
		int depth;
	} keys[2]; /* kitty's keyboard protocol has a stack for each screen */
};

void modes_follow(struct modes *modes, const char *output, size_t length);
/* These append what takes a terminal from its usual modes to these, and back. Neither moves the cursor. */
void modes_enter(const struct modes *modes, struct buf *out);
void modes_leave(const struct modes *modes, struct buf *out);
