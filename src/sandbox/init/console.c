/* The output of a terminal that init holds: to the log, and to whoever is attached. */
#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <unistd.h>

#include "box/channel.h"
#include "box/fs.h"
#include "box/logs.h"
#include "init.h"

#define HISTORY_SIZE (256 << 10)
#define CHUNK 16384
#define MOST_LAST_READS 64 /* what the command left running may write for ever */

bool console_is_behind(const struct console *console)
{
	return console->viewer >= 0 && console->sent < console->recent.length;
}

int console_view(struct console *console)
{
	int reader, writer;

	if (channel_pipe(&reader, &writer, O_NONBLOCK) < 0)
		return -1;
	fd_close(&console->viewer);
	console->viewer = writer;
	console->sent = console->recent.length;
	return reader;
}

int console_history(const struct console *console)
{
	cleanup_buf struct buf history = { 0 };

	modes_enter(&console->earlier, &history);
	buf_add(&history, buf_text(&console->recent), console->recent.length);
	return fs_memory_file(history.data, history.length);
}

/* Cuts at the start of a line if it can, rather than inside a character or an escape sequence. */
static void forget_old(struct console *console)
{
	struct buf *recent = &console->recent;

	if (recent->length < 2 * HISTORY_SIZE || console_is_behind(console))
		return;
	size_t old = recent->length - HISTORY_SIZE;
	const char *line = memchr(recent->data + old, '\n', CHUNK);

	if (line)
		old = (size_t)(line + 1 - recent->data);
	modes_follow(&console->earlier, recent->data, old);
	while (console->earlier.sequence.state != SEQUENCE_OUTSIDE && old < recent->length)
		modes_follow(&console->earlier, recent->data + old++, 1);
	buf_drop(recent, old);
	console->is_cut = true;
	console->sent = recent->length;
}

/* To make text of the output, its reader has to know how tall the screen was. */
static void note_height(int master, const char *log_dir)
{
	static unsigned short tallest;
	struct winsize size;

	if (ioctl(master, TIOCGWINSZ, &size) < 0 || size.ws_row <= tallest)
		return;
	tallest = size.ws_row;
	log_append(log_dir, "screen", json_pack("{s:i}", "rows", tallest));
}

bool console_read(struct console *console, const char *log_dir)
{
	forget_old(console);
	char *space = buf_reserve(&console->recent, CHUNK);
	ssize_t got = read(console->master, space, CHUNK);

	if (got <= 0) {
		if (got == 0 || errno != EAGAIN)
			fd_close(&console->master);
		return false;
	}
	note_height(console->master, log_dir);
	log_write(log_dir, "output", space, (size_t)got);
	buf_grew(&console->recent, (size_t)got);
	return true;
}

void console_feed(struct console *console)
{
	if (!console_is_behind(console))
		return;
	ssize_t sent = write(console->viewer, console->recent.data + console->sent,
			     console->recent.length - console->sent);

	if (sent >= 0)
		console->sent += (size_t)sent;
	else if (errno != EAGAIN)
		fd_close(&console->viewer);
}

void console_drain(struct console *console, const char *log_dir)
{
	for (int i = 0; i < MOST_LAST_READS && console->master >= 0 && console_read(console, log_dir); i++)
		continue;
	if (console_is_behind(console))
		fcntl(console->viewer, F_SETPIPE_SZ, MOST_LAST_READS * CHUNK);
	console_feed(console);
}

void console_close(struct console *console, const char *log_dir)
{
	console_drain(console, log_dir);
	fd_close(&console->master);
	fd_close(&console->viewer);
}
