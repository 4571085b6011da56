/* A screen, as the output that draws it on another terminal. */
#pragma once

#include "grid.h"

struct painter {
	struct emulator emulator;
	struct modes modes;
	struct buf scrolled; /* the last lines that have left the main screen */
};

void painter_init(struct painter *painter, int height, int width);
void painter_write(struct painter *painter, const char *output, size_t length);
/* For a terminal of this size, which is in its usual modes. The rest of the output can follow at once. */
void painter_finish(struct painter *painter, int height, int width, struct buf *out);
