/* The command line's terminal: notices, colour, questions, the pager and progress. */
#pragma once

#include <stdio.h>

#include "box/escape.h"
#include "box/json.h"
#include "box/notice.h"
#include "box/output.h"

enum color_mode {
	COLOR_AUTO,
	COLOR_ALWAYS,
	COLOR_NEVER
};

/* -1 unless the word (or NULL) is auto, always or never. */
int color_mode_of(const char *word);
void term_configure(bool quiet, enum color_mode color);
/* No colour from here on, unless --color has asked for it. */
void term_prefer_plain(void);
bool term_quiet(void);
bool term_colored(FILE *stream);
/* `code` if the stream takes colour, else "". */
const char *term_color(FILE *stream, const char *code);
/* Whether the user reads the stream on a terminal, directly or through the pager. */
bool term_is_screen(FILE *stream);
struct output term_output(FILE *stream);
/* Whether a question can be asked. */
bool term_interactive(void);

/* Shows notices on standard error, with control characters escaped. -q silences all but warnings. */
extern const struct listener term_listener;
/* Prints it on standard output as ASCII, and drops the reference. */
void json_print(json_t *value);
/* Returns one of the letters in `choices`; the first for an empty line or the end of input. */
PRINTF(2) char term_choose(const char *choices, const char *format, ...);
/* No, unless the user says yes. */
PRINTF(1) bool term_confirm(const char *format, ...);

/* Sends standard output, and standard error if it is a terminal, through a shell command run in `dir`. */
void term_pager_start(const char *command, const char *dir);
/* Flushes standard output. False if it could not all be written, or its reader has left some of it. */
bool term_output_was_read(void);
/* Waits for it. Fails if it has failed, or if output without it could not be written. */
int term_pager_end(struct error *err);

/* Shows only on a terminal, and only once the work has taken a moment. */
void term_progress(const struct progress *work);
void term_progress_end(void);
