/* Looking again and again at what no descriptor tells of, less often as time goes by. */
#pragma once

#include "box/mem.h"

struct patience {
	int64_t deadline; /* or 0 */
	unsigned pause_ms;
};

/* 0 seconds is for ever. */
struct patience patience_for(unsigned seconds);
/* Sleeps a little. False, at once, if the time is up. */
bool patience_pause(struct patience *patience);
