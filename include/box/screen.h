/*
 * What a terminal would make of a command's output. The output is hostile and the library is slow to load, so
 * the emulation runs in the program box-screen, which can do nothing but read and write, within a limit of
 * time.
 */
#pragma once

#include <sys/ioctl.h>

#include "box/proc.h"

/* Appends what brings a terminal of the size `now` to where `output` left one of the size `then`. */
int screen_redraw(const char *output, size_t length, struct winsize then, struct winsize now, struct buf *out,
		  struct error *err);

/* Gets a piece of valid UTF-8 with no control character but newlines. */
typedef void screen_text_sink(void *context, const struct buf *text);

/* Turns output into lines of text. Starts as { 0 }. */
struct screen_reader {
	struct proc_partner emulator;
	struct buf received;
	screen_text_sink *sink;
	void *context;
};
#define cleanup_screen_reader CLEANUP(screen_reader_close)

/* A line is passed on when it leaves the screen or, with `follow`, as soon as it has stopped changing. */
int screen_reader_open(struct screen_reader *reader, int rows, bool follow, screen_text_sink *sink,
		       void *context, struct error *err);
/* Also passes on the text that is ready by now, so it is worth a call with no output. */
int screen_reader_feed(struct screen_reader *reader, const char *output, size_t length, struct error *err);
/* Passes on the rest. */
int screen_reader_finish(struct screen_reader *reader, struct error *err);
void screen_reader_close(struct screen_reader *reader);

/* All of box-screen. Returns its status. */
int screen_main(char **argv, int input, int output);
