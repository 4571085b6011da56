/* Tells the user of the limits that a box hits and, once each, of the ports that it listens on unpublished.
 */
#pragma once

#include "../limits/usage.h"
#include "box/ports.h"
#include "box/sandbox_io.h"

struct lookout {
	const char *box, *run_dir; /* with no `box` it looks for no ports */
	struct tidings tidings;
	int64_t due;
	struct lookout_ports *ports; /* made at the first look, which a short command never comes to */
};

/* Looks if it is time to. Returns for how many milliseconds there is nothing to do, or -1. */
int lookout_serve(struct lookout *lookout, const struct sandbox_terminal *terminal);
/* Looks now, as the user has left the command and has the terminal back. */
void lookout_conclude(struct lookout *lookout);
void lookout_free(struct lookout *lookout);
