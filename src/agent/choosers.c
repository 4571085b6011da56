/* The agents whose own settings box can read. */
#include "choice.h"

const struct chooser *chooser_find(const char *name)
{
	static const struct chooser *const choosers[] = { &claude_chooser, &codex_chooser,
							  &gemini_chooser, &opencode_chooser,
							  &kilo_chooser,   &pi_chooser,
							  &qwen_chooser,   NULL };

	for (const struct chooser *const *chooser = choosers; *chooser; chooser++)
		if (str_equal((*chooser)->name, name))
			return *chooser;
	return NULL;
}
