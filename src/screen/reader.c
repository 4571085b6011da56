/* Runs box-screen, and trusts what comes back no more than what went in. */
#include <errno.h>
#include <poll.h>
#include <sys/socket.h>

#include "box/escape.h"
#include "box/screen.h"

#define CHUNK 65536
#define LONGEST_CHARACTER 4
#define LARGEST_DRAWING (32 << 20)

static int start(struct screen_reader *reader, const char *words, struct error *err)
{
	cleanup_free char *program = proc_libexec("box-screen", err);
	cleanup_strv struct strv argv = { 0 };

	if (!program)
		return -1;
	strv_add(&argv, program);
	strv_split(&argv, words, " ");
	return proc_partner_start(&(struct proc){ .argv = (const char *const *)argv.items },
				  &reader->emulator, err);
}

static int refuse(struct error *err)
{
	return error_set(err, "the output takes more time or room to draw than any program's should");
}

/* Unless `all` has come, the last character may be incomplete. */
static void pass_on(struct screen_reader *reader, bool all)
{
	cleanup_buf struct buf safe = { 0 };
	const char *text = buf_text(&reader->received);
	size_t length = reader->received.length, end = length;

	while (!all && end && length - end < LONGEST_CHARACTER && (text[end - 1] & 0x80))
		if (text[--end] & 0x40)
			break;
	escape_text(&safe, text, end);
	buf_drop(&reader->received, end);
	if (safe.length)
		reader->sink(reader->context, &safe);
}

/* Returns what recv does. */
static ssize_t receive(struct screen_reader *reader, int flags)
{
	ssize_t got =
		recv(fileno(reader->emulator.answers), buf_reserve(&reader->received, CHUNK), CHUNK, flags);

	if (got > 0)
		buf_grew(&reader->received, (size_t)got);
	if (got > 0 && reader->sink)
		pass_on(reader, false);
	return reader->received.length > LARGEST_DRAWING ? 0 : got;
}

int screen_reader_open(struct screen_reader *reader, int rows, bool follow, screen_text_sink *sink,
		       void *context, struct error *err)
{
	cleanup_free char *words = xformat("%s %d", follow ? "follow" : "text", rows);

	reader->sink = sink;
	reader->context = context;
	return start(reader, words, err);
}

int screen_reader_feed(struct screen_reader *reader, const char *output, size_t length, struct error *err)
{
	int emulator = fileno(reader->emulator.answers);

	for (;;) {
		ssize_t got = receive(reader, MSG_DONTWAIT);

		if (got > 0)
			continue;
		if (got == 0 || errno != EAGAIN)
			return refuse(err);
		if (!length)
			return 0;
		ssize_t sent = send(emulator, output, length, MSG_DONTWAIT | MSG_NOSIGNAL);

		if (sent < 0 && errno != EAGAIN)
			return refuse(err);
		if (sent < 0) {
			poll(&(struct pollfd){ emulator, POLLIN | POLLOUT, 0 }, 1, -1);
			continue;
		}
		output += sent;
		length -= (size_t)sent;
	}
}

int screen_reader_finish(struct screen_reader *reader, struct error *err)
{
	int emulator = fileno(reader->emulator.answers);

	shutdown(emulator, SHUT_WR);
	while (receive(reader, 0) > 0)
		continue;
	shutdown(emulator, SHUT_RD);
	if (reader->sink)
		pass_on(reader, true);
	int status = proc_wait(reader->emulator.pid);

	reader->emulator.pid = 0;
	return status ? refuse(err) : 0;
}

void screen_reader_close(struct screen_reader *reader)
{
	proc_partner_end(&reader->emulator);
	buf_free(&reader->received);
}

int screen_redraw(const char *output, size_t length, struct winsize then, struct winsize now, struct buf *out,
		  struct error *err)
{
	cleanup_screen_reader struct screen_reader reader = { 0 };
	cleanup_free char *words =
		xformat("draw %d %d %d %d", then.ws_row, then.ws_col, now.ws_row, now.ws_col);

	if (start(&reader, words, err) < 0 || screen_reader_feed(&reader, output, length, err) < 0 ||
	    screen_reader_finish(&reader, err) < 0)
		return -1;
	buf_add(out, buf_text(&reader.received), reader.received.length);
	return 0;
}
