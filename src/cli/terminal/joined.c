/* Keys and output between the user's terminal and the one in the box. */
#include "joined.h"

#include <errno.h>
#include <string.h>
#include <unistd.h>

#include "box/channel.h"
#include "box/screen.h"

#define CHUNK 16384
#define MOST_LAST_READS 128 /* what the command left running may write for ever */

#define CANCEL_SEQUENCE "\030"
/* In plain letters, and with nothing below it of an interface that had the cursor in its middle. */
#define FRESH_LINE "\033[m\033(B\r\n\033[J"

bool keyboard_is_ours(int keyboard)
{
	pid_t front = tcgetpgrp(keyboard);

	return keyboard >= 0 && (front < 0 || front == getpgrp());
}

void joined_take(struct joined *joined)
{
	if (joined->raw || !joined->wants_input || !keyboard_is_ours(joined->keyboard) ||
	    tcgetattr(joined->keyboard, &joined->saved) < 0)
		return;
	struct termios raw = joined->saved;

	cfmakeraw(&raw);
	joined->raw = tcsetattr(joined->keyboard, TCSADRAIN, &raw) == 0;
}

void joined_give_back(struct joined *joined)
{
	if (joined->raw && keyboard_is_ours(joined->keyboard))
		tcsetattr(joined->keyboard, TCSADRAIN, &joined->saved);
	joined->raw = false;
}

void joined_resize(const struct joined *joined)
{
	struct winsize size;

	if (joined->link->master >= 0 && ioctl(joined->screen, TIOCGWINSZ, &size) == 0 && size.ws_col)
		ioctl(joined->link->master, TIOCSWINSZ, &size);
}

/* Both terminals would put a carriage return before each newline. */
static size_t drop_returns(char *text, size_t length)
{
	size_t kept = 0;

	for (size_t i = 0; i < length; i++)
		if (text[i] != '\r' || i + 1 == length || text[i + 1] != '\n')
			text[kept++] = text[i];
	return kept;
}

/* Another program may have left the terminal non-blocking. */
static void show(int screen, const char *text, size_t length)
{
	while (length) {
		ssize_t written = write(screen, text, length);

		if (written < 0 &&
		    (errno != EAGAIN || poll(&(struct pollfd){ screen, POLLOUT, 0 }, 1, -1) < 0))
			return;
		if (written > 0) {
			text += written;
			length -= (size_t)written;
		}
	}
}

/* Colours are often turned off after the newline. */
static bool ends_in_line(const char *text, size_t length, bool before)
{
	const char *line = length ? memrchr(text, '\n', length) : NULL;
	struct sequence sequence = { 0 };

	for (const char *byte = line ? line + 1 : text; byte < text + length; byte++)
		if (sequence_step(&sequence, (unsigned char)*byte) == SEQUENCE_TEXT)
			return true;
	return sequence.state != SEQUENCE_OUTSIDE || (before && !line);
}

/* It may change `text`. */
static void pass_output(struct joined *joined, char *text, size_t length)
{
	struct termios modes;
	bool translates = !joined->raw && tcgetattr(joined->screen, &modes) == 0 && (modes.c_oflag & OPOST) &&
			  (modes.c_oflag & ONLCR);

	modes_follow(&joined->modes, text, length);
	joined->in_line = ends_in_line(text, length, joined->in_line);
	show(joined->screen, text, translates ? drop_returns(text, length) : length);
}

bool joined_show_output(struct joined *joined)
{
	char text[CHUNK];
	ssize_t got = joined->link->output < 0 ? 0 : read(joined->link->output, text, sizeof(text));

	if (got <= 0) {
		if (got == 0 || errno != EAGAIN)
			fd_close(&joined->link->output);
		return false;
	}
	pass_output(joined, text, (size_t)got);
	return true;
}

void joined_show_last_output(struct joined *joined)
{
	for (int i = 0; i < MOST_LAST_READS && joined_show_output(joined); i++)
		continue;
}

static int redraw(const struct joined *joined, struct buf *drawing)
{
	const struct sandbox_link *link = joined->link;
	struct winsize then, now;
	struct error ignored;

	if (!link->history.length || ioctl(joined->screen, TIOCGWINSZ, &now) < 0 ||
	    ioctl(link->master, TIOCGWINSZ, &then) < 0)
		return -1;
	return screen_redraw(link->history.data, link->history.length, then, now.ws_col ? now : then, drawing,
			     &ignored);
}

