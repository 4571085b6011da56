/* Holds all processes of a live box still for a moment, unknown to them and to their parents. */
#pragma once

#include "box/error.h"

/* In seconds. After that the box goes on, and the pause has failed. */
#define SANDBOX_LONGEST_PAUSE 30

/*
 * The pause lasts while *pause is open, which is -1 for an idle box. No directory is half renamed in it. The
 * caller holds the box's lock. Both fail with the code EAGAIN where another try may work.
 */
int sandbox_pause(const char *run_dir, int *pause, struct error *err);
/* Ends it. Only success says that nothing in the box has run meanwhile. */
int sandbox_resume(int *pause, struct error *err);
