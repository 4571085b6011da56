/* Facts that follow from a name or from bytes alone. */
#include <ctype.h>
#include <string.h>
#include <strings.h>

#include "box/verdict.h"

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

/* Case folding skips invisible characters; NTFS skips final dots and spaces, and has short names. */
bool name_is_dot_git(const char *name, size_t length)
{
	char folded[8];
	size_t used = 0;

	for (size_t at = 0; at < length && name[at] != ':';) {
		uint32_t point;
		size_t size = utf8_decode(name + at, length - at, &point);
		bool skipped = size && (unicode_is_invisible(point) || (point >= 0x206a && point <= 0x206f));

		if (!skipped && used < sizeof(folded) - 1)
			folded[used++] = (char)tolower((unsigned char)name[at]);
		else if (!skipped && name[at] != '.' && name[at] != ' ')
			return false;
		at += size ? size : 1;
	}
	while (used && (folded[used - 1] == '.' || folded[used - 1] == ' '))
		used--;
	folded[used] = '\0';
	return str_equal(folded, ".git") || str_equal(folded, "git~1");
}

void facts_from_name(struct facts *facts, const char *path)
{
	static const struct {
		const char *name;
		enum fact fact;
	} names[] = {
		{ ".venv", FACT_VENV },
		{ "__pycache__", FACT_BYTECODE },
		{ "node_modules", FACT_NODE_MODULES },
	};

	for (const char *part = path;; part++) {
		size_t length = strcspn(part, "/\\"), end = (size_t)(part - path) + length;
		size_t dir = path[end] == '/' ? end : 0;

		if (name_is_dot_git(part, length))
			facts_add(facts, FACT_IN_GIT, dir);
		array_each (known, names, COUNT(names))
			if (strlen(known->name) == length && strncasecmp(part, known->name, length) == 0)
				facts_add(facts, known->fact, dir);
		part += length;
		if (!*part)
			break;
	}
	const char *extension = strrchr(path, '.');

	if (extension && (strcasecmp(extension, ".pyc") == 0 || strcasecmp(extension, ".pyo") == 0))
		facts_add(facts, FACT_BYTECODE, 0);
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

static size_t count_invisibles(const struct buf *content)
{
	size_t count = 0;

	for (size_t at = 0; at < content->length; at++) {
		uint32_t point;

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