void joined_catch_up(struct joined *joined)
{
	cleanup_buf struct buf text = { 0 };
	size_t length;
	const char *recent = sandbox_recent_output(joined->link, &length);

	if (redraw(joined, &text) < 0)
		buf_add(&text, recent, length);
	pass_output(joined, text.data, text.length);
}

void joined_nudge(struct joined *joined)
{
	struct winsize size;

	if (ioctl(joined->link->master, TIOCGWINSZ, &size) < 0 || size.ws_col < 2)
		return;
	joined->nudged_width = size.ws_col--;
	joined->nudged_until = proc_now_ms() + JOINED_PATIENCE_MS;
	ioctl(joined->link->master, TIOCSWINSZ, &size);
}

void joined_end_nudge(struct joined *joined)
{
	struct winsize size;

	if (joined->nudged_until && ioctl(joined->link->master, TIOCGWINSZ, &size) == 0 &&
	    ++size.ws_col == joined->nudged_width)
		ioctl(joined->link->master, TIOCSWINSZ, &size);
	joined->nudged_until = 0;
}

void joined_end(struct joined *joined, bool detached)
{
	cleanup_buf struct buf reset = { 0 };

	joined_end_nudge(joined);
	joined_show_last_output(joined);
	if (joined->modes.sequence.state != SEQUENCE_OUTSIDE)
		buf_puts(&reset, CANCEL_SEQUENCE);
	modes_leave(&joined->modes, &reset);
	if (detached)
		buf_puts(&reset, FRESH_LINE);
	if (joined->link->held && isatty(joined->screen))
		show(joined->screen, buf_text(&reset), reset.length);
	joined_give_back(joined);
	buf_free(&joined->typed);
	buf_free(&joined->unsifted);
}

bool joined_is_between_lines(const struct joined *joined)
{
	struct termios modes;

	if (joined->link->master < 0)
		return true;
	return !joined->link->interface && !joined->modes.alternate && !joined->in_line &&
	       (joined->keyboard < 0 || keyboard_is_ours(joined->keyboard)) &&
	       tcgetattr(joined->link->master, &modes) == 0 && (modes.c_lflag & ICANON);
}

void joined_interject(const struct joined *joined, const struct notice *notice)
{
	notice_post(notice);
	if (joined->raw && isatty(STDERR_FILENO))
		show(STDERR_FILENO, "\r", 1);
}

/* True if they hold the key that detaches. */
static bool read_keys(struct joined *joined)
{
	char keys[CHUNK];
	ssize_t got = read(joined->keyboard, keys, sizeof(keys));

	if (got <= 0) {
		if (got == 0 || errno != EAGAIN)
			joined->keyboard = -1;
		return false;
	}
	if (joined->link->held) {
		buf_add(&joined->unsifted, keys, (size_t)got);
		return detach_key_sift(&joined->unsifted, &joined->typed);
	}
	buf_add(&joined->typed, keys, (size_t)got);
	return false;
}

/*
 * A command that only polls its input never asks for the terminal. So it also gets a whole line that no one
 * else has taken for a moment.
 */
static bool is_line_unclaimed(const struct joined *joined)
{
	struct termios modes;

	return poll(&(struct pollfd){ joined->link->init, POLLIN, 0 }, 1, JOINED_PATIENCE_MS) == 0 &&
	       keyboard_is_ours(joined->keyboard) && tcgetattr(joined->keyboard, &modes) == 0 &&
	       (modes.c_lflag & ICANON) && poll(&(struct pollfd){ joined->keyboard, POLLIN, 0 }, 1, 0) > 0;
}

bool joined_pass_keys(struct joined *joined)
{
	bool detach =
		!joined->typed.length && (joined->raw || is_line_unclaimed(joined)) && read_keys(joined);

	if (joined->typed.length)
		channel_write_some(joined->link->master, &joined->typed);
	return detach;
}

struct pollfd joined_watch_keys(const struct joined *joined)
{
	bool listening = joined->raw || (joined->link->master >= 0 && joined->keyboard == STDIN_FILENO &&
					 keyboard_is_ours(joined->keyboard));

	if (joined->typed.length)
		return (struct pollfd){ joined->link->master, POLLOUT, 0 };
	return (struct pollfd){ listening ? joined->keyboard : -1, POLLIN, 0 };
}
