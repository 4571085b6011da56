/* A hunk on its way through the user's editor. */
#include <stdlib.h>
#include <string.h>

#include "box/offer.h"

#define BYTE_ORDER_MARK "\xef\xbb\xbf"

/* The sign of the lines that the hunk brings. All others have to be in the file as they are. */
static char sign_that_comes(const struct offer *offer)
{
	return offer->way == PICK_FORWARD ? '+' : '-';
}

static bool has_end(const struct piece_line *line)
{
	return line->length && line->text[line->length - 1] == '\n';
}

/* Less the LF or CRLF. */
static size_t bare_length(const struct piece_line *line)
{
	size_t length = line->length - has_end(line);

	return length - (length && line->text[length - 1] == '\r');
}

void offer_draft(const struct offer *offer, size_t index, struct buf *text)
{
	const struct piece *piece = &offer->pieces[index];
	cleanup_free char *header = piece_header(piece);
	char comes = sign_that_comes(offer);

	buf_printf(text, "# Edit this hunk. There is a guide at the end.\n%s", header);
	array_each (line, piece->lines, piece->count) {
		buf_add(text, &line->origin, 1);
		buf_add(text, line->text, line->length);
		buf_puts(text, has_end(line) ? "" : "\n\\ No newline at end of file\n");
	}
	buf_printf(text,
		   "# ---\n"
		   "# To leave a '%c' line as it is, put a space in place of its sign.\n"
		   "# To do without a '%c' line, delete it. You can also change such lines, or add some.\n"
		   "# %s\n"
		   "# Lines that start with # are ignored. To give up the edit, delete all others.\n",
		   comes == '+' ? '-' : '+', comes,
		   comes == '+' ? "What is left lands. The box keeps its own version."
				: "What is left is taken back: '+' lines go, and '-' lines return.");
}

static void piece_free(struct piece *piece)
{
	free(piece->lines);
}

/* Each line of `text` has an end. Those of `piece` point into it. */
static int parse(const char *text, struct piece *piece, struct error *err)
{
	for (size_t number = 1; *text; number++, text = strchr(text, '\n') + 1) {
		struct piece_line line = { ' ', text, strcspn(text, "\n") + 1 };

		if (*text == '#' || (str_starts(text, "@@") && !piece->count))
			continue;
		if (*text == '\\' && piece->count) {
			piece->lines[piece->count - 1].length -= has_end(&piece->lines[piece->count - 1]);
			continue;
		}
		/* Editors take the space off an empty line that is unchanged. */
		if (bare_length(&line) && !strchr(" +-", *text))
			return error_set(err, "line %zu starts with none of ' ', '+', '-' and '#'", number);
		if (bare_length(&line))
			line = (struct piece_line){ *text, text + 1, line.length - 1 };
		*array_push(piece->lines, piece->count) = line;
	}
	return 0;
}

static void list_existing(const struct piece *piece, char comes, struct piece *existing)
{
	array_each (line, piece->lines, piece->count)
		if (line->origin != comes)
			*array_push(existing->lines, existing->count) = *line;
}

static bool fits_at(const struct piece *file, size_t at, const struct piece *wanted)
{
	array_each (line, wanted->lines, wanted->count) {
		const struct piece_line *own = &file->lines[at++];

		if (bare_length(own) != bare_length(line) ||
		    memcmp(own->text, line->text, bare_length(line)) != 0)
			return false;
	}
	return true;
}

/* Finds the edited hunk's place, as lines at its ends may be gone, and gives it the file's own lines. */
static int place(const struct piece *old, char comes, struct piece *edited, struct error *err)
{
	CLEANUP(piece_free) struct piece file = { 0 }, wanted = { 0 };
	size_t fits = 0, offset = 0;

	list_existing(old, comes, &file);
	list_existing(edited, comes, &wanted);
	/* An empty line after the hunk is the editor's, or a slip. */
	while (wanted.count > file.count && edited->lines[edited->count - 1].origin == ' ' &&
	       !bare_length(&edited->lines[edited->count - 1]))
		wanted.count--, edited->count--;
	for (size_t at = 0; at + wanted.count <= file.count && fits < 2; at++)
		if (fits_at(&file, at, &wanted))
			fits++, offset = at;
	if (fits > 1)
		return error_set(err, "too few unchanged lines are left to tell where it belongs");
	if (!fits)
		return error_set(err, "a ' ' or '%c' line has been changed, added or deleted",
				 comes == '+' ? '-' : '+');
	edited->before = old->before + offset;
	edited->after = old->after + offset;
	array_each (line, edited->lines, edited->count)
		if (line->origin != comes) {
			line->text = file.lines[offset].text;
			line->length = file.lines[offset++].length;
		}
	return 0;
}

/* An editor may change all the line ends, or give new lines its own. Where the hunk had one kind, it stays.
 */
static void restore_ends(struct offer *offer, const struct piece *old, struct piece *edited)
{
	size_t ends[3] = { 0 };

	array_each (line, old->lines, old->count)
		ends[line->length - bare_length(line)] += has_end(line);
	array_each (line, edited->lines, ends[1] && ends[2] ? 0 : edited->count) {
		if (line->origin != sign_that_comes(offer))
			continue;
		char *text = xformat("%.*s%s", (int)bare_length(line), line->text,
				     !has_end(line) ? ""
				     : ends[2]	    ? "\r\n"
						    : "\n");

		strv_add_owned(&offer->edits, text);
		*line = (struct piece_line){ line->origin, text, strlen(text) };
	}
}

/* Whether it goes together with the hunks that have been edited before, with which it may share lines. */
static int try_out(const struct offer *offer, size_t index, const struct piece *edited, struct error *err)
{
	cleanup_free struct piece *pieces = xcalloc(offer->count, sizeof(*pieces));
	cleanup_picks struct picks picks = { 0 };
	cleanup_buf struct buf text = { 0 };
	struct offer trial = *offer;

	for (size_t i = 0; i < offer->count; i++) {
		pieces[i] = i == index ? *edited : offer->pieces[i];
		pieces[i].decision = pieces[i].edited ? TAKEN : LEFT;
	}
	trial.pieces = pieces;
	offer_pick(&trial, &picks);
	return picks.count ? pick_text(picks.items, offer->way, &offer->before, &offer->after, &text, err)
			   : 0;
}

int offer_edit(struct offer *offer, size_t index, const struct buf *text, struct error *err)
{
	struct piece *old = &offer->pieces[index];
	CLEANUP(piece_free) struct piece edited = { PIECE_HUNK, TAKEN, .place = old->place, .edited = true };
	const char *start = buf_text(text);

	if (strlen(start) != text->length)
		return error_set(err,
				 "it has NUL bytes, as text that is saved as UTF-16 does; save it as UTF-8");
	start += str_starts(start, BYTE_ORDER_MARK) ? strlen(BYTE_ORDER_MARK) : 0;
	if (str_is_blank(start))
		return 1;
	char *lines = xformat("%s%s", start, str_ends(start, "\n") ? "" : "\n");

	strv_add_owned(&offer->edits, lines);
	if (parse(lines, &edited, err) < 0)
		return -1;
	if (!edited.count)
		return 1;
	if (place(old, sign_that_comes(offer), &edited, err) < 0)
		return -1;
	restore_ends(offer, old, &edited);
	if (try_out(offer, index, &edited, err) < 0)
		return -1;
	piece_free(old);
	*old = edited;
	edited.lines = NULL;
	return 0;
}
