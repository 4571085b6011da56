#include <stdarg.h>
#include <stdlib.h>
#include <string.h>

#include "box/text.h"

void strv_add_owned(struct strv *list, char *text)
{
	if (!list->items)
		list->items = xcalloc(1, sizeof(*list->items));
	list->items = array_grow(list->items, list->count + 1, sizeof(*list->items));
	list->items[list->count++] = text;
}

void strv_add(struct strv *list, const char *text)
{
	strv_add_owned(list, xstrdup(text));
}

void strv_addf(struct strv *list, const char *format, ...)
{
	va_list args;

	va_start(args, format);
	strv_add_owned(list, xvformat(format, args));
	va_end(args);
}

void strv_add_unique(struct strv *list, const char *text)
{
	if (!strv_has(list, text))
		strv_add(list, text);
}

void strv_extend(struct strv *list, const struct strv *more)
{
	strv_each (item, more)
		strv_add(list, *item);
}

void strv_split(struct strv *list, const char *text, const char *separators)
{
	for (text += strspn(text, separators); *text; text += strspn(text, separators)) {
		size_t length = strcspn(text, separators);

		strv_add_owned(list, xstrndup(text, length));
		text += length;
	}
}

bool strv_has(const struct strv *list, const char *text)
{
	strv_each (item, list)
		if (strcmp(*item, text) == 0)
			return true;
	return false;
}

bool strv_remove(struct strv *list, const char *text)
{
	for (size_t i = 0; i < list->count; i++) {
		if (strcmp(list->items[i], text) != 0)
			continue;
		free(list->items[i]);
		memmove(&list->items[i], &list->items[i + 1], (list->count-- - i) * sizeof(*list->items));
		return true;
	}
	return false;
}

static int compare(const void *a, const void *b)
{
	return strcmp(*(const char *const *)a, *(const char *const *)b);
}

void strv_sort(struct strv *list)
{
	size_t kept = 0;

	if (!list->count)
		return;
	array_sort(list->items, list->count, sizeof(*list->items), compare);
	for (size_t i = 0; i < list->count; i++) {
		if (kept && strcmp(list->items[kept - 1], list->items[i]) == 0)
			free(list->items[i]);
		else
			list->items[kept++] = list->items[i];
	}
	list->count = kept;
	list->items[kept] = NULL;
}

bool strv_has_sorted(const struct strv *list, const char *text)
{
	return array_find(&text, list->items, list->count, sizeof(*list->items), compare) != NULL;
}

char *strv_join(const struct strv *list, const char *separator)
{
	struct buf joined = { 0 };

	for (size_t i = 0; i < list->count; i++)
		buf_printf(&joined, "%s%s", i ? separator : "", list->items[i]);
	return buf_take(&joined);
}

void strv_free(struct strv *list)
{
	for (size_t i = 0; i < list->count; i++)
		mem_free_pointer(&list->items[i]);
	mem_free_pointer(&list->items);
	list->count = 0;
}
