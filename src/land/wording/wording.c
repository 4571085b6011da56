/* A commit's message. */
#include "box/wording.h"

#include <stdlib.h>
#include <string.h>

#include "box/escape.h"

#define BLANKS " \t\r\n"
#define SUBJECT_LENGTH 72
#define BODY_LENGTH 2000

void wordings_add(struct wordings *list, const char *root, const char *commit, const char *text)
{
	*array_push(list->items, list->count) =
		(struct wording){ xstrdup(root), xstrdup(commit), xstrdup(text), false };
}

struct wording *wordings_find(const struct wordings *list, const char *root, const char *commit)
{
	array_each (wording, list->items, list->count)
		if (str_equal(wording->commit, commit) && str_equal(wording->root, root))
			return wording;
	return NULL;
}

void wordings_free(struct wordings *list)
{
	array_each (wording, list->items, list->count) {
		free(wording->root);
		free(wording->commit);
		free(wording->text);
	}
	free(list->items);
	*list = (struct wordings){ 0 };
}

char *wording_title(const struct wording *wording, const char *project)
{
	struct buf title = { 0 };

	if (str_equal(wording->commit, WORDING_REST))
		buf_puts(&title, "the new commit");
	else
		buf_printf(&title, "%s%.12s", str_starts(wording->commit, WORDING_MERGE) ? "" : "commit ",
			   wording->commit);
	if (!str_equal(wording->root, project)) {
		cleanup_free char *place = path_between(project, wording->root), *name = escape_name(place);

		buf_printf(&title, " in %s", name);
	}
	return buf_take(&title);
}

char *wording_tidy(const char *text)
{
	struct buf tidy = { 0 };
	bool gap = false;

	while (*text) {
		size_t whole = strcspn(text, "\n"), length = whole;

		while (length && strchr(BLANKS, text[length - 1]))
			length--;
		if (length)
			buf_printf(&tidy, "%s%.*s\n", gap && tidy.length ? "\n" : "", (int)length, text);
		gap = !length;
		text += whole + !!text[whole];
	}
	return buf_take(&tidy);
}

int wording_replace(struct wording *wording, const char *project, const struct buf *text, struct error *err)
{
	cleanup_free char *title = wording_title(wording, project);
	cleanup_free char *tidy = wording_tidy(buf_text(text)), *old = wording_tidy(wording->text);
	cleanup_free char *valid = str_valid_utf8(tidy);

	if (strlen(buf_text(text)) != text->length)
		return error_set(err, "the message of %s holds a NUL byte", title);
	if (!*tidy)
		return error_set(err, "the message of %s is empty", title);
	if (str_equal(tidy, old))
		return 0;
	if (text->length > WORDING_LIMIT)
		return error_set(err, "the message of %s is longer than 1 MB", title);
	if (!str_equal(tidy, valid))
		return error_set(err, "the message of %s is not UTF-8", title);
	free(wording->text);
	wording->text = mem_take(&tidy);
	return 0;
}

/* Adds as much as fits in `room` characters, and ends at a word where it can. Returns whether that is all. */
static bool add_words(struct buf *out, const char *text, size_t length, size_t room)
{
	size_t end = 0, cut = 0, word = 0;
	uint32_t point;

	for (size_t count = 0; end < length && count < room; count++) {
		size_t size = utf8_decode(text + end, length - end, &point);

		if (count + strlen("...") <= room) {
			cut = end;
			word = strchr(BLANKS, text[end]) && count > room / 2 ? end : word;
		}
		end += size ? size : 1;
	}
	buf_add(out, text, end == length ? length : word ? word : cut);
	buf_puts(out, end == length ? "\n" : "...\n");
	return end == length;
}

char *wording_from_task(const char *task)
{
	cleanup_free char *tidy = wording_tidy(task ? task : "");
	cleanup_buf struct buf text = { 0 }, message = { 0 };

	escape_text(&text, tidy, strlen(tidy));
	buf_chomp(&text);
	/* A task in Markdown may start with a heading, and a rebase would drop a line that starts with "#".
	 */
	const char *start = buf_text(&text), *heading = start + strspn(start, "#");

	if (*heading == ' ')
		start = heading;
	start += strspn(start, BLANKS);
	size_t first = strcspn(start, "\n");
	const char *body = add_words(&message, start, first, SUBJECT_LENGTH) ? start + first : start;

	buf_puts(&message, "\n");
	add_words(&message, body, strlen(body), BODY_LENGTH);
	return *start ? wording_tidy(message.data) : NULL;
}
