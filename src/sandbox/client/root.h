/* The host's part in a --root box. */
#pragma once

#include "founder.h"

/* With the run state claimed, for any box: finds the ids and the skeleton, if it is to have root. */
int root_prepare(const struct sandbox_spec *spec, const struct run_state *state, struct founder *founder,
		 struct error *err);
/* Whether a live box was started with root, whatever its options say by now. */
bool root_is_in(const char *run_dir);
