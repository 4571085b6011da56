/*
 * Gives libvterm the part of the output that draws, in whole characters and well-formed sequences. Its own
 * parser overruns on a long list of arguments, and repeating a character before there is one never ends.
 */
#include <string.h>

#include "box/escape.h"
#include "grid.h"

#define LONGEST_CHARACTER 4
#define DIM (1 << 2)

void emulator_init(struct emulator *emulator, int height, int width, bool with_pens,
		   struct grid_watcher watcher)
{
	*emulator = (struct emulator){ .vterm = vterm_new(height, width), .with_pens = with_pens };
	grid_init(&emulator->grid, height, width, watcher);
	vterm_set_utf8(emulator->vterm, true);
	VTermState *state = vterm_obtain_state(emulator->vterm);

	vterm_state_set_callbacks(state, &grid_callbacks, &emulator->grid);
	vterm_state_reset(state, true);
}

VTermPos emulator_cursor(const struct emulator *emulator)
{
	VTermPos cursor;

	vterm_state_get_cursorpos(vterm_obtain_state(emulator->vterm), &cursor);
	return cursor;
}

static void give(const struct emulator *emulator, const char *text)
{
	vterm_input_write(emulator->vterm, text, strlen(text));
}

static void put_character(struct emulator *emulator, const char *character)
{
	give(emulator, character);
	/* The library goes through all of a character's marks for each new one. */
	if (emulator->grid.overloaded)
		give(emulator, " ");
}

/* What is no character is spelled out, once it cannot become one. */
static void put_text(struct emulator *emulator, bool ended)
{
	struct buf *text = &emulator->text;

	while (text->length) {
		uint32_t point;
		size_t size = utf8_decode(text->data, text->length, &point);

		if (!size && !ended && text->length < LONGEST_CHARACTER)
			return;
		if (size && (point < 0x80 || point >= 0xa0)) {
			memcpy(emulator->last, text->data, size);
			emulator->last[size] = '\0';
			put_character(emulator, emulator->last);
		} else {
			cleanup_buf struct buf spelled = { 0 };

			size += !size;
			escape_text(&spelled, text->data, size);
			give(emulator, buf_text(&spelled));
		}
		buf_drop(text, size);
	}
}

static void pass(const struct emulator *emulator)
{
	vterm_input_write(emulator->vterm, emulator->sequence.bytes, emulator->sequence.length);
}

static void set_private_mode(struct emulator *emulator, int number, bool on)
{
	bool saves = number == 1048 || (number == 1049 && emulator->grid.alternate != on);

	if (number == 6)
		give(emulator, on ? "\033[?6h" : "\033[?6l");
	if (number == 7)
		give(emulator, on ? "\033[?7h" : "\033[?7l");
	if (number == 47 || number == 1047 || number == 1049)
		grid_switch(&emulator->grid, on);
	if (saves)
		give(emulator, on ? "\0337" : "\0338");
}

/* The library knows no dim text. It reads past the end of a colour that is cut short. */
static void set_pen(struct emulator *emulator, const struct sequence *csi)
{
	uint16_t dim = emulator->grid.pen.styles & DIM;

	for (size_t i = 0; i < csi->count; i++) {
		int arg = csi->args[i];

		if (arg == 38 || arg == 48 || arg == 58)
			i += i + 1 < csi->count && csi->args[i + 1] == 2 ? 4 : 2;
		else if (arg == 0 || arg == 2 || arg == 22)
			dim = arg == 2 ? DIM : 0;
		if (i >= csi->count)
			return;
	}
	pass(emulator);
	emulator->grid.pen.styles = (emulator->grid.pen.styles & ~DIM) | dim;
}

static bool clears_all(const struct emulator *emulator, const struct sequence *csi)
{
	VTermPos cursor = emulator_cursor(emulator);

	return csi->final == 'J' && (csi->args[0] == 2 || (!csi->args[0] && !cursor.row && !cursor.col));
}

static void on_csi(struct emulator *emulator, const struct sequence *csi)
{
	if (csi->leader == '?' && (csi->final == 'h' || csi->final == 'l'))
		for (size_t i = 0; i < csi->count; i++)
			set_private_mode(emulator, csi->args[i], csi->final == 'h');
	if (csi->leader || csi->intermediate)
		return;
	if (csi->final == 'm') {
		if (emulator->with_pens)
			set_pen(emulator, csi);
	} else if (csi->final == 'b') {
		for (int i = 0; i == 0 || (i < csi->args[0] && i < emulator->grid.width); i++)
			put_character(emulator, emulator->last);
	} else if (csi->final == 's' || csi->final == 'u') {
		give(emulator, csi->final == 's' ? "\0337" : "\0338");
	} else if (strchr("@ABCDEFGHIJKLMPSTXZ`adefghlr", csi->final)) {
		emulator->grid.at_edge &= csi->final == 'K';
		if (clears_all(emulator, csi))
			grid_announce(&emulator->grid, GRID_CLEARS);
		pass(emulator);
	}
}

static void on_escape(struct emulator *emulator, const struct sequence *escape)
{
	bool chooses_charset = escape->intermediate == '(' || escape->intermediate == ')';

	if (!escape->intermediate && escape->final == 'c') {
		grid_switch(&emulator->grid, false);
		grid_announce(&emulator->grid, GRID_CLEARS);
	}
	emulator->grid.at_edge &= chooses_charset || escape->final == '\\';
	if (chooses_charset ? strchr("0B", escape->final) != NULL
			    : !escape->intermediate && strchr("78DEHMc", escape->final))
		pass(emulator);
}

void emulator_write(struct emulator *emulator, const char *output, size_t length)
{
	for (const char *byte = output; byte < output + length; byte++) {
		enum sequence_token token = sequence_step(&emulator->sequence, (unsigned char)*byte);

		if (token == SEQUENCE_TEXT)
			buf_add(&emulator->text, byte, 1);
		put_text(emulator, token != SEQUENCE_TEXT || !(*byte & 0x80));
		if (token == SEQUENCE_CSI) {
			on_csi(emulator, &emulator->sequence);
		} else if (token == SEQUENCE_ESCAPE) {
			on_escape(emulator, &emulator->sequence);
		} else if (token == SEQUENCE_CONTROL && *byte >= '\b' && *byte <= '\017') {
			emulator->grid.at_edge = false;
			vterm_input_write(emulator->vterm, byte, 1);
		}
	}
}
