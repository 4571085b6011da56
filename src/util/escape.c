/* Text from a box, made harmless for a terminal. */
#include "box/escape.h"

#include <string.h>

#define MOST_LISTED 6

static bool is_harmful(uint32_t point)
{
	return point < 0x20 || (point >= 0x7f && point < 0xa0) || unicode_is_invisible(point);
}

void escape_text(struct buf *out, const char *text, size_t length)
{
	size_t plain = 0;

	for (size_t at = 0; at < length;) {
		uint32_t point;
		size_t size = utf8_decode(text + at, length - at, &point);

		if (size && (point == '\n' || point == '\t' || !is_harmful(point))) {
			at += size;
			continue;
		}
		buf_add(out, text + plain, at - plain);
		if (size > 1)
			buf_printf(out, "<U+%04X>", point);
		else if (size)
			buf_printf(out, "^%c", (char)(point ^ 0x40));
		else
			buf_printf(out, "<%02X>", (unsigned char)text[at]);
		at += size ? size : 1;
		plain = at;
	}
	buf_add(out, text + plain, length - plain);
}

char *escape_name(const char *name)
{
	static const char special[] = "\n\t\r\"\\", letters[] = "ntr\"\\";
	cleanup_buf struct buf inner = { 0 };
	size_t length = strlen(name);

	for (size_t at = 0; at < length;) {
		uint32_t point;
		size_t size = utf8_decode(name + at, length - at, &point);
		const char *known = strchr(special, name[at]);
		bool plain = size && !known && !is_harmful(point);

		if (plain)
			buf_add(&inner, name + at, size);
		else if (known)
			buf_printf(&inner, "\\%c", letters[known - special]);
		else
			buf_printf(&inner, "\\%03o", (unsigned char)name[at]);
		at += plain ? size : 1;
	}
	return inner.length == length ? xstrdup(name) : xformat("\"%s\"", buf_text(&inner));
}

char *escape_as_git(const char *path)
{
	static const char special[] = "\a\b\t\n\v\f\r\"\\", letters[] = "abtnvfr\"\\";
	cleanup_buf struct buf text = { 0 };

	for (const char *c = path; *c; c++) {
		const char *found = strchr(special, *c);

		if (found)
			buf_printf(&text, "\\%c", letters[found - special]);
		else if ((unsigned char)*c < ' ' || *c == '\177')
			buf_printf(&text, "\\%03o", (unsigned)*c);
		else
			buf_add(&text, c, 1);
	}
	return text.length == strlen(path) ? xstrdup(path) : xformat("\"%s\"", buf_text(&text));
}

char *escape_list(const struct strv *names)
{
	cleanup_strv struct strv first = { 0 };

	for (size_t i = 0; i < names->count && i < MOST_LISTED; i++)
		strv_add_owned(&first, escape_name(names->items[i]));
	if (names->count > MOST_LISTED)
		strv_addf(&first, "and %zu more", names->count - MOST_LISTED);
	return strv_join(&first, ", ");
}
