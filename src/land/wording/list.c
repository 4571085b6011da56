/*
 * All messages as one text. Comments stand only above the first separator, so a message keeps its lines that
 * start with "#". A line of a message that could steer the editor or the reader is shown in a harmless form,
 * and gets its own form back if it is left so.
 */
#include <regex.h>
#include <stdlib.h>
#include <string.h>

#include "box/escape.h"
#include "box/wording.h"

#define SEPARATOR "=== box: "
#define BYTE_ORDER_MARK "\xef\xbb\xbf"
/* A separator, and the modelines of Vim, Kate, Helix and Emacs. A backslash goes before its last byte. */
#define STEERING "((^|[^[:alnum:]])(vi|ex|vim[<=>]?[0-9]*)|=== box|kate|helix|local variables):|-\\*-"

static const char *const heading[] = {
	"# These are the messages of the commits that will land, oldest first. Edit them,",
	"# and leave each line that starts with === as it is. Below the first of those,",
	"# every line is kept, even one that starts with #. An empty message lands nothing.",
};
static const char leftovers[] = "# You had typed this too, which belongs to none of these commits:";

/* What follows one separator; for the first section, which has none, the top of the list. */
struct section {
	char *separator;
	struct buf text;
	bool used;
};

struct sections {
	struct section *items;
	size_t count;
};
#define cleanup_sections CLEANUP(sections_free)

static void sections_free(struct sections *sections)
{
	array_each (section, sections->items, sections->count) {
		free(section->separator);
		buf_free(&section->text);
	}
	free(sections->items);
}

/* Takes a line off the text. The caller frees it. */
static char *next_line(const char **text, const char *ends)
{
	size_t length = strcspn(*text, ends);
	char *line = xstrndup(*text, length);

	*text += length;
	*text += str_starts(*text, "\r\n") ? 2 : !!**text;
	return line;
}

static char *harmless(const char *text)
{
	static regex_t steering;
	static bool compiled;
	cleanup_buf struct buf plain = { 0 };
	struct buf shown = { 0 };
	regmatch_t match = { 0 };

	if (!compiled && regcomp(&steering, STEERING, REG_EXTENDED | REG_ICASE) != 0)
		abort();
	compiled = true;
	escape_text(&plain, text, strlen(text));
	const char *at = buf_text(&plain), *end = at + plain.length;

	for (;; at += match.rm_eo - 1) {
		match = (regmatch_t){ 0, (regoff_t)(end - at) };
		if (regexec(&steering, at, 1, &match, REG_STARTEND) != 0)
			break;
		buf_add(&shown, at, (size_t)match.rm_eo - 1);
		buf_puts(&shown, "\\");
	}
	buf_puts(&shown, at);
	return buf_take(&shown);
}

static char *shown_text(const struct wording *wording)
{
	cleanup_free char *tidy = wording_tidy(wording->text);

	return harmless(tidy);
}

static char *separator_of(const struct wording *wording, const char *project)
{
	cleanup_free char *title = wording_title(wording, project), *shown = harmless(title);

	return xformat(SEPARATOR "%s\n", shown);
}

static bool is_ours(const char *tidy_line)
{
	array_each (line, heading, COUNT(heading))
		if (str_starts(tidy_line, *line) && str_equal(tidy_line + strlen(*line), "\n"))
			return true;
	return str_starts(tidy_line, leftovers);
}

static void split(const char *text, struct sections *sections)
{
	struct section *section = array_push(sections->items, sections->count);

	text += str_starts(text, BYTE_ORDER_MARK) ? strlen(BYTE_ORDER_MARK) : 0;
	while (*text) {
		cleanup_free char *line = next_line(&text, "\r\n"), *tidy = wording_tidy(line);
		const char *start = tidy + strspn(tidy, " \t");

		if (str_starts(start, SEPARATOR)) {
			section = array_push(sections->items, sections->count);
			section->separator = xstrdup(start);
		} else if (section->separator || !is_ours(tidy)) {
			buf_printf(&section->text, "%s\n", line);
		}
	}
}

/* Adds the lines that are comments, or those that are not. */
static void sift(const char *text, bool comments, struct buf *out)
{
	while (*text) {
		cleanup_free char *line = next_line(&text, "\n");

		if ((*line == '#') == comments)
			buf_printf(out, "%s\n", line);
	}
}

/* A single message may be typed at the top, as for git commit, and needs no separator. */
static void join_single(const struct wordings *list, const char *project, struct sections *sections)
{
	cleanup_buf struct buf comments = { 0 };
	struct buf text = { 0 };

	if (list->count != 1 || sections->count > 2)
		return;
	if (sections->count == 1) {
		struct section *only = array_push(sections->items, sections->count);

		*only = (struct section){ separator_of(list->items, project), sections->items->text, false };
		sections->items->text = text;
		return;
	}
	sift(buf_text(&sections->items[0].text), true, &comments);
	sift(buf_text(&sections->items[0].text), false, &text);
	buf_puts(&text, buf_text(&sections->items[1].text));
	buf_free(&sections->items[1].text);
	sections->items[1].text = text;
	buf_clear(&sections->items[0].text);
	buf_puts(&sections->items[0].text, buf_text(&comments));
}

