/*
 * The operations for a server: a request is a JSON object, is carried out in a child, and gives a JSON
 * object. src/service/operations.h lists them with their fields.
 */
#pragma once

#include "box/ops/client.h"
#include "box/worker.h"

/* What the user has fixed for all requests. */
struct service_scope {
	const char *project;
	struct option_changes changes; /* for each box that is made */
	const struct client *client; /* or NULL, for requests that are the user's own */
};

/* The child has a copy of the arguments, so they need not outlast this call. */
int service_start(struct worker **worker, const struct service_scope *scope, const char *operation,
		  json_t *request, struct error *err);

/* The most bytes of text in one result. A page goes into a model's context. */
#define PAGE_LIMIT 20000

/* Appends the start of a text, escaped, up to a line's end if there is one. Returns how much of it that is.
 */
size_t page_from_start(struct buf *page, const char *text, size_t length);
/* The same for its end. */
size_t page_from_end(struct buf *page, const char *text, size_t length);
