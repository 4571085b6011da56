/* Messages, colour and questions. */
#include "box/term.h"

#include <ctype.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

/* The process has one terminal, so its settings are global. */
static struct {
	bool quiet;
	enum color_mode color;
} term;

int color_mode_of(const char *word)
{
	static const char *const modes[] = {
		[COLOR_AUTO] = "auto", [COLOR_ALWAYS] = "always", [COLOR_NEVER] = "never"
	};

	for (size_t mode = 0; mode < COUNT(modes); mode++)
		if (str_equal(word, modes[mode]))
			return (int)mode;
	return -1;
}

void term_configure(bool quiet, enum color_mode color)
{
	term.quiet = quiet;
	term.color = color;
}

void term_prefer_plain(void)
{
	if (term.color == COLOR_AUTO)
		term.color = COLOR_NEVER;
}

bool term_quiet(void)
{
	return term.quiet;
}

bool term_colored(FILE *stream)
{
	const char *no_color = getenv("NO_COLOR");

	if (term.color != COLOR_AUTO)
		return term.color == COLOR_ALWAYS;
	return !(no_color && *no_color) && !str_equal(getenv("TERM"), "dumb") && term_is_screen(stream);
}

const char *term_color(FILE *stream, const char *code)
{
	return term_colored(stream) ? code : "";
}

struct output term_output(FILE *stream)
{
	return (struct output){ .stream = stream,
				.screen = term_is_screen(stream),
				.color = term_colored(stream) };
}

bool term_interactive(void)
{
	return isatty(STDIN_FILENO) && isatty(STDERR_FILENO);
}

static void say(const char *prefix, const char *text, const char *end)
{
	cleanup_buf struct buf line = { 0 };

	term_progress_end();
	escape_text(&line, text, strlen(text));
	fflush(stdout);
	fprintf(stderr, "%s%s%s", prefix, buf_text(&line), end);
}

static void on_notice(void *context, const struct notice *notice)
{
	cleanup_strv struct strv lines = { 0 };

	(void)context;
	if (notice->level == NOTICE_INFO && term.quiet)
		return;
	say(notice->level == NOTICE_WARNING ? "box: " : "", notice->text, "\n");
	if (notice->hint)
		strv_split(&lines, notice->hint, "\n");
	strv_each (line, &lines)
		say("     ", *line, "\n");
}

static void on_progress(void *context, const struct progress *progress)
{
	(void)context;
	if (!progress->label)
		term_progress_end();
	else if (!term.quiet)
		term_progress(progress);
}

static void on_flush(void *context)
{
	(void)context;
	fflush(stdout);
}

const struct listener term_listener = { .notice = on_notice, .progress = on_progress, .flush = on_flush };

/* Reads byte by byte, so that what the user types next is left for whatever runs next. */
static char read_answer(const char *choices)
{
	char first = 0, byte = 0;

	while (read(STDIN_FILENO, &byte, 1) == 1 && byte != '\n')
		if (!first && !isspace((unsigned char)byte))
			first = (char)tolower((unsigned char)byte);
	if (byte != '\n') {
		fputc('\n', stderr);
		return choices[0];
	}
	if (first && strchr(choices, first))
		return first;
	return choices[0];
}

char term_choose(const char *choices, const char *format, ...)
{
	va_list args;

	va_start(args, format);
	cleanup_free char *text = xvformat(format, args);

	va_end(args);
	say("", text, " ");
	return read_answer(choices);
}

bool term_confirm(const char *format, ...)
{
	va_list args;

	va_start(args, format);
	cleanup_free char *text = xvformat(format, args);

	va_end(args);
	return term_choose("ny", "%s [y/N]", text) == 'y';
}

void json_print(json_t *value)
{
	json_dumpf(value, stdout, JSON_ENSURE_ASCII);
	putchar('\n');
	json_decref(value);
}
