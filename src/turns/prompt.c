/* What the user gives an agent to read. */
#include <errno.h>
#include <string.h>

#include "box/fs.h"
#include "box/turns.h"

#define BYTE_ORDER_MARK "\xef\xbb\xbf"
#define MODEL_LIMIT 256

static int too_long(const char *what, struct error *err)
{
	error_usage(err, "%s is longer than %d KiB", what, PROMPT_LIMIT >> 10);
	return error_hint(err, "Put the text in a file with 'box cp', and tell the agent to read that.");
}

static int check_encoding(const char *what, const char *text, size_t length, struct error *err)
{
	size_t line = 1;

	for (size_t at = 0, size; at < length; at += size) {
		uint32_t point = 0;

		size = utf8_decode(text + at, length - at, &point);
		if (!size || !point) {
			error_usage(err, "%s is not UTF-8 text: line %zu has the byte 0x%02x", what, line,
				    (unsigned char)text[at]);
			return error_hint(err, "If it is UTF-16 or another encoding, save it as UTF-8.");
		}
		line += point == '\n';
	}
	return 0;
}

int prompt_check(const char *what, const char *text, struct error *err)
{
	if (strlen(text) > PROMPT_LIMIT)
		return too_long(what, err);
	if (str_is_blank(text))
		return error_usage(err, "%s is empty", what);
	return check_encoding(what, text, strlen(text), err);
}

char *prompt_read(const char *what, int fd, struct error *err)
{
	cleanup_buf struct buf raw = { 0 }, text = { 0 };

	/* With room for a carriage return on every line. */
	if (fs_read_all(fd, 2 * PROMPT_LIMIT, &raw) < 0) {
		if (errno == EFBIG)
			too_long(what, err);
		else
			error_sys(err, "cannot read %s", what);
		return NULL;
	}
	if (check_encoding(what, raw.data, raw.length, err) < 0)
		return NULL;
	const char *start = buf_text(&raw);

	for (const char *at = start + (str_starts(start, BYTE_ORDER_MARK) ? strlen(BYTE_ORDER_MARK) : 0); *at;
	     at++)
		if (!str_starts(at, "\r\n"))
			buf_add(&text, *at == '\r' ? "\n" : at, 1);
	while (text.length && text.data[text.length - 1] == '\n')
		text.data[--text.length] = '\0';
	return prompt_check(what, buf_text(&text), err) < 0 ? NULL : buf_take(&text);
}

/* Providers use all sorts of punctuation, as in claude-opus[1m], a/b:free and ARNs. */
int prompt_check_model(const char *model, struct error *err)
{
	bool plain = *model && *model != '-' && strlen(model) <= MODEL_LIMIT;

	for (const char *at = model; plain && *at; at++)
		plain = *at >= ' ' && *at <= '~';
	return plain ? 0 : error_usage(err, "--model takes a model's name, not '%.*s'", MODEL_LIMIT, model);
}
