#include <errno.h>
#include <stdlib.h>
#include <string.h>

#include "box/text.h"

bool str_equal(const char *a, const char *b)
{
	return a && b ? strcmp(a, b) == 0 : a == b;
}

bool str_is_blank(const char *text)
{
	return !text[strspn(text, " \t\r\n")];
}

bool str_starts(const char *text, const char *prefix)
{
	return strncmp(text, prefix, strlen(prefix)) == 0;
}

bool str_ends(const char *text, const char *suffix)
{
	size_t length = strlen(text), tail = strlen(suffix);

	return length >= tail && strcmp(text + length - tail, suffix) == 0;
}

bool str_to_number(const char *text, long long min, long long max, long long *number)
{
	if (!*text || text[strspn(text, "0123456789")])
		return false;
	errno = 0;
	*number = strtoll(text, NULL, 10);
	return errno == 0 && *number >= min && *number <= max;
}

bool str_is_name(const char *text)
{
	return *text && *text != '.' && *text != '-' && !text[strspn(text, NAME_CHARACTERS)];
}

/* FNV-1a. */
uint64_t str_hash(const char *text)
{
	uint64_t hash = 0xcbf29ce484222325U;

	for (; *text; text++)
		hash = (hash ^ (unsigned char)*text) * 0x100000001b3U;
	return hash;
}

#define LONGEST_COMPARED 64

static size_t least(size_t a, size_t b)
{
	return a < b ? a : b;
}

/* Edits from one to the other, where swapping two neighbours counts as one. */
static size_t distance(const char *a, const char *b)
{
	size_t rows = strnlen(a, LONGEST_COMPARED), columns = strnlen(b, LONGEST_COMPARED);
	size_t cost[LONGEST_COMPARED + 1][LONGEST_COMPARED + 1] = { 0 };

	for (size_t i = 0; i <= rows; i++) {
		for (size_t j = 0; j <= columns; j++) {
			if (!i || !j) {
				cost[i][j] = i + j;
				continue;
			}
			cost[i][j] = least(least(cost[i - 1][j], cost[i][j - 1]) + 1,
					   cost[i - 1][j - 1] + (a[i - 1] != b[j - 1]));
			if (i > 1 && j > 1 && a[i - 1] == b[j - 2] && a[i - 2] == b[j - 1])
				cost[i][j] = least(cost[i][j], cost[i - 2][j - 2] + 1);
		}
	}
	return cost[rows][columns];
}

const char *str_closest(const char *text, const struct strv *candidates)
{
	size_t best = strlen(text) > 4 ? 3 : 2;
	const char *closest = NULL;

	strv_each (candidate, candidates) {
		size_t edits =
			strlen(text) > 2 && str_starts(*candidate, text) ? 1 : distance(text, *candidate);

		if (edits < best) {
			best = edits;
			closest = *candidate;
		}
	}
	return closest;
}

bool error_suggest(struct error *err, const char *text, const struct strv *candidates)
{
	const char *closest = str_closest(text, candidates);

	if (closest)
		error_hint(err, "Did you mean '%s'?", closest);
	return closest != NULL;
}

const char *str_plural(size_t count)
{
	return count == 1 ? "" : "s";
}

char *str_size(uint64_t bytes)
{
	static const char *const units[] = { "kB", "MB", "GB", "TB" };
	double size = (double)bytes / 1000;
	size_t unit = 0;

	if (bytes < 1000)
		return xformat("%u B", (unsigned)bytes);
	for (; size >= 1000 && unit + 1 < COUNT(units); unit++)
		size /= 1000;
	return xformat("%.*f %s", size < 10 ? 1 : 0, size, units[unit]);
}

char *str_duration(int64_t seconds)
{
	if (seconds < 60)
		return xformat("%ds", seconds < 0 ? 0 : (int)seconds);
	if (seconds < 3600)
		return xformat("%dm", (int)(seconds / 60));
	if (seconds < 2 * 86400)
		return xformat("%dh", (int)(seconds / 3600));
	return xformat("%dd", (int)(seconds / 86400));
}

char *str_shell_quote(const char *text)
{
	static const char plain[] =
		"abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_-+=./:,@%";
	struct buf quoted = { 0 };

	if (*text && !text[strspn(text, plain)])
		return xstrdup(text);
	buf_puts(&quoted, "'");
	for (; *text; text++) {
		if (*text == '\'')
			buf_puts(&quoted, "'\\''");
		else
			buf_add(&quoted, text, 1);
	}
	buf_puts(&quoted, "'");
	return buf_take(&quoted);
}

size_t utf8_decode(const char *text, size_t length, uint32_t *point)
{
	static const uint32_t lowest[] = { 0, 0, 0x80, 0x800, 0x10000 };
	const unsigned char *bytes = (const unsigned char *)text;

	*point = bytes[0];
	if (bytes[0] < 0x80)
		return 1;
	size_t size = bytes[0] >= 0xf0 ? 4 : bytes[0] >= 0xe0 ? 3 : 2;

	if (bytes[0] < 0xc0 || bytes[0] > 0xf4 || size > length)
		return 0;
	*point &= 0x7fU >> size;
	for (size_t i = 1; i < size; i++) {
		if ((bytes[i] & 0xc0) != 0x80)
			return 0;
		*point = *point << 6 | (bytes[i] & 0x3f);
	}
	return *point < lowest[size] || *point > 0x10ffff || (*point >= 0xd800 && *point < 0xe000) ? 0 : size;
}

bool unicode_is_invisible(uint32_t point)
{
	static const uint32_t ranges[][2] = {
		{ 0x00ad, 0x00ad }, { 0x061c, 0x061c }, { 0x115f, 0x1160 },   { 0x180e, 0x180e },
		{ 0x200b, 0x200f }, { 0x2028, 0x202e }, { 0x2060, 0x2069 },   { 0x3164, 0x3164 },
		{ 0xfeff, 0xfeff }, { 0xffa0, 0xffa0 }, { 0xe0000, 0xe01ef },
	};

	for (size_t i = 0; i < COUNT(ranges) && point >= ranges[i][0]; i++)
		if (point <= ranges[i][1])
			return true;
	return false;
}

char *str_valid_utf8(const char *text)
{
	struct buf valid = { 0 };

	for (size_t left = strlen(text); left;) {
		uint32_t point;
		size_t size = utf8_decode(text, left, &point);

		if (size)
			buf_add(&valid, text, size);
		else
			buf_puts(&valid, "\xef\xbf\xbd");
		size += !size;
		text += size;
		left -= size;
	}
	return buf_take(&valid);
}
