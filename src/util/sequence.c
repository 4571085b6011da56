/* The syntax of ECMA-48, a byte at a time. */
#include "box/sequence.h"

#include <string.h>

#define ESC 0x1b
#define CANCEL 0x18
#define SUBSTITUTE 0x1a
#define DELETE 0x7f
#define LARGEST_ARG 32767

static enum sequence_token finish(struct sequence *sequence, unsigned char byte, enum sequence_token token)
{
	sequence->state = SEQUENCE_OUTSIDE;
	sequence->final = (char)byte;
	return sequence->malformed ? SEQUENCE_NONE : token;
}

static void step_arguments(struct sequence *sequence, unsigned char byte)
{
	int *last = &sequence->args[sequence->count - 1];

	if (byte >= '<' && sequence->length == 3)
		sequence->leader = (char)byte;
	else if (byte <= '9' && *last * 10 + (byte - '0') <= LARGEST_ARG)
		*last = *last * 10 + (byte - '0');
	else if ((byte == ';' || byte == ':') && sequence->count < SEQUENCE_MOST_ARGS)
		sequence->count++;
	else
		sequence->malformed = true;
}

static enum sequence_token step_inside(struct sequence *sequence, unsigned char byte)
{
	if (sequence->length < sizeof(sequence->bytes))
		sequence->bytes[sequence->length] = (char)byte;
	sequence->malformed |= ++sequence->length > sizeof(sequence->bytes) || byte >= DELETE;
	if (sequence->state == SEQUENCE_IN_STRING)
		return SEQUENCE_NONE;
	if (byte < '0') {
		sequence->malformed |= sequence->intermediate != 0;
		sequence->intermediate = (char)byte;
	} else if (sequence->state == SEQUENCE_IN_CSI) {
		if (byte >= '@')
			return finish(sequence, byte, SEQUENCE_CSI);
		sequence->malformed |= sequence->intermediate != 0;
		step_arguments(sequence, byte);
	} else if (sequence->intermediate || !strchr("[]PX^_", byte)) {
		return finish(sequence, byte, SEQUENCE_ESCAPE);
	} else {
		sequence->state = byte == '[' ? SEQUENCE_IN_CSI : SEQUENCE_IN_STRING;
	}
	return SEQUENCE_NONE;
}

enum sequence_token sequence_step(struct sequence *sequence, unsigned char byte)
{
	if (byte == ESC) {
		*sequence = (struct sequence){
			.state = SEQUENCE_IN_ESCAPE, .bytes = { ESC }, .length = 1, .count = 1
		};
		return SEQUENCE_NONE;
	}
	if (sequence->state == SEQUENCE_OUTSIDE)
		return byte < ' ' ? SEQUENCE_CONTROL : byte == DELETE ? SEQUENCE_NONE : SEQUENCE_TEXT;
	if (byte >= ' ')
		return step_inside(sequence, byte);
	bool in_string = sequence->state == SEQUENCE_IN_STRING;
	bool ends_line = byte == '\n' || (in_string && byte == '\r');

	/* So does the end of a line, or a string that is never ended would hide all that follows. */
	if (byte == CANCEL || byte == SUBSTITUTE || ends_line || (in_string && byte == '\a'))
		sequence->state = SEQUENCE_OUTSIDE;
	return in_string && !ends_line ? SEQUENCE_NONE : SEQUENCE_CONTROL;
}
