/*
 * INI text to entries. inih tells comments from keys and finds the values, but it cuts a line at 200 bytes
 * and a section's name at 50, both of which a path can pass. So it is shown only the start of each line,
 * and values and section names are taken from the whole line.
 */
#include <ctype.h>
#include <ini.h>
#include <stdlib.h>
#include <string.h>

#include "box/config.h"

#define BYTE_ORDER_MARK "\xef\xbb\xbf"
#define BLANKS " \t"

static const struct section_kind {
	enum config_section section;
	const char *name;
	const char *subject; /* what must follow the name, or NULL */
} section_kinds[] = {
	{ SECTION_BOX, "box", NULL },
	{ SECTION_PROJECT, "project", "PATH" },
	{ SECTION_AGENT, "agent", "NAME" },
};

struct parser {
	struct config *config;
	const char *unread;
	char *line; /* whole, but for its indentation, comment and end */
	const char *shown; /* inih's copy of its start */
	unsigned number;
	const struct section_kind *section;
	char *subject;
	struct error *err;
	bool failed;
};

static bool is_quote(char c)
{
	return c == '"' || c == '\'';
}

/* A comment starts at a word that starts with # or ;, outside quotes. */
static void cut_comment(char *line)
{
	char *end = line;

	for (; *end; end++) {
		bool starts_word = end == line || isblank((unsigned char)end[-1]);
		char *closing =
			is_quote(*end) && (starts_word || end[-1] == '=') ? strchr(end + 1, *end) : NULL;

		if (closing)
			end = closing;
		else if (starts_word && (*end == '#' || *end == ';'))
			break;
	}
	while (end > line && isblank((unsigned char)end[-1]))
		end--;
	*end = '\0';
}

static void next_line(struct parser *parser)
{
	const char *start = parser->unread + strspn(parser->unread, BLANKS);
	const char *end = start + strcspn(start, "\r\n");

	free(parser->line);
	parser->line = xstrndup(start, (size_t)(end - start));
	cut_comment(parser->line);
	parser->unread = end + (str_starts(end, "\r\n") ? 2 : *end ? 1 : 0);
	parser->number++;
}

static int unknown_section(const char *name, struct error *err)
{
	cleanup_strv struct strv names = { 0 };

	array_each (kind, section_kinds, COUNT(section_kinds))
		strv_add(&names, kind->name);
	error_set(err, "unknown section '%s'", name);
	if (error_suggest(err, name, &names))
		return -1;
	return error_hint(err, "The sections are [box], [project PATH] and [agent NAME].");
}

static int enter_section(struct parser *parser)
{
	if (!str_ends(parser->line, "]"))
		return error_set(parser->err, "a section's line must end with ']'");
	char *inside = parser->line + 1 + strspn(parser->line + 1, BLANKS);

	inside[strlen(inside) - 1] = '\0';
	cut_comment(inside);
	size_t length = strcspn(inside, BLANKS);
	cleanup_free char *name = xstrndup(inside, length);

	free(parser->subject);
	parser->subject = config_unquote(inside + length + strspn(inside + length, BLANKS));
	array_each (kind, section_kinds, COUNT(section_kinds)) {
		if (strcasecmp(kind->name, name) != 0)
			continue;
		if (kind->subject && !*parser->subject)
			return error_set(parser->err, "write this section as [%s %s]", name, kind->subject);
		if (!kind->subject && *parser->subject)
			return error_set(parser->err, "write this section as [%s]", name);
		parser->section = kind;
		return 0;
	}
	return unknown_section(name, parser->err);
}

static char *show_line(char *buffer, int size, void *context)
{
	struct parser *parser = context;

	if (parser->failed || !*parser->unread)
		return NULL;
	next_line(parser);
	bool is_section = *parser->line == '[';

	if (is_section && enter_section(parser) < 0)
		parser->failed = true;
	/* Short of the buffer's end, or inih would take the next line for the rest of this one. */
	snprintf(buffer, (size_t)size - 2, "%s", is_section ? "" : parser->line);
	parser->shown = buffer;
	return buffer;
}

static char *lower_case(const char *text)
{
	char *copy = xstrdup(text);

	for (char *at = copy; *at; at++)
		*at = (char)tolower((unsigned char)*at);
	return copy;
}

static int add_entry(void *context, const char *section, const char *key, const char *value)
{
	struct parser *parser = context;
	struct config *config = parser->config;

	(void)section;
	if (!parser->section) {
		error_set(parser->err, "'%s' stands before the first section", key);
		error_hint(parser->err, "Put a line with [box] above it.");
		parser->failed = true;
		return true;
	}
	*array_push(config->entries, config->count) = (struct config_entry){
		.section = parser->section->section,
		.subject = xstrdup(parser->subject),
		.key = lower_case(key),
		.value = xstrdup(parser->line + (value - parser->shown)),
		.line = parser->number,
	};
	return true;
}

int config_parse(const char *file, const char *text, struct config *config, struct error *err)
{
	struct parser parser = { .config = config, .unread = text, .err = err };

	config->file = xstrdup(file);
	if (str_starts(text, BYTE_ORDER_MARK))
		parser.unread += strlen(BYTE_ORDER_MARK);
	int bad_line = ini_parse_stream(show_line, &parser, add_entry, &parser);

	free(parser.line);
	free(parser.subject);
	if (bad_line)
		return error_set(err, "%s:%d: expected 'KEY = VALUE', a [section] or a comment", file,
				 bad_line);
	return parser.failed ? error_wrap(err, "%s:%u", file, parser.number) : 0;
}

void config_free(struct config *config)
{
	array_each (entry, config->entries, config->count) {
		free(entry->subject);
		free(entry->key);
		free(entry->value);
	}
	free(config->entries);
	free(config->file);
	*config = (struct config){ 0 };
}

int config_words(const char *value, struct strv *words, struct error *err)
{
	for (value += strspn(value, BLANKS); *value; value += strspn(value, BLANKS)) {
		cleanup_buf struct buf word = { 0 };

		for (; *value && !isblank((unsigned char)*value); value++) {
			if (!is_quote(*value)) {
				size_t plain = strcspn(value, BLANKS "\"'");

				buf_add(&word, value, plain);
				value += plain - 1;
				continue;
			}
			const char *closing = strchr(value + 1, *value);

			if (!closing)
				return error_set(err, "a %c quote is not closed", *value);
			buf_add(&word, value + 1, (size_t)(closing - value - 1));
			value = closing;
		}
		strv_add(words, buf_text(&word));
	}
	return 0;
}

char *config_unquote(const char *value)
{
	size_t length = strlen(value);

	if (is_quote(*value) && strchr(value + 1, *value) == value + length - 1)
		return xstrndup(value + 1, length - 2);
	return xstrdup(value);
}
