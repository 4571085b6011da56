/* Tells the user, once for each, of the ports that a box listens on and does not publish. */
#pragma once

#include "box/ports.h"
#include "box/sandbox_io.h"

struct lookout {
	const char *box, *run_dir; /* with no `box` it does nothing */
	int64_t due;
	struct lookout_ports *ports; /* made at the first look, which a short command never comes to */
};

/* Looks if it is time to. Returns for how many milliseconds there is nothing to do, or -1. */
int lookout_serve(struct lookout *lookout, const struct sandbox_terminal *terminal);
/* Looks now, as the user has left the command and has the terminal back. */
void lookout_conclude(struct lookout *lookout);
void lookout_free(struct lookout *lookout);
