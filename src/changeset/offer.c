/* The pieces of a change, and the pick that a decision on each makes. */
#include "box/offer.h"

#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

bool change_is_offered(const struct change *change, enum pick_way way)
{
	const struct rule *rule = change->rule;

	if (change_is_rename_source(change) || facts_have(&change->facts, FACT_SUBMODULE))
		return false;
	return change_lands(change) || (way == PICK_BACK && change_is_held(change) && change->loaded &&
					rule->verdict == VERDICT_HELD && !rule->is_cache);
}

static struct piece *add_piece(struct offer *offer, enum piece_kind kind)
{
	struct piece *piece = array_push(offer->pieces, offer->count);

	piece->kind = kind;
	return piece;
}

static void add_hunk(struct offer *offer, const struct hunk *hunk)
{
	struct piece *piece = add_piece(offer, PIECE_HUNK);

	/* An empty range is given by the line before it. */
	piece->before = (size_t)(hunk->old_start - (hunk->old_lines > 0));
	piece->after = (size_t)(hunk->new_start - (hunk->new_lines > 0));
	piece->place = strstr(hunk->header, " @@") + strlen(" @@");
	array_each (line, hunk->lines, hunk->count)
		if (line->origin != '\\')
			*array_push(piece->lines, piece->count) =
				(struct piece_line){ line->origin, offer->hunks.text.data + line->at,
						     line->length };
}

int offer_open(struct offer *offer, const struct change_set *set, const struct change *change,
	       enum pick_way way, struct diff_style *style, struct error *err)
{
	const struct file_diff diff = change_diff(change);
	bool is_file = S_ISREG(diff.after.mode) && (!diff.before.mode || S_ISREG(diff.before.mode));

	*offer = (struct offer){ .set = set, .change = change, .way = way };
	if (is_file && (version_read(set->objects, &diff.before, &offer->before, err) < 0 ||
			version_read(set->objects, &diff.after, &offer->after, err) < 0))
		return -1;
	/* What is shown of a file in another encoding is not its bytes. */
	if (!is_file || diff.encoding || content_is_binary(&offer->before) ||
	    content_is_binary(&offer->after) || (!diff.before.mode && !offer->after.length)) {
		add_piece(offer, PIECE_FILE);
		return 0;
	}
	if (change->pair)
		add_piece(offer, PIECE_NAME);
	if (diff.before.mode && diff.before.mode != diff.after.mode)
		add_piece(offer, PIECE_MODE);
	if (hunks_find_as(style, &offer->before, &offer->after, &offer->hunks, err) < 0)
		return -1;
	array_each (hunk, offer->hunks.items, offer->hunks.count)
		add_hunk(offer, hunk);
	return 0;
}

void offer_free(struct offer *offer)
{
	array_each (piece, offer->pieces, offer->count)
		free(piece->lines);
	free(offer->pieces);
	buf_free(&offer->before);
	buf_free(&offer->after);
	hunks_free(&offer->hunks);
	strv_free(&offer->edits);
}

/* How many of the lines one version has: those that are not only the `other`'s. */
static size_t count_side(const struct piece_line *lines, size_t count, char other)
{
	size_t found = 0;

	array_each (line, lines, count)
		found += line->origin != other;
	return found;
}

static void add_range(struct buf *text, char sign, size_t start, size_t count)
{
	buf_printf(text, " %c%zu", sign, start + (count > 0));
	if (count != 1)
		buf_printf(text, ",%zu", count);
}

char *piece_header(const struct piece *piece)
{
	struct buf text = { 0 };

	buf_puts(&text, "@@");
	add_range(&text, '-', piece->before, count_side(piece->lines, piece->count, '+'));
	add_range(&text, '+', piece->after, count_side(piece->lines, piece->count, '-'));
	buf_printf(&text, " @@%s", piece->place);
	return buf_take(&text);
}

/* The end of the lines from `at` on that are all changed, or all unchanged. */
static size_t run_end(const struct piece *piece, size_t at, bool changed)
{
	while (at < piece->count && (piece->lines[at].origin != ' ') == changed)
		at++;
	return at;
}

size_t piece_parts(const struct piece *piece)
{
	size_t parts = 0;

	for (size_t at = 0; (at = run_end(piece, at, false)) < piece->count; at = run_end(piece, at, true))
		parts++;
	return parts && !piece->edited ? parts : 1;
}

void offer_split(struct offer *offer, size_t index)
{
	const struct piece whole = offer->pieces[index];
	size_t parts = piece_parts(&whole), later = offer->count - index - 1, start = 0;
	struct piece next = { PIECE_HUNK, .before = whole.before, .after = whole.after,
			      .place = whole.place };

	if (parts == 1)
		return;
	for (size_t i = 1; i < parts; i++)
		add_piece(offer, PIECE_HUNK);
	memmove(&offer->pieces[index + parts], &offer->pieces[index + 1], later * sizeof(whole));
	array_each (part, offer->pieces + index, parts) {
		size_t changes_end = run_end(&whole, run_end(&whole, start, false), true);

		*part = next;
		part->count = run_end(&whole, changes_end, false) - start;
		part->lines = xcalloc(part->count, sizeof(*part->lines));
		memcpy(part->lines, whole.lines + start, part->count * sizeof(*part->lines));
		next.before += count_side(part->lines, changes_end - start, '+');
		next.after += count_side(part->lines, changes_end - start, '-');
		next.place = "\n";
		start = changes_end;
	}
	free(whole.lines);
}

/* One for each run of changed lines. */
static void pick_runs(const struct offer *offer, const struct piece *piece, struct pick *pick)
{
	size_t before = piece->before, after = piece->after;
	char comes = offer->way == PICK_FORWARD ? '+' : '-';

	for (size_t start, end = 0; (start = run_end(piece, end, false)) < piece->count;) {
		struct pick_hunk *hunk = array_push(pick->hunks, pick->hunk_count);
		size_t unchanged = start - end;

		end = run_end(piece, start, true);
		hunk->before = (struct line_range){ before + unchanged,
						    count_side(piece->lines + start, end - start, '+') };
		hunk->after = (struct line_range){ after + unchanged,
						   count_side(piece->lines + start, end - start, '-') };
		hunk->edited = piece->edited;
		array_each (line, piece->lines + start, piece->edited ? end - start : 0)
			if (line->origin == comes)
				buf_add(&hunk->text, line->text, line->length);
		before = hunk->before.start + hunk->before.count;
		after = hunk->after.start + hunk->after.count;
	}
}

void offer_pick(const struct offer *offer, struct picks *picks)
{
	bool any = false, all = true;

	array_each (piece, offer->pieces, offer->count) {
		any |= piece->decision == TAKEN &&
		       (!piece->edited || run_end(piece, 0, false) < piece->count);
		all &= piece->decision == TAKEN && !piece->edited;
	}
	if (!any)
		return;
	struct pick *pick = picks_add(picks, offer->set, offer->change);

	pick->whole = all;
	array_each (piece, offer->pieces, all ? 0 : offer->count) {
		if (piece->decision != TAKEN)
			continue;
		pick->name |= piece->kind == PIECE_NAME;
		pick->mode |= piece->kind == PIECE_MODE;
		pick_runs(offer, piece, pick);
	}
}
