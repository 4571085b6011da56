/* Finds Ctrl-] among the keys. */
#include <regex.h>
#include <string.h>

#include "joined.h"

/*
 * The plain byte; xterm's modifyOtherKeys; and kitty's form, in which the key may come with its shifted and
 * its base-layout one, Caps Lock and Num Lock count as modifiers, and a press may be marked as such.
 */
#define DETACH_KEY \
	"\035|\033\\[27;5;93~|\033\\[(93(:[0-9]*)*|[0-9]+:[0-9]*:93);(5|69|133|197)(:[12])?(;[0-9:]*)?u"
/* No key is sent like this, so the rest is on its way. Escape and Alt-[ are not held up. */
#define UNFINISHED_KEY "\033\\[[0-9][0-9:;]{0,30}$"

static size_t find(const char *pattern, const struct buf *keys)
{
	regmatch_t match = { 0, (regoff_t)keys->length };
	regex_t compiled;

	if (regcomp(&compiled, pattern, REG_EXTENDED) != 0)
		return keys->length;
	bool found = regexec(&compiled, buf_text(keys), 1, &match, REG_STARTEND) == 0;

	regfree(&compiled);
	return found ? (size_t)match.rm_so : keys->length;
}

bool detach_key_sift(struct buf *keys, struct buf *passed)
{
	size_t end = find(DETACH_KEY, keys);
	bool found = end < keys->length;

	if (!found)
		end = find(UNFINISHED_KEY, keys);
	buf_add(passed, buf_text(keys), end);
	buf_drop(keys, end);
	return found;
}
