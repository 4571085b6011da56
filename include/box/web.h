/*
 * The operations for the web page, each in a child. src/ui/page/api/types.ts has the requests, and the
 * messages that the child reports. It hears `{"yes": BOOL}` after a question.
 *
 * The child of "review" stays, and holds what it has shown. It then hears `{"call": NAME, "request": ...}`,
 * one at a time, and reports on each in the same way, until "close".
 */
#pragma once

#include "box/worker.h"

/* Refuses an unknown call, and a request with a field that is missing, unknown or of another type. */
int web_check(const char *name, const json_t *request, struct error *err);
/* Whether such a call is for the child of a review. */
bool web_is_of_review(const char *name);
/* For any other. `review` is the name under which a review is to be known. */
int web_start(struct worker **worker, const char *name, json_t *request, const char *review,
	      struct error *err);

/* `fields` is as "box:s files:S view?:o": s, i, b, o and a are JSON's types, and S is an array of strings. */
int web_check_fields(const json_t *object, const char *fields, struct error *err);
/* A message that ends a call. The caller drops the reference. */
json_t *web_failure(const char *kind, const struct error *err);
/* Bytes as a string in which all that could hide or steer is spelled out. */
json_t *web_bytes(const char *text, size_t length);
