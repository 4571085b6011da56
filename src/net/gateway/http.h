/* HTTP/1.1 requests as the box sends them: strict, bounded, and pure. */
#pragma once

#include <sys/types.h>

#include "../rules.h"

#define HTTP_HEAD_LIMIT (32 * 1024)
#define HTTP_GO_ON "HTTP/1.1 100 Continue\r\n\r\n"

/* Where a request's body stands. */
struct http_body {
	enum {
		BODY_DONE,
		BODY_PLAIN,
		CHUNK_START,
		CHUNK_SIZE,
		CHUNK_EXTENSION,
		CHUNK_DATA,
		CHUNK_END,
		TRAILER_START,
		TRAILER,
	} state;
	uint64_t left; /* of a plain body, or of this chunk */
	bool after_cr;
};

struct http_header {
	const char *name, *value;
};

/* Starts as { 0 }. All the strings point into `text`. */
struct http_request {
	char *text;
	const char *method, *uri;
	bool is_1_0;
	struct http_header *headers;
	size_t header_count;
	struct http_body body;
};

/* The length of the head; 0 if more is needed, -1 if it cannot be one. Bytes before `from` have been seen. */
ssize_t http_head_length(const char *data, size_t length, size_t from);
/* Takes a head that http_head_length has measured. */
bool http_parse(const char *head, size_t length, struct http_request *request);
void http_request_free(struct http_request *request);
const char *http_header(const struct http_request *request, const char *name);
/* Whether a header is for one hop only, or says where the request goes: the gateway writes those itself. */
bool http_is_own_header(const char *name);
bool http_is_tls_url(const char *url);
/* Splits "http[s]://HOST[:PORT]/path", and returns the path and query, which may be empty; or NULL. */
const char *http_split_url(const char *url, struct target *target);
/* Appends a proxy request's head as the server should get it. */
void http_write_head(const struct http_request *request, const struct target *target, const char *path,
		     struct buf *out);
/* Strips the framing from more of a body, in place. Returns the bytes left, or -1 if it is malformed. */
ssize_t http_body_decode(struct http_body *body, char *data, size_t length);
/* Whether the word is in the list, in any case. */
bool http_word_is_among(const char *text, const char *const *list, size_t count);
