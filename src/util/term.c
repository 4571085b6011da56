#include "box/term.h"

#include <ctype.h>
#include <fcntl.h>
#include <signal.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "box/proc.h"

/* The process has one terminal, so this is the one piece of global state. */
static struct {
	bool quiet;
	enum color_mode color;
	pid_t pager;
	int saved[3]; /* the streams that the pager has replaced */
	int64_t progress_due;
	bool progress_shown;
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

bool term_quiet(void)
{
	return term.quiet;
}

bool term_is_screen(FILE *stream)
{
	int fd = fileno(stream);

	return (term.pager && fd >= 0 && fd < 3 && term.saved[fd]) || isatty(fd);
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

bool term_interactive(void)
{
	return isatty(STDIN_FILENO) && isatty(STDERR_FILENO);
}

__attribute__((format(printf, 2, 0))) static void say(const char *prefix, const char *format, va_list args,
						      const char *end)
{
	cleanup_buf struct buf line = { 0 };
	cleanup_free char *text = NULL;

	if (vasprintf(&text, format, args) < 0) {
		text = NULL;
		return;
	}
	term_progress_end();
	term_escape(&line, text, strlen(text));
	fflush(stdout);
	fprintf(stderr, "%s%s%s", prefix, buf_text(&line), end);
}

void term_notice(const char *format, ...)
{
	va_list args;

	va_start(args, format);
	if (!term.quiet)
		say("", format, args, "\n");
	va_end(args);
}

void term_warn(const char *format, ...)
{
	va_list args;

	va_start(args, format);
	say("box: ", format, args, "\n");
	va_end(args);
}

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
	say("", format, args, " ");
	va_end(args);
	return read_answer(choices);
}

bool term_confirm(const char *format, ...)
{
	va_list args;

	va_start(args, format);
	say("", format, args, " [y/N] ");
	va_end(args);
	return read_answer("ny") == 'y';
}

void term_pager_start(const char *command)
{
	int ends[2];

	if (term.pager || pipe2(ends, O_CLOEXEC) < 0)
		return;
	cleanup_close int reader = ends[0], writer = ends[1];

	fflush(stdout);
	pid_t pid = fork();

	if (pid == 0) {
		setenv("LESS", "FRX", 0);
		setenv("LV", "-c", 0);
		dup2(reader, STDIN_FILENO);
		execl("/bin/sh", "sh", "-c", command, (char *)NULL);
		_exit(127);
	}
	if (pid < 0)
		return;
	term.pager = pid;
	/* Quitting the pager early is no failure, and Ctrl-C belongs to the pager. */
	signal(SIGPIPE, SIG_IGN);
	signal(SIGINT, SIG_IGN);
	for (int fd = STDOUT_FILENO; fd <= STDERR_FILENO; fd++) {
		if (fd == STDERR_FILENO && !isatty(fd))
			continue;
		term.saved[fd] = fcntl(fd, F_DUPFD_CLOEXEC, 3);
		dup2(writer, fd);
	}
}

void term_pager_end(void)
{
	if (!term.pager)
		return;
	fflush(stdout);
	for (int fd = STDOUT_FILENO; fd <= STDERR_FILENO; fd++) {
		if (term.saved[fd] > 0) {
			dup2(term.saved[fd], fd);
			close(term.saved[fd]);
		}
		term.saved[fd] = 0;
	}
	proc_wait(term.pager);
	term.pager = 0;
	clearerr(stdout);
	signal(SIGPIPE, SIG_DFL);
	signal(SIGINT, SIG_DFL);
}

void term_progress(const char *label, uint64_t done, uint64_t total)
{
	static const char full[] = "##############################";
	const int width = (int)sizeof(full) - 1;
	int64_t now = proc_now_ms();

	if (!term.progress_due)
		term.progress_due = now + 500;
	if (now < term.progress_due || term.quiet || !isatty(STDERR_FILENO))
		return;
	term.progress_due = now + 100;
	term.progress_shown = true;
	if (!total) {
		fprintf(stderr, "\r%s %llu\033[K", label, (unsigned long long)done);
		return;
	}
	int percent = done >= total ? 100 : (int)(done * 100 / total);

	fprintf(stderr, "\r%s [%-*.*s] %3d%%\033[K", label, width, percent * width / 100, full, percent);
}

void term_progress_end(void)
{
	if (term.progress_shown)
		fputs("\r\033[K", stderr);
	term.progress_shown = false;
	term.progress_due = 0;
}
