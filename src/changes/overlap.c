/*
 * What two sets of changes to one file have in common. They are compared hunk by hunk and at the same
 * place, as a single line that both have added, such as a closing brace, says nothing.
 */
#include <stdlib.h>
#include <string.h>

#include "landed.h"

/* The lines of a text are at starts[i] to starts[i + 1]. */
struct lines {
	struct buf text;
	size_t *starts, count;
};

/* Lines `from` to `to` of the base give way to lines `first` to `last` of `text`; the ends are left out. */
struct edit {
	size_t from, to, first, last;
	const struct lines *text;
};

struct side {
	struct lines lines;
	struct edit *hunks;
	size_t count;
};

static void side_free(struct side *side)
{
	buf_free(&side->lines.text);
	free(side->lines.starts);
	free(side->hunks);
}

static int add_hunk(const git_diff_delta *delta, const git_diff_hunk *hunk, void *context)
{
	struct side *side = context;
	/* An empty range is given by the line before it. */
	size_t from = (size_t)(hunk->old_start - (hunk->old_lines > 0));
	size_t first = (size_t)(hunk->new_start - (hunk->new_lines > 0));

	(void)delta;
	*array_push(side->hunks, side->count) =
		(struct edit){ from, from + (size_t)hunk->old_lines, first, first + (size_t)hunk->new_lines,
			       &side->lines };
	return 0;
}

/* Returns 1 if it is no text. No file counts as an empty one. `base` is NULL for the base itself. */
static int side_read(struct objects *objects, const struct version *version, const struct side *base,
		     struct side *side, struct error *err)
{
	const git_diff_options options = { .version = GIT_DIFF_OPTIONS_VERSION,
					   .flags = GIT_DIFF_FORCE_TEXT };
	struct lines *lines = &side->lines;
	const struct buf *text = &lines->text;

	if (version->mode && !S_ISREG(version->mode))
		return 1;
	if (version_read(objects, version, &lines->text, err) < 0)
		return -1;
	if (content_is_binary(text))
		return 1;
	for (size_t at = 0; at <= text->length; at++)
		if (at == 0 || at == text->length || text->data[at - 1] == '\n')
			*array_push(lines->starts, lines->count) = at;
	lines->count--;
	if (base && texts_compare(&base->lines.text, text, &options, add_hunk, NULL, side) < 0)
		return error_git(err, "cannot compare two versions");
	return 0;
}

static bool same_line(const struct lines *a, size_t i, const struct lines *b, size_t j)
{
	size_t length = a->starts[i + 1] - a->starts[i];

	return length == b->starts[j + 1] - b->starts[j] &&
	       !memcmp(a->text.data + a->starts[i], b->text.data + b->starts[j], length);
}

/* Whether `whole` removes all that `part` does, and adds its lines in their order. */
static bool includes(const struct edit *whole, const struct edit *part)
{
	size_t wanted = part->first;

	if (whole->from > part->from || whole->to < part->to)
		return false;
	/* To rewrite a line is not to agree that it should go. */
	if (part->first == part->last)
		return whole->first == whole->last;
	for (size_t i = whole->first; i < whole->last && wanted < part->last; i++)
		wanted += same_line(whole->text, i, part->text, wanted);
	return wanted == part->last;
}

/* The parts must come in their order, as *next moves on with them. */
static bool side_includes(const struct side *side, size_t *next, const struct edit *part)
{
	while (*next < side->count && side->hunks[*next].to < part->to)
		++*next;
	return *next < side->count && includes(&side->hunks[*next], part);
}

static void add_lines(struct buf *out, const struct lines *lines, size_t from, size_t to)
{
	if (from < to)
		buf_add(out, lines->text.data + lines->starts[from], lines->starts[to] - lines->starts[from]);
}

/* Returns whether any hunk was taken. */
static bool take_common(const struct side *base, const struct side *one, const struct side *other,
			const struct side *except, struct buf *out)
{
	size_t done = 0, excepted = 0;
	bool any = false;

	for (size_t i = 0, j = 0; i < one->count && j < other->count;) {
		const struct edit *a = &one->hunks[i], *b = &other->hunks[j];
		const struct edit *common = includes(b, a) ? a : includes(a, b) ? b : NULL;

		if (common && common->from >= done && !side_includes(except, &excepted, common)) {
			add_lines(out, &base->lines, done, common->from);
			add_lines(out, common->text, common->first, common->last);
			done = common->to;
			any = true;
		}
		i += a->to <= b->to;
		j += b->to <= a->to;
	}
	add_lines(out, &base->lines, done, base->lines.count);
	return any;
}

int overlap_advance(struct objects *objects, struct version *base, const struct version *one,
		    const struct version *other, const struct version *except, struct error *err)
{
	CLEANUP(side_free) struct side from = { 0 }, a = { 0 }, b = { 0 }, old = { 0 };
	cleanup_buf struct buf text = { 0 };
	int status = 1;

	if (version_equal(base, one) || version_equal(base, other))
		return 0;
	bool equal = version_equal(one, other);

	if (one->mode && other->mode && !(equal && version_equal(base, except)) &&
	    !(status = side_read(objects, base, NULL, &from, err)) &&
	    !(status = side_read(objects, one, &from, &a, err)) &&
	    !(status = side_read(objects, other, &from, &b, err)))
		status = side_read(objects, except, &from, &old, err);
	if (status > 0 && equal && !version_equal(one, except))
		*base = *one;
	if (status != 0)
		return status < 0 ? -1 : 0;
	if (!take_common(&from, &a, &b, &old, &text) && !base->mode)
		return 0;
	if (!base->mode || (one->mode == other->mode && other->mode != except->mode))
		base->mode = other->mode;
	return objects_put(objects, GIT_OBJECT_BLOB, text.data, text.length, &base->id, err);
}

int overlap_meets(struct objects *objects, const struct version *base, const struct version *one,
		  const struct version *other, struct error *err)
{
	CLEANUP(side_free) struct side from = { 0 }, a = { 0 }, b = { 0 };
	int status;

	if (version_equal(base, one) || version_equal(base, other))
		return 0;
	if (version_equal(one, other) || !base->mode || !other->mode ||
	    (one->mode != base->mode && other->mode != base->mode))
		return 1;
	/* A file that one side removes and the other still has, however changed, has not been removed. */
	if (!one->mode)
		return 0;
	if ((status = side_read(objects, base, NULL, &from, err)) ||
	    (status = side_read(objects, one, &from, &a, err)) ||
	    (status = side_read(objects, other, &from, &b, err)))
		return status;
	for (size_t i = 0, j = 0; i < a.count && j < b.count;) {
		if (a.hunks[i].to < b.hunks[j].from)
			i++;
		else if (b.hunks[j].to < a.hunks[i].from)
			j++;
		else
			return 1;
	}
	return 0;
}
