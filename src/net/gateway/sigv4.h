/* AWS's Signature Version 4, for a POST with no query. */
#pragma once

#include <time.h>

#include "box/text.h"

struct sigv4_request {
	const char *key_id, *secret, *session_token; /* the last may be NULL */
	const char *region, *service;
	const char *host, *path; /* as they are sent */
	const struct buf *body;
	time_t time;
};

/* Adds the headers that sign it, each as "Name: value". */
void sigv4_sign(const struct sigv4_request *request, struct strv *headers);
/* In hexadecimal. The caller frees it. */
char *sha256_text(const struct buf *bytes);
