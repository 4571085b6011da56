#include "transcript.h"

/* Wider than any terminal, so that only the program itself breaks lines. Longer ones are joined again. */
#define WIDTH 512
/* In ticks. A line that was printed and has changed is a status, and the cursor's may not be whole yet. */
#define AGE_OF_NEW 1
#define AGE_OF_RESTLESS 8

static void add_row(const struct row *row, struct buf *text)
{
	size_t end = text->length;

	array_each (cell, row->cells, (size_t)row->used) {
		if (!cell->covered)
			buf_puts(text, *cell->text ? cell->text : " ");
		if (row->wraps || (*cell->text && !str_equal(cell->text, " ")))
			end = text->length;
	}
	text->length = end;
	buf_puts(text, row->wraps ? "" : "\n");
}

static uint64_t read_row(struct transcript *transcript, const struct row *row)
{
	buf_clear(&transcript->line);
	add_row(row, &transcript->line);
	return str_hash(buf_text(&transcript->line)) | 1;
}

static bool is_printed(const struct transcript *transcript, const struct row *row, uint64_t hash)
{
	return row->notes.printed == hash || (row->notes.printed && str_equal(transcript->line.data, "\n"));
}

static void print_row(void *context, struct row *row)
{
	struct transcript *transcript = context;
	uint64_t hash = read_row(transcript, row);

	if (!is_printed(transcript, row, hash))
		buf_puts(transcript->out, buf_text(&transcript->line));
	row->notes.printed = hash;
}

/* Appends the rows that have not been printed as they are. */
static void take_screen(struct transcript *transcript, struct buf *text)
{
	const struct grid *grid = &transcript->emulator.grid;
	struct buf *out = transcript->out;
	size_t count = (size_t)grid_used_rows(grid);

	transcript->out = text;
	array_each (row, grid->rows, count)
		print_row(transcript, row);
	transcript->out = out;
	if (text->length && text->data[text->length - 1] != '\n')
		buf_puts(text, "\n");
}

/* Of a full-screen program, the last picture is kept. Of the main screen, all but a mere repeat. */
static void on_change(void *context, enum grid_change change)
{
	struct transcript *transcript = context;
	const struct grid *grid = &transcript->emulator.grid;
	cleanup_buf struct buf frame = { 0 };

	take_screen(transcript, &frame);
	uint64_t hash = str_hash(buf_text(&frame));

	if (grid->alternate && frame.length) {
		buf_clear(&transcript->last_frame);
		buf_puts(&transcript->last_frame, frame.data);
	} else if (hash != transcript->last_cleared) {
		buf_puts(transcript->out, buf_text(&frame));
	}
	transcript->last_cleared = hash;
	if (change == GRID_SWITCHES) {
		buf_puts(transcript->out, buf_text(&transcript->last_frame));
		buf_clear(&transcript->last_frame);
	}
	array_each (row, grid->rows, change == GRID_CLEARS ? (size_t)grid->height : 0)
		row->notes = (struct row_notes){ 0 };
}

void transcript_init(struct transcript *transcript, int height, struct buf *out)
{
	*transcript = (struct transcript){ .out = out };
	emulator_init(&transcript->emulator, height, WIDTH, false,
		      (struct grid_watcher){ print_row, on_change, transcript });
}

void transcript_tick(struct transcript *transcript)
{
	const struct grid *grid = &transcript->emulator.grid;
	int cursor = emulator_cursor(&transcript->emulator).row;
	size_t count = (size_t)grid_used_rows(grid);
	bool in_order = true;

	array_each (row, grid->rows, count) {
		uint64_t hash = read_row(transcript, row);
		bool restless = row->notes.printed || row == &grid->rows[cursor];

		row->notes.age =
			row->notes.seen == hash ? row->notes.age + (row->notes.age < AGE_OF_RESTLESS) : 0;
		row->notes.seen = hash;
		if (row->notes.age < (restless ? AGE_OF_RESTLESS : AGE_OF_NEW)) {
			/* A new line holds up those below it for one tick, but not if it keeps changing. */
			in_order &= restless || row->notes.waited;
			row->notes.waited = true;
		} else if (in_order) {
			print_row(transcript, row);
		}
	}
}

void transcript_finish(struct transcript *transcript)
{
	transcript->last_cleared = 0;
	/* An unfinished character is spelled out. */
	emulator_write(&transcript->emulator, "", 1);
	on_change(transcript, GRID_SWITCHES);
}
