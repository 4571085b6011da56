/* The last words of a command that has had the user's terminal joined to a box. */
#include "launching.h"

void say_farewell(const char *box, const struct sandbox_outcome *outcome)
{
	if (outcome->detached)
		notice_info("Detached. To come back: box attach %s", box);
}
