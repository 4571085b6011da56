/* Keeps git in a box from taking a tracked file that is hidden for one that has been deleted. */
#pragma once

#include "box/launch.h"

/* Does nothing to a live box. Git's view is all that depends on it, so it cannot fail. */
void launch_mark_hidden(const struct box *box, const struct sandbox_trees *trees);