/* What the user has typed for it, if that is to be shown in its place. The caller frees it. */
static char *take_typed(const struct sections *earlier, const char *separator, const struct wording *wording,
			const char *shown)
{
	array_each (section, earlier->items, earlier->count) {
		if (section->used || !str_equal(section->separator, separator))
			continue;
		cleanup_free char *typed = wording_tidy(buf_text(&section->text));

		section->used = !wording->given || str_equal(typed, shown);
		return section->used && *typed ? mem_take(&typed) : NULL;
	}
	return NULL;
}

static void print_leftovers(const struct sections *earlier, struct buf *text)
{
	bool first = true;

	array_each (section, earlier->items, earlier->count) {
		cleanup_free char *typed = wording_tidy(section->used ? "" : buf_text(&section->text));

		for (const char *at = typed; *at; first = false) {
			cleanup_free char *line = next_line(&at, "\n");

			if (first)
				buf_printf(text, "\n%s\n", leftovers);
			buf_printf(text, "%s%s\n", *line == '#' ? "" : *line ? "# " : "#", line);
		}
	}
}

void wordings_print(const struct wordings *list, const char *project, const char *earlier, struct buf *text)
{
	cleanup_sections struct sections sections = { 0 };
	cleanup_buf struct buf messages = { 0 };

	split(earlier, &sections);
	join_single(list, project, &sections);
	array_each (wording, list->items, list->count) {
		cleanup_free char *separator = separator_of(wording, project), *shown = shown_text(wording);
		cleanup_free char *typed = take_typed(&sections, separator, wording, shown);

		buf_printf(&messages, "\n%s%s", separator, typed ? typed : shown);
	}
	array_each (line, heading, COUNT(heading))
		buf_printf(text, "%s\n", *line);
	print_leftovers(&sections, text);
	buf_puts(text, buf_text(&messages));
}

struct disguise {
	char *shown, *line;
};

static int compare_disguises(const void *a, const void *b)
{
	return strcmp(((const struct disguise *)a)->shown, ((const struct disguise *)b)->shown);
}

/* Adds `typed`, with the lines of `original` in place of their harmless forms. */
static void restore_lines(const char *typed, const char *original, struct buf *out)
{
	cleanup_free char *tidy = wording_tidy(original);
	struct disguise *lines = NULL;
	size_t count = 0;

	for (const char *at = tidy; *at;) {
		char *line = next_line(&at, "\n");

		*array_push(lines, count) = (struct disguise){ harmless(line), line };
	}
	array_sort(lines, count, sizeof(*lines), compare_disguises);
	while (*typed) {
		cleanup_free char *line = next_line(&typed, "\n");
		const struct disguise *known = array_find(&(struct disguise){ .shown = line }, lines, count,
							  sizeof(*lines), compare_disguises);

		buf_printf(out, "%s\n", known ? known->line : line);
	}
	array_each (line, lines, count) {
		free(line->shown);
		free(line->line);
	}
	free(lines);
}

static int check_separators(const struct wordings *list, const char *project, const struct sections *sections,
			    struct error *err)
{
	cleanup_buf struct buf stray = { 0 };

	for (size_t i = 0; i < list->count || i + 1 < sections->count; i++) {
		cleanup_free char *wanted = i < list->count ? separator_of(&list->items[i], project) : NULL;
		const char *found = i + 1 < sections->count ? sections->items[i + 1].separator : NULL;
		const char *named = wanted ? wanted : found;

		if (named && !str_equal(wanted, found))
			return error_set(err, "the list of messages is damaged: the line '%.*s' is %s",
					 (int)strlen(named) - 1, named,
					 wanted ? "missing, or has moved" : "one too many");
	}
	sift(buf_text(&sections->items->text), false, &stray);
	if (buf_text(&stray)[strspn(buf_text(&stray), " \t\n")])
		return error_set(err,
				 "the list of messages is damaged: text stands above its first === line");
	return 0;
}

int wordings_read(struct wordings *list, const char *project, const struct buf *text, struct error *err)
{
	cleanup_sections struct sections sections = { 0 };

	if (strlen(buf_text(text)) != text->length)
		return error_set(err,
				 "the list of messages holds NUL bytes: it may be UTF-16, and must be UTF-8");
	split(buf_text(text), &sections);
	cleanup_free char *top = wording_tidy(buf_text(&sections.items->text));

	if (sections.count == 1 && !*top)
		return error_set(err, "the list of messages is empty");
	join_single(list, project, &sections);
	if (check_separators(list, project, &sections, err) < 0)
		return -1;
	array_each (wording, list->items, list->count) {
		cleanup_free char *typed =
			wording_tidy(buf_text(&sections.items[wording - list->items + 1].text));
		cleanup_free char *shown = shown_text(wording);
		cleanup_buf struct buf message = { 0 };

		if (*typed && str_equal(typed, shown))
			continue;
		restore_lines(typed, wording->text, &message);
		if (wording_replace(wording, project, &message, err) < 0)
			return -1;
	}
	return 0;
}
