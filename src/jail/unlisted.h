/* Has git in a jail pass over the files that are hidden there, which it would take for changed or new. */
#pragma once

#include "box/launch.h"

/* What has been done for one repository. */
struct unlisted_tree {
	char *dir, *git_dir;
	int record; /* -1, or the locked list of the tracked files that jails have marked */
};

/* Starts as { 0 }. */
struct unlisted {
	struct unlisted_tree *trees;
	size_t count;
	struct sandbox_bind *binds; /* for the jail to add */
	size_t bind_count;
};

/* For the work tree at `dir` and those of the absolute `hidden` paths that are in it. */
int unlisted_add(struct unlisted *unlisted, const struct scratch *scratch, const char *dir,
		 const struct strv *hidden, struct error *err);
/* Takes the marks back, unless another jail still needs them. */
void unlisted_end(const struct unlisted *unlisted);
void unlisted_free(struct unlisted *unlisted);
