/* The user's terminal, while it is joined to that of a command in a box. */
#pragma once

#include "box/sandbox_io.h"
#include "box/sequence.h"

struct joined {
	struct sandbox_link *link;
	int keyboard, screen; /* the user's terminal, or -1; not ours to close */
	bool wants_input, raw;
	struct termios saved;
	struct buf typed; /* on its way to the box */
	struct buf unsifted; /* may be the start of the key that detaches */
	struct modes modes; /* what the command has made of the screen */
	bool in_line; /* its last line is not ended */
	int64_t nudged_until; /* or 0 */
	unsigned short nudged_width;
};

/* Whether we are in the foreground at this terminal, which may be -1. */
bool keyboard_is_ours(int keyboard);
/* Passes every key on, once the command wants them and while we are in the foreground. */
void joined_take(struct joined *joined);
void joined_give_back(struct joined *joined);
void joined_resize(const struct joined *joined);
/* False if there was nothing to show. */
bool joined_show_output(struct joined *joined);
void joined_show_last_output(struct joined *joined);
/* Draws the command's screen or, where we have none, repeats the last that it wrote before we attached. */
void joined_catch_up(struct joined *joined);
/* Makes its terminal narrower for a moment. Many programs draw all again only when the size has changed. */
void joined_nudge(struct joined *joined);
void joined_end_nudge(struct joined *joined);
/* Leaves the terminal as a shell expects it, and frees all. */
void joined_end(struct joined *joined, bool detached);
/* Whether the command only prints lines, and has ended its last. */
bool joined_is_between_lines(const struct joined *joined);
void joined_interject(const struct joined *joined, const struct notice *notice);
struct pollfd joined_watch_keys(const struct joined *joined);
/* True if the user asked to detach. */
bool joined_pass_keys(struct joined *joined);
/* Moves `keys` to `passed`, up to Ctrl-] or what may be the start of it. True if it is there. */
bool detach_key_sift(struct buf *keys, struct buf *passed);

/* How long typed keys are left to others, and how often we look whether `fg` has brought us forward. */
#define JOINED_PATIENCE_MS 200
