/*
 * A screen. libvterm works out what each control does; the cells are kept here and not in its screen layer,
 * where every new line moves all of them.
 */
#pragma once

#include <vterm.h>

#include "box/sequence.h"

/* Starts as { 0 }, which is plain. */
struct pen {
	struct ink {
		uint8_t kind, values[3]; /* as in SGR 38: 5 with an index, 2 with red, green and blue; or 0 */
	} foreground, background;
	uint16_t styles; /* a bit for each of SGR 1 to 9 */
};

struct cell {
	char text[17]; /* empty where nothing was written */
	bool covered; /* by the wide character before it */
	struct pen pen;
};

struct row {
	struct cell *cells;
	int used; /* the cells from here on are blank, whatever they hold */
	bool wraps; /* its line goes on in the next row */
	struct row_notes { /* the transcript's */
		uint64_t printed, seen;
		int age;
		bool waited;
	} notes;
};

enum grid_change {
	GRID_CLEARS,
	GRID_SWITCHES, /* to the other screen */
};

/* Either function may be NULL. Both are called before the change. */
struct grid_watcher {
	void (*on_row_leaves)(void *context, struct row *row); /* at the top */
	void (*on_change)(void *context, enum grid_change change);
	void *context;
};

struct grid {
	int height, width;
	struct row *rows, *other_rows; /* of the screen that is shown, and of the other */
	struct row *spare; /* room to scroll in */
	bool alternate;
	struct pen pen;
	struct grid_watcher watcher;
	bool at_edge; /* the last character ended at the right edge, and the cursor has not been moved since
		       */
	bool overloaded; /* it has more marks than a cell holds */
};

/* A grid lasts as long as the process, and has all its memory from the start. */
void grid_init(struct grid *grid, int height, int width, struct grid_watcher watcher);
void grid_switch(struct grid *grid, bool alternate);
void grid_announce(const struct grid *grid, enum grid_change change);
/* How many rows there are, down to the last with anything on it. */
int grid_used_rows(const struct grid *grid);
/* With the grid as their context. */
extern const VTermStateCallbacks grid_callbacks;

struct emulator {
	struct grid grid;
	VTerm *vterm;
	struct sequence sequence;
	bool with_pens;
	struct buf text; /* not yet given to the library; between calls, at most an unfinished character */
	char last[5]; /* character */
};

void emulator_init(struct emulator *emulator, int height, int width, bool with_pens,
		   struct grid_watcher watcher);
void emulator_write(struct emulator *emulator, const char *output, size_t length);
VTermPos emulator_cursor(const struct emulator *emulator);
