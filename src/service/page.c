/* Cuts text into pages. A page is valid UTF-8, with whatever could hide or steer spelled out. */
#include <string.h>

#include "box/escape.h"
#include "box/service.h"

#define LONGEST_CHARACTER 4

static bool continues_character(char byte)
{
	return ((unsigned char)byte & 0xc0) == 0x80;
}

/* Near `at`, in the direction of `step`. */
static size_t character_edge(const char *text, size_t at, int step)
{
	for (int i = 1; i < LONGEST_CHARACTER && continues_character(text[at]); i++)
		at += (size_t)step;
	return at;
}

static bool add_if_it_fits(struct buf *page, const char *text, size_t length)
{
	cleanup_buf struct buf escaped = { 0 };

	escape_text(&escaped, text, length);
	if (escaped.length <= PAGE_LIMIT)
		buf_add(page, buf_text(&escaped), escaped.length);
	return escaped.length <= PAGE_LIMIT;
}

size_t page_from_start(struct buf *page, const char *text, size_t length)
{
	for (size_t most = PAGE_LIMIT;; most /= 2) {
		size_t end = length;

		if (length > most) {
			const char *line = memrchr(text + most / 2, '\n', most / 2);

			end = line ? (size_t)(line - text) + 1 : character_edge(text, most, -1);
		}
		if (add_if_it_fits(page, text, end))
			return end;
	}
}

size_t page_from_end(struct buf *page, const char *text, size_t length)
{
	for (size_t most = PAGE_LIMIT;; most /= 2) {
		size_t start = 0;

		if (length > most) {
			const char *line = memchr(text + length - most, '\n', most / 2);

			start = line ? (size_t)(line - text) + 1 : character_edge(text, length - most, 1);
		}
		if (add_if_it_fits(page, text + start, length - start))
			return length - start;
	}
}
