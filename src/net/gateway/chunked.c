/* A request's body, as it arrives in pieces of any size. */
#include <ctype.h>
#include <string.h>

#include "http.h"

static bool end_line(struct http_body *body)
{
	switch (body->state) {
	case CHUNK_SIZE:
	case CHUNK_EXTENSION:
		body->state = body->left ? CHUNK_DATA : TRAILER_START;
		return true;
	case CHUNK_END:
		body->state = CHUNK_START;
		return true;
	case TRAILER:
		body->state = TRAILER_START;
		return true;
	case TRAILER_START:
		body->state = BODY_DONE;
		return true;
	default:
		return false;
	}
}

static bool take_size_byte(struct http_body *body, unsigned char byte)
{
	if (byte == ';' && body->state == CHUNK_SIZE) {
		body->state = CHUNK_EXTENSION;
		return true;
	}
	if (!isxdigit(byte) || body->left >> 56)
		return false;
	body->left = body->left * 16 + (isdigit(byte) ? byte - '0' : tolower(byte) - 'a' + 10);
	body->state = CHUNK_SIZE;
	return true;
}

static bool take_framing_byte(struct http_body *body, unsigned char byte)
{
	if ((byte == '\n') != body->after_cr)
		return false;
	body->after_cr = byte == '\r';
	if (byte == '\r')
		return true;
	if (byte == '\n')
		return end_line(body);
	if (body->state == CHUNK_START || body->state == CHUNK_SIZE)
		return take_size_byte(body, byte);
	if (body->state == TRAILER_START)
		body->state = TRAILER;
	return body->state != CHUNK_END;
}

ssize_t http_body_decode(struct http_body *body, char *data, size_t length)
{
	size_t kept = 0;

	for (size_t at = 0; at < length && body->state != BODY_DONE;) {
		if (body->state != BODY_PLAIN && body->state != CHUNK_DATA) {
			if (!take_framing_byte(body, data[at++]))
				return -1;
			continue;
		}
		size_t count = body->left < length - at ? body->left : length - at;

		memmove(data + kept, data + at, count);
		kept += count;
		at += count;
		body->left -= count;
		if (!body->left)
			body->state = body->state == BODY_PLAIN ? BODY_DONE : CHUNK_END;
	}
	return kept;
}
