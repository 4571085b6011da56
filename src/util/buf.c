#include <stdarg.h>
#include <stdio.h>
#include <string.h>

#include "box/text.h"

char *buf_reserve(struct buf *buf, size_t extra)
{
	size_t needed = buf->length + extra + 1;

	if (!buf->data || needed > buf->capacity) {
		buf->capacity = needed > buf->capacity * 2 ? needed + 32 : buf->capacity * 2;
		buf->data = xrealloc(buf->data, buf->capacity);
		buf->data[buf->length] = '\0';
	}
	return buf->data + buf->length;
}

void buf_grew(struct buf *buf, size_t count)
{
	buf->length += count;
	buf->data[buf->length] = '\0';
}

void buf_add(struct buf *buf, const void *data, size_t length)
{
	char *end = buf_reserve(buf, length);

	if (length)
		memcpy(end, data, length);
	buf_grew(buf, length);
}

void buf_puts(struct buf *buf, const char *text)
{
	buf_add(buf, text, strlen(text));
}

void buf_put_field(struct buf *buf, const char *text)
{
	buf_add(buf, text, strlen(text) + 1);
}

void buf_printf(struct buf *buf, const char *format, ...)
{
	va_list args;

	va_start(args, format);
	int length = vsnprintf(NULL, 0, format, args);
	va_end(args);
	if (length < 0)
		return;
	va_start(args, format);
	vsnprintf(buf_reserve(buf, (size_t)length), (size_t)length + 1, format, args);
	va_end(args);
	buf_grew(buf, (size_t)length);
}

const char *buf_text(const struct buf *buf)
{
	return buf->data ? buf->data : "";
}

const char *buf_next_field(const struct buf *buf, size_t *offset)
{
	if (*offset >= buf->length)
		return NULL;
	const char *field = buf->data + *offset;

	*offset += strlen(field) + 1;
	return field;
}

bool buf_equal(const struct buf *a, const struct buf *b)
{
	return a->length == b->length && memcmp(buf_text(a), buf_text(b), a->length) == 0;
}

void buf_drop(struct buf *buf, size_t count)
{
	buf->length -= count;
	if (count)
		memmove(buf->data, buf->data + count, buf->length + 1);
}

void buf_chomp(struct buf *buf)
{
	while (buf->length && buf->data[buf->length - 1] == '\n')
		buf->data[--buf->length] = '\0';
}

void buf_clear(struct buf *buf)
{
	buf->length = 0;
	if (buf->data)
		buf->data[0] = '\0';
}

char *buf_take(struct buf *buf)
{
	char *data = buf->data ? buf->data : xstrdup("");

	*buf = (struct buf){ 0 };
	return data;
}

void buf_free(struct buf *buf)
{
	mem_free_pointer(&buf->data);
	*buf = (struct buf){ 0 };
}
