#include "box/term_keys.h"

#include <ctype.h>
#include <errno.h>
#include <poll.h>
#include <signal.h>
#include <termios.h>
#include <unistd.h>

#define ESCAPE '\033'
/* For the rest of what one key sends, which a slow connection may hold up. */
#define SEQUENCE_MS 300

/* 1, 0 at the end, or -1. */
static int read_byte(char *byte)
{
	ssize_t got = TEMP_FAILURE_RETRY(read(STDIN_FILENO, byte, 1));

	/* A terminal that was closed reads as an end too, and then answers nothing else. */
	return got == 0 && !isatty(STDIN_FILENO) && errno == EIO ? -1 : (int)got;
}

static int read_line(struct buf *answer)
{
	bool any = false;
	char byte;
	int status;

	while ((status = read_byte(&byte)) > 0 && byte != '\n') {
		any = true;
		if (byte && (answer->length || !isspace((unsigned char)byte)))
			buf_add(answer, &byte, 1);
	}
	while (answer->length && isspace((unsigned char)answer->data[answer->length - 1]))
		answer->data[--answer->length] = '\0';
	/* Some programs start a UTF-8 file with this mark. */
	if (str_starts(buf_text(answer), "\xef\xbb\xbf"))
		buf_drop(answer, 3);
	return status < 0 ? -1 : status || any;
}

/* An arrow key ends in a letter, which must not pass for an answer. */
static void skip_sequence(void)
{
	char byte;

	for (size_t i = 0; poll(&(struct pollfd){ STDIN_FILENO, POLLIN, 0 }, 1, SEQUENCE_MS) > 0; i++)
		if (read_byte(&byte) <= 0 || (i ? byte >= '@' && byte != '[' : byte != '[' && byte != 'O'))
			return;
}

/* The keys that send signals are read like others, so that the terminal is as it was when one acts. */
static int read_key(const struct termios *usual, struct buf *answer)
{
	static const int signals[][2] = { { VINTR, SIGINT }, { VQUIT, SIGQUIT }, { VSUSP, SIGTSTP } };
	struct termios raw = *usual;
	char key = 0;

	raw.c_lflag &= ~(tcflag_t)(ICANON | ECHO | ISIG);
	raw.c_cc[VMIN] = 1;
	raw.c_cc[VTIME] = 0;
	if (tcsetattr(STDIN_FILENO, TCSANOW, &raw) < 0)
		return -1;
	int status = read_byte(&key);

	if (key == ESCAPE)
		skip_sequence();
	tcsetattr(STDIN_FILENO, TCSANOW, usual);
	if (status <= 0 || (cc_t)key == usual->c_cc[VEOF])
		return status < 0 ? -1 : 0;
	for (size_t i = 0; key && i < COUNT(signals); i++)
		if ((cc_t)key == usual->c_cc[signals[i][0]])
			kill(0, signals[i][1]);
	if (isgraph((unsigned char)key))
		buf_add(answer, &key, 1);
	return 1;
}

int term_read_answer(bool single_key, struct buf *answer, struct error *err)
{
	struct termios usual;

	buf_clear(answer);
	int status = single_key && tcgetattr(STDIN_FILENO, &usual) == 0 ? read_key(&usual, answer)
									: read_line(answer);

	return status < 0 ? error_sys(err, "cannot read your answer") : status;
}
