/* One change, cut into the pieces among which a user chooses. A front end asks; this makes a pick of it. */
#pragma once

#include "box/diff_style.h"
#include "box/picks.h"

enum piece_kind {
	PIECE_FILE, /* all of a change that has no parts: a deletion, a link, a binary file */
	PIECE_NAME,
	PIECE_MODE,
	PIECE_HUNK,
};

enum decision {
	UNDECIDED,
	LEFT,
	TAKEN
};

struct piece_line {
	char origin; /* ' ', '-' or '+' */
	const char *text; /* with its newline, if it has one */
	size_t length;
};

struct piece {
	enum piece_kind kind;
	enum decision decision;
	size_t before, after; /* where a hunk starts in each version, from 0 */
	const char *place; /* what follows its numbers, such as a function's name, and a newline */
	struct piece_line *lines;
	size_t count;
	bool edited;
};

/* It borrows the change, and owns what the pieces point to. */
struct offer {
	const struct change_set *set;
	const struct change *change;
	enum pick_way way;
	struct piece *pieces;
	size_t count;
	struct buf before, after;
	struct hunks hunks;
	struct strv edits;
};
#define cleanup_offer CLEANUP(offer_free)

/* Whether there is anything to ask about the change. */
bool change_is_offered(const struct change *change, enum pick_way way);
/* The `style`, or NULL, says how the hunks are found. It must hide no white space. */
int offer_open(struct offer *offer, const struct change_set *set, const struct change *change,
	       enum pick_way way, struct diff_style *style, struct error *err);
void offer_free(struct offer *offer);

/* "@@ -1,7 +1,6 @@ ...", with a newline. The caller frees it. */
char *piece_header(const struct piece *piece);
/* Into how many a split would cut it; 1 if it cannot be split. */
size_t piece_parts(const struct piece *piece);
/* Cuts it wherever unchanged lines stand between changed ones. Neighbours share those lines, as in git. */
void offer_split(struct offer *offer, size_t index);
/* Adds a pick of the pieces that are TAKEN, if they change anything. */
void offer_pick(const struct offer *offer, struct picks *picks);

/* A hunk as text for an editor, with a guide. */
void offer_draft(const struct offer *offer, size_t index, struct buf *text);
/* Makes that text, once edited, the hunk, and takes it. Returns 1 if nothing is left of it to take. */
int offer_edit(struct offer *offer, size_t index, const struct buf *text, struct error *err);
