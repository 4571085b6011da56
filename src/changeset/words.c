/* What a word diff can hide: changes of white space, and of all else that diff.wordRegex does not match. */
#include <ctype.h>
#include <string.h>

#include "box/change_set.h"
#include "box/diff_style.h"

struct text {
	const char *at, *end;
};

/* Less its newline. */
static struct text take_line(struct text *text)
{
	const char *start = text->at, *stop = memchr(start, '\n', (size_t)(text->end - start));

	text->at = stop ? stop + 1 : text->end;
	return (struct text){ start, stop ? stop : text->end };
}

/* Returns whether anything else is left. */
static bool skip_space(struct text *text)
{
	while (text->at < text->end && isspace((unsigned char)*text->at))
		text->at++;
	return text->at < text->end;
}

static struct text text_of(const struct hunks *words, const struct hunk_line *run)
{
	const char *start = words->text.data + run->at;

	return (struct text){ start, start + run->length - 1 };
}

static bool has_old_text(const struct hunks *words, const struct hunk *hunk, struct text old)
{
	array_each (run, hunk->lines, hunk->count) {
		if (run->origin != ' ' && run->origin != '-')
			continue;
		for (struct text shown = text_of(words, run); skip_space(&shown);)
			if (!skip_space(&old) || *old.at++ != *shown.at++)
				return false;
	}
	return !skip_space(&old);
}

/* Goes on to just after it. */
static bool find_line(struct text *old, const struct buf *line)
{
	while (old->at < old->end) {
		const struct text next = take_line(old);

		if ((size_t)(next.end - next.at) == line->length &&
		    !memcmp(next.at, line->data, line->length))
			return true;
	}
	return false;
}

static bool marks_new_lines(const struct hunks *words, const struct hunk *hunk, struct text old)
{
	cleanup_buf struct buf line = { 0 };
	bool marked = false, blank = true;

	array_each (run, hunk->lines, hunk->count) {
		struct text shown = text_of(words, run);

		marked |= run->origin == '+' || run->origin == '-';
		if (run->origin == ' ') {
			buf_add(&line, shown.at, (size_t)(shown.end - shown.at));
			blank &= !skip_space(&shown);
		} else if (run->origin == '~') {
			if (!marked && !blank && !find_line(&old, &line))
				return false;
			buf_clear(&line);
			marked = false;
			blank = true;
		}
	}
	return true;
}

bool words_are_whole(const struct hunks *words, const struct buf *before)
{
	struct text rest = { buf_text(before), buf_text(before) + before->length };
	int number = 1;

	array_each (hunk, words->items, words->count) {
		for (; number < hunk->old_start; number++)
			take_line(&rest);
		struct text old = { rest.at, rest.at };

		for (; number < hunk->old_start + hunk->old_lines; number++)
			take_line(&rest);
		old.end = rest.at;
		if (!has_old_text(words, hunk, old) || !marks_new_lines(words, hunk, old))
			return false;
	}
	return true;
}
