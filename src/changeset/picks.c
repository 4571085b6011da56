/* From a choice of hunks to a version of the file. */
#include "box/picks.h"

#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

struct pick *picks_add(struct picks *picks, const struct change_set *set, const struct change *change)
{
	const struct file_diff diff = change_diff(change);
	struct pick *pick = array_push(picks->items, picks->count);

	*pick = (struct pick){ .root = xstrdup(set->project),
			       .path = xstrdup(change->path),
			       .old_path = change->pair ? xstrdup(diff.old_path) : NULL,
			       .before = diff.before,
			       .after = diff.after };
	return pick;
}

void picks_free(struct picks *picks)
{
	array_each (pick, picks->items, picks->count) {
		array_each (hunk, pick->hunks, pick->hunk_count)
			buf_free(&hunk->text);
		free(pick->hunks);
		free(pick->root);
		free(pick->path);
		free(pick->old_path);
	}
	free(picks->items);
	*picks = (struct picks){ 0 };
}

/* Goes through a text once, as the ranges come in their order. */
struct reader {
	const struct buf *text;
	size_t line, at;
};

/* Moves on by some lines, and adds them to `out` unless that is NULL. False if the text has fewer. */
static bool read_lines(struct reader *reader, size_t count, struct buf *out)
{
	const char *text = buf_text(reader->text);
	size_t start = reader->at, length = reader->text->length;

	for (; count && reader->at < length; count--, reader->line++) {
		const char *end = memchr(text + reader->at, '\n', length - reader->at);

		reader->at = end ? (size_t)(end - text) + 1 : length;
	}
	if (out)
		buf_add(out, text + start, reader->at - start);
	return !count;
}

/* `passed` gets the lines up to the range, and `inside` those in it. */
static bool read_range(struct reader *reader, struct line_range range, struct buf *passed, struct buf *inside)
{
	return range.start >= reader->line && read_lines(reader, range.start - reader->line, passed) &&
	       read_lines(reader, range.count, inside);
}

/* False if it would run on from a line that has no end. */
static bool append(struct buf *text, const struct buf *more)
{
	if (more->length && text->length && text->data[text->length - 1] != '\n')
		return false;
	buf_add(text, buf_text(more), more->length);
	return true;
}

int pick_text(const struct pick *pick, enum pick_way way, const struct buf *before, const struct buf *after,
	      struct buf *text, struct error *err)
{
	bool forward = way == PICK_FORWARD, joins = true;
	struct reader from = { .text = forward ? before : after }, to = { .text = forward ? after : before };
	cleanup_buf struct buf rest = { 0 };

	array_each (hunk, pick->hunks, pick->hunk_count) {
		cleanup_buf struct buf kept = { 0 }, taken = { 0 };

		if (!read_range(&from, forward ? hunk->before : hunk->after, &kept, NULL) ||
		    (!hunk->edited && !read_range(&to, forward ? hunk->after : hunk->before, NULL, &taken)))
			return error_set(err, "the hunks of %s overlap, or reach past its end", pick->path);
		joins &= append(text, &kept) && append(text, hunk->edited ? &hunk->text : &taken);
	}
	read_lines(&from, SIZE_MAX, &rest);
	if (!joins || !append(text, &rest))
		return error_set(err, "a line of %s that is not the last would have no newline", pick->path);
	return 0;
}

int pick_version(struct objects *objects, const struct pick *pick, enum pick_way way, struct version *version,
		 struct error *err)
{
	const struct version *from = way == PICK_FORWARD ? &pick->before : &pick->after;
	const struct version *to = way == PICK_FORWARD ? &pick->after : &pick->before;
	cleanup_buf struct buf before = { 0 }, after = { 0 }, text = { 0 };

	*version = pick->whole ? *to : *from;
	if (pick->whole)
		return 0;
	if (!S_ISREG(pick->after.mode) || (pick->before.mode && !S_ISREG(pick->before.mode)))
		return error_set(err, "the change of %s has no parts, and can only be taken whole",
				 pick->path);
	if (pick->mode && from->mode && to->mode)
		version->mode = to->mode;
	if (!pick->hunk_count)
		return 0;
	if (!version->mode)
		version->mode = to->mode;
	if (version_read(objects, &pick->before, &before, err) < 0 ||
	    version_read(objects, &pick->after, &after, err) < 0 ||
	    pick_text(pick, way, &before, &after, &text, err) < 0)
		return -1;
	return objects_put(objects, GIT_OBJECT_BLOB, buf_text(&text), text.length, &version->id, err);
}

const char *pick_target(const struct pick *pick, enum pick_way way)
{
	bool moves = pick->whole || pick->name;

	return pick->old_path && moves == (way == PICK_BACK) ? pick->old_path : pick->path;
}
