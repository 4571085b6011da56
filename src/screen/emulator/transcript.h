/* The lines that a screen has shown, as plain text. */
#pragma once

#include "grid.h"

struct transcript {
	struct emulator emulator;
	struct buf *out;
	struct buf line;
	struct buf last_frame; /* what the alternate screen had before it was last cleared */
	uint64_t last_cleared; /* the hash of what the main screen had */
};

/* Lines are appended to `out` as they leave the screen. */
void transcript_init(struct transcript *transcript, int height, struct buf *out);
/* Appends those that are still on it, but have not changed since the last call. */
void transcript_tick(struct transcript *transcript);
void transcript_finish(struct transcript *transcript);
