/* The paths that the hook names to git. */
#pragma once

#include "dircache.h"

struct changes {
	const struct dircache *index;
	struct buf paths; /* each with a NUL */
	size_t dirs; /* how many directories git will read again */
	bool has_rules; /* a file of ignore rules is among them */
};

void changes_free(struct changes *changes);
/* All that the index knows at or below `path`. */
void changes_add_all(struct changes *changes, const char *path);
/* What may differ from the index, if that was right at the time `since`, in milliseconds. */
void changes_add_written(struct changes *changes, int upper, int64_t since);
/* Some trusted files: git writes its index once it has found one of them unchanged. */
void changes_add_any(struct changes *changes);
