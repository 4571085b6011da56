/* The cells, as libvterm's callbacks change them. No position is taken on trust. */
#include "grid.h"

#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

#define MOST_MARKS 8

static struct row *make_rows(int height, int width)
{
	struct row *rows = xcalloc((size_t)height, sizeof(*rows));

	array_each (row, rows, (size_t)height)
		row->cells = xcalloc((size_t)width, sizeof(*row->cells));
	return rows;
}

void grid_init(struct grid *grid, int height, int width, struct grid_watcher watcher)
{
	*grid = (struct grid){ .height = height, .width = width, .watcher = watcher };
	grid->rows = make_rows(height, width);
	grid->other_rows = make_rows(height, width);
	grid->spare = xcalloc((size_t)height, sizeof(*grid->spare));
}

static void renew(struct row *row)
{
	*row = (struct row){ .cells = row->cells };
}

void grid_announce(const struct grid *grid, enum grid_change change)
{
	if (grid->watcher.on_change)
		grid->watcher.on_change(grid->watcher.context, change);
}

void grid_switch(struct grid *grid, bool alternate)
{
	struct row *shown = grid->rows;

	if (grid->alternate == alternate)
		return;
	grid_announce(grid, GRID_SWITCHES);
	grid->rows = grid->other_rows;
	grid->other_rows = shown;
	grid->alternate = alternate;
	array_each (row, grid->rows, alternate ? (size_t)grid->height : 0)
		renew(row);
}

int grid_used_rows(const struct grid *grid)
{
	int count = grid->height;

	while (count && !grid->rows[count - 1].used)
		count--;
	return count;
}

static void extend(struct row *row, int used)
{
	if (used <= row->used)
		return;
	memset(row->cells + row->used, 0, (size_t)(used - row->used) * sizeof(*row->cells));
	row->used = used;
}

static size_t encode(uint32_t point, char *out)
{
	size_t more = (size_t)(point >= 0x80) + (point >= 0x800) + (point >= 0x10000);

	out[0] = (char)(more ? 0xff80 >> more | point >> 6 * more : point);
	for (size_t i = 1; i <= more; i++)
		out[i] = (char)(0x80 | (point >> 6 * (more - i) & 0x3f));
	return more + 1;
}

static int put_glyph(VTermGlyphInfo *glyph, VTermPos at, void *context)
{
	struct grid *grid = context;
	struct cell cell = { .pen = grid->pen };
	int end = MIN(at.col + MAX(glyph->width, 1), grid->width);
	size_t length = 0, count = 0;

	for (; glyph->chars[count]; count++)
		if (length + sizeof(uint32_t) < sizeof(cell.text))
			length += encode(glyph->chars[count], cell.text + length);
	grid->overloaded = count > MOST_MARKS;
	if (at.row < 0 || at.row >= grid->height || at.col < 0 || at.col >= grid->width)
		return 1;
	struct row *row = &grid->rows[at.row];

	if (grid->at_edge && at.row && !at.col)
		row[-1].wraps = true;
	grid->at_edge = end >= grid->width - 1;
	extend(row, end);
	/* Half of a wide character is none. */
	if (at.col && row->cells[at.col].covered)
		row->cells[at.col - 1].text[0] = '\0';
	if (end < row->used)
		row->cells[end].covered = false;
	row->cells[at.col] = cell;
	for (int column = at.col + 1; column < end; column++)
		row->cells[column] = (struct cell){ .covered = true, .pen = grid->pen };
	return 1;
}

static VTermRect clip(const struct grid *grid, VTermRect area)
{
	return (VTermRect){ MAX(area.start_row, 0), MIN(area.end_row, grid->height), MAX(area.start_col, 0),
			    MIN(area.end_col, grid->width) };
}

static void erase_cells(const struct grid *grid, struct row *row, int from, int to)
{
	const struct cell blank = { .pen.background = grid->pen.background };

	row->wraps &= to < grid->width;
	if (blank.pen.background.kind) {
		extend(row, to);
	} else if (to >= row->used) {
		row->used = MIN(row->used, from);
		return;
	}
	for (int column = from; column < to; column++)
		row->cells[column] = blank;
}

