/* Where the git that runs the hook is, and what it is doing. */
#pragma once

#include "box/text.h"

struct caller {
	int upper; /* of its work tree; -1 if that is no root of the box, or if anything is unknown */
	unsigned long long snapshot, state; /* see MONITOR_UPPERS */
	unsigned long long leniency; /* a hash of the settings that make it overlook a file's mode or kind */
	struct strv mounts; /* the paths in the work tree where it sees something else */
	bool lists_untracked; /* it is a `git status` that brings the untracked cache up to date */
	bool must_look; /* it goes wrong if it trusts any file */
	char *index;
};
#define cleanup_caller CLEANUP(caller_free)

void monitor_find_caller(struct caller *caller);
void caller_free(struct caller *caller);
