/* Copies of plain files and directories, out of a box and into it. */
#pragma once

#include "box/store.h"

struct copy_request {
	const char *inside; /* absolute, below "~", or relative to the project */
	const char *outside;
	bool inward, overwrite;
};

/* The box must be locked exclusively. `left_out` gets a line for each thing that is not copied. */
int copy_run(struct store *store, const struct box *box, const struct copy_request *request,
	     struct strv *left_out, struct error *err);
