/* The modes that a program has turned on in its terminal. */
#include "box/sequence.h"

static const struct private_mode {
	int number;
	bool usual;
} private_modes[] = {
	{ 1, false }, /* cursor keys */
	{ 7, true }, /* wrapping */
	{ 25, true }, /* the cursor is shown */
	{ 9, false }, /* from here: which events of the mouse are reported */
	{ 1000, false }, { 1002, false }, { 1003, false }, { 1005, false }, /* from here: in which form */
	{ 1015, false }, { 1006, false }, { 1016, false }, { 1004, false }, /* reports of the focus */
	{ 1007, false }, /* the wheel sends cursor keys */
	{ 2004, false }, /* bracketed paste */
	{ 2026, false }, /* drawing is held back */
	{ 2027, false }, /* widths go by graphemes */
	{ 2031, false }, /* reports of the colour scheme */
	{ 2048, false }, /* reports of the size */
};

static void set_private(struct modes *modes, int number, bool on)
{
	if (number == 47 || number == 1047 || number == 1049)
		modes->alternate = on;
	for (size_t i = 0; i < COUNT(private_modes); i++)
		if (private_modes[i].number == number)
			modes->switched = (modes->switched & ~(1U << i)) |
					  (unsigned)(on != private_modes[i].usual) << i;
}

static void set_keys(struct key_levels *keys, char leader, int value, int how)
{
	int *flags = &keys->flags[keys->depth];

	if (leader == '>') {
		keys->depth += keys->depth + 1 < SEQUENCE_MOST_KEY_LEVELS;
		keys->flags[keys->depth] = value;
	} else if (leader == '<') {
		keys->depth -= value ? value : 1;
		if (keys->depth < 0)
			*keys = (struct key_levels){ 0 };
	} else if (leader == '=') {
		*flags = how == 2 ? *flags | value : how == 3 ? *flags & ~value : value;
	}
}

static void follow_csi(struct modes *modes, const struct sequence *csi)
{
	if (csi->intermediate) {
		if (csi->intermediate == ' ' && csi->final == 'q')
			modes->cursor_shape = csi->args[0];
	} else if (csi->leader == '?' && (csi->final == 'h' || csi->final == 'l')) {
		for (size_t i = 0; i < csi->count; i++)
			set_private(modes, csi->args[i], csi->final == 'h');
	} else if (csi->final == 'u') {
		set_keys(&modes->keys[modes->alternate], csi->leader, csi->args[0], csi->args[1]);
	} else if (csi->leader == '>' && csi->final == 'm' && (csi->args[0] == 4 || !csi->args[0])) {
		modes->other_keys = csi->args[0] ? csi->args[1] : 0;
	} else if (!csi->leader && csi->final == 'r') {
		modes->top = csi->args[0];
		modes->bottom = csi->args[1];
	}
}

void modes_follow(struct modes *modes, const char *output, size_t length)
{
	const struct sequence *sequence = &modes->sequence;

	for (size_t i = 0; i < length; i++) {
		if (sequence->state == SEQUENCE_OUTSIDE && output[i] != '\033')
			continue;
		enum sequence_token token = sequence_step(&modes->sequence, (unsigned char)output[i]);

		if (token == SEQUENCE_CSI)
			follow_csi(modes, sequence);
		if (token != SEQUENCE_ESCAPE || sequence->intermediate)
			continue;
		if (sequence->final == 'c')
			*modes = (struct modes){ 0 };
		else if (sequence->final == '=' || sequence->final == '>')
			modes->keypad = sequence->final == '=';
	}
}

static void put_keys(const struct key_levels *keys, bool on, struct buf *out)
{
	if (keys->depth && !on)
		buf_printf(out, "\033[<%du", keys->depth);
	if (keys->flags[0])
		buf_printf(out, "\033[=%d;1u", on ? keys->flags[0] : 0);
	for (int level = 1; on && level <= keys->depth; level++)
		buf_printf(out, "\033[>%du", keys->flags[level]);
}

/* Those that both screens share. */
static void put_shared(const struct modes *modes, bool on, struct buf *out)
{
	for (size_t i = 0; i < COUNT(private_modes); i++)
		if (modes->switched & 1U << i)
			buf_printf(out, "\033[?%d%c", private_modes[i].number,
				   private_modes[i].usual == on ? 'l' : 'h');
	if (modes->keypad)
		buf_puts(out, on ? "\033=" : "\033>");
	if (modes->other_keys)
		buf_printf(out, "\033[>4;%dm", on ? modes->other_keys : 0);
	if (modes->cursor_shape)
		buf_printf(out, "\033[%d q", on ? modes->cursor_shape : 0);
}

/* Setting a region moves the cursor, so that is saved and restored around it. */
void modes_enter(const struct modes *modes, struct buf *out)
{
	put_keys(&modes->keys[0], true, out);
	if (modes->alternate) {
		buf_puts(out, "\033[?1049h");
		put_keys(&modes->keys[1], true, out);
	}
	put_shared(modes, true, out);
	if (modes->top || modes->bottom)
		buf_printf(out, "\0337\033[%d;%.0dr\0338", modes->top, modes->bottom);
}

void modes_leave(const struct modes *modes, struct buf *out)
{
	if (modes->top || modes->bottom)
		buf_puts(out, "\0337\033[r\0338");
	put_shared(modes, false, out);
	if (modes->alternate) {
		put_keys(&modes->keys[1], false, out);
		buf_puts(out, "\033[?1049l");
	}
	put_keys(&modes->keys[0], false, out);
}
