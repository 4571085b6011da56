#include "box/facts.h"

#include <string.h>

void facts_add(struct facts *facts, enum fact fact, size_t dir_length)
{
	/* The outermost directory is the one that counts. */
	if (!facts_have(facts, fact))
		facts->dir[fact] = (uint16_t)dir_length;
	facts->set |= 1U << fact;
}

void facts_remove(struct facts *facts, enum fact fact)
{
	facts->set &= ~(1U << fact);
}

bool facts_have(const struct facts *facts, enum fact fact)
{
	return facts->set & (1U << fact);
}

/* Git looks at the first 8000 bytes only, which a program can fill with text. */
bool content_is_binary(const struct buf *content)
{
	return memchr(buf_text(content), '\0', content->length) != NULL;
}

static size_t count_lines_starting(const struct buf *content, const char *prefix)
{
	const char *start = buf_text(content), *end = start + content->length;
	size_t count = 0;

	for (const char *at = start; (at = memmem(at, (size_t)(end - at), prefix, strlen(prefix))); at++)
		count += at == start || at[-1] == '\n';
	return count;
}

bool content_has_new_markers(const struct buf *before, const struct buf *after)
{
	size_t opening = count_lines_starting(after, "<<<<<<< ");

	return opening && opening > count_lines_starting(before, "<<<<<<< ") &&
	       count_lines_starting(after, ">>>>>>> ");
}

static bool is_ascii_word(const char *bytes)
{
	uint64_t word;

	memcpy(&word, bytes, sizeof(word));
	return !(word & 0x8080808080808080U);
}

static size_t count_invisibles(const struct buf *content)
{
	size_t count = 0;

	for (size_t at = 0; at < content->length; at++) {
		uint32_t point;

		while (at + sizeof(uint64_t) < content->length && is_ascii_word(content->data + at))
			at += sizeof(uint64_t);
		/* A byte-order mark belongs at the start. */
		if ((unsigned char)content->data[at] >= 0xc0 &&
		    utf8_decode(content->data + at, content->length - at, &point))
			count += unicode_is_invisible(point) && !(at == 0 && point == 0xfeff);
	}
	return count;
}

bool content_has_new_invisibles(const struct buf *before, const struct buf *after)
{
	size_t count = count_invisibles(after);

	return count && count > count_invisibles(before);
}
