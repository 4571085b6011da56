#include "painter.h"

#include <string.h>
#include <sys/param.h>

#define SCROLLED_SIZE (256 << 10)

/* `base` is 30 for the foreground and 40 for the background. */
static void add_ink(const struct ink *ink, int base, struct buf *out)
{
	const uint8_t *values = ink->values;

	if (ink->kind == 2)
		buf_printf(out, ";%d;2;%d;%d;%d", base + 8, values[0], values[1], values[2]);
	else if (ink->kind && values[0] >= 16)
		buf_printf(out, ";%d;5;%d", base + 8, values[0]);
	else if (ink->kind)
		buf_printf(out, ";%d", values[0] < 8 ? base + values[0] : base + 60 + values[0] - 8);
}

static void change_pen(struct pen *held, const struct pen *pen, struct buf *out)
{
	if (memcmp(held, pen, sizeof(*pen)) == 0)
		return;
	*held = *pen;
	buf_puts(out, "\033[0");
	for (int style = 1; style <= 9; style++)
		if (pen->styles & 1 << style)
			buf_printf(out, ";%d", style);
	add_ink(&pen->foreground, 30, out);
	add_ink(&pen->background, 40, out);
	buf_puts(out, "m");
}

static void add_row(const struct row *row, int width, struct buf *out)
{
	struct pen pen = { 0 };

	array_each (cell, row->cells, (size_t)MIN(row->used, width)) {
		change_pen(&pen, &cell->pen, out);
		if (!cell->covered)
			buf_puts(out, *cell->text ? cell->text : " ");
	}
	change_pen(&pen, &(struct pen){ 0 }, out);
}

/* The terminal breaks a long line itself, at its own width. */
static void add_line(const struct row *row, struct buf *out)
{
	add_row(row, row->used, out);
	buf_puts(out, row->wraps ? "" : "\r\n");
}

static void on_row_leaves(void *context, struct row *row)
{
	struct painter *painter = context;
	struct buf *scrolled = &painter->scrolled;

	if (painter->emulator.grid.alternate)
		return;
	add_line(row, scrolled);
	if (scrolled->length < 2 * SCROLLED_SIZE)
		return;
	const char *line = strchr(scrolled->data + SCROLLED_SIZE, '\n');

	buf_drop(scrolled, line ? (size_t)(line + 1 - scrolled->data) : scrolled->length);
}

void painter_init(struct painter *painter, int height, int width)
{
	*painter = (struct painter){ 0 };
	emulator_init(&painter->emulator, height, width, true,
		      (struct grid_watcher){ .on_row_leaves = on_row_leaves, .context = painter });
}

void painter_write(struct painter *painter, const char *output, size_t length)
{
	modes_follow(&painter->modes, output, length);
	emulator_write(&painter->emulator, output, length);
}

static void paint_alternate(const struct grid *grid, VTermPos cursor, int height, int width, struct buf *out)
{
	buf_puts(out, "\033[H\033[J");
	for (int row = 0; row < MIN(grid->height, height); row++) {
		buf_printf(out, "\033[%dH", row + 1);
		add_row(&grid->rows[row], width, out);
	}
	buf_printf(out, "\033[%d;%dH", cursor.row + 1, cursor.col + 1);
}

/* A whole screenful, so that each row is where the program has it and what the user had there scrolls away.
 */
static void paint_main(const struct grid *grid, VTermPos cursor, int height, int width, struct buf *out)
{
	int used = grid_used_rows(grid), last = MAX(MAX(used, height) - 1, cursor.row);

	for (int row = 0; row <= last; row++) {
		if (row < cursor.row) {
			add_line(&grid->rows[row], out);
			continue;
		}
		if (row < used)
			add_row(&grid->rows[row], width, out);
		buf_puts(out, row < last ? "\r\n" : "");
	}
	if (last > cursor.row)
		buf_printf(out, "\033[%dA", last - cursor.row);
	buf_printf(out, "\033[%dG", cursor.col + 1);
}

void painter_finish(struct painter *painter, int height, int width, struct buf *out)
{
	const struct emulator *emulator = &painter->emulator;
	const struct grid *grid = &emulator->grid;
	const struct sequence *sequence = &emulator->sequence;

	if (height != grid->height)
		painter->modes.top = painter->modes.bottom = 0;
	if (grid->alternate) {
		modes_enter(&painter->modes, out);
		paint_alternate(grid, emulator_cursor(emulator), height, width, out);
	} else {
		buf_printf(out, "\r\033[J%s", buf_text(&painter->scrolled));
		paint_main(grid, emulator_cursor(emulator), height, width, out);
		modes_enter(&painter->modes, out);
	}
	change_pen(&(struct pen){ 0 }, &grid->pen, out);
	/* The output may have been cut off in the middle of either. */
	buf_puts(out, buf_text(&emulator->text));
	if (sequence->state != SEQUENCE_OUTSIDE)
		buf_add(out, sequence->bytes, MIN(sequence->length, sizeof(sequence->bytes)));
}