static int erase(VTermRect area, int selective, void *context)
{
	struct grid *grid = context;

	(void)selective;
	area = clip(grid, area);
	for (int row = area.start_row; row < area.end_row && area.start_col < area.end_col; row++)
		erase_cells(grid, &grid->rows[row], area.start_col, area.end_col);
	return 1;
}

/* Up, or with a negative count down. */
static void scroll_rows(struct grid *grid, int top, int bottom, int count)
{
	struct row *rows = grid->rows + top;
	int height = bottom - top, fresh = MIN(abs(count), height), turn = count > 0 ? fresh : height - fresh;

	for (int i = 0; i < fresh; i++) {
		struct row *row = &rows[count > 0 ? i : turn + i];

		if (count > 0 && !top && grid->watcher.on_row_leaves)
			grid->watcher.on_row_leaves(grid->watcher.context, row);
		renew(row);
		erase_cells(grid, row, 0, grid->width);
	}
	memcpy(grid->spare, rows, (size_t)turn * sizeof(*rows));
	memmove(rows, rows + turn, (size_t)(height - turn) * sizeof(*rows));
	memcpy(rows + height - turn, grid->spare, (size_t)turn * sizeof(*rows));
}

/* All from the column `from` on: to the left, or with a negative count to the right. */
static void shift_cells(const struct grid *grid, struct row *row, int from, int count)
{
	int gap = MIN(abs(count), grid->width - from), source = count > 0 ? from + gap : from;
	int target = count > 0 ? from : from + gap, moved = MIN(row->used - source, grid->width - target);

	if (moved > 0)
		memmove(row->cells + target, row->cells + source, (size_t)moved * sizeof(*row->cells));
	row->used = moved > 0 ? target + moved : MIN(row->used, from);
	if (count < 0)
		erase_cells(grid, row, from, target);
}

static int scroll(VTermRect area, int downward, int rightward, void *context)
{
	struct grid *grid = context;

	area = clip(grid, area);
	if (area.start_row >= area.end_row || area.start_col >= area.end_col)
		return 1;
	if (downward)
		scroll_rows(grid, area.start_row, area.end_row, downward);
	for (int row = area.start_row; rightward && row < area.end_row; row++)
		shift_cells(grid, &grid->rows[row], area.start_col, rightward);
	return 1;
}

static struct ink ink_of(const VTermColor *color)
{
	if (color->type & VTERM_COLOR_DEFAULT_MASK)
		return (struct ink){ 0 };
	if (VTERM_COLOR_IS_INDEXED(color))
		return (struct ink){ 5, { color->indexed.idx } };
	return (struct ink){ 2, { color->rgb.red, color->rgb.green, color->rgb.blue } };
}

static int set_pen(VTermAttr attribute, VTermValue *value, void *context)
{
	static const int styles[VTERM_N_ATTRS] = {
		[VTERM_ATTR_BOLD] = 1,	[VTERM_ATTR_ITALIC] = 3,  [VTERM_ATTR_UNDERLINE] = 4,
		[VTERM_ATTR_BLINK] = 5, [VTERM_ATTR_REVERSE] = 7, [VTERM_ATTR_STRIKE] = 9,
	};
	struct pen *pen = &((struct grid *)context)->pen;

	if (attribute == VTERM_ATTR_FOREGROUND)
		pen->foreground = ink_of(&value->color);
	else if (attribute == VTERM_ATTR_BACKGROUND)
		pen->background = ink_of(&value->color);
	else if (attribute < VTERM_N_ATTRS && styles[attribute])
		pen->styles = (pen->styles & ~(1 << styles[attribute])) | !!value->number
										  << styles[attribute];
	return 1;
}

const VTermStateCallbacks grid_callbacks = {
	.putglyph = put_glyph,
	.erase = erase,
	.scrollrect = scroll,
	.setpenattr = set_pen,
};
