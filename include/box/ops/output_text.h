/* A page of the text that a box's agent and its detached commands have shown on their terminals. */
#pragma once

#include "box/ops/session.h"

#define OUTPUT_TEXT_USUAL_LIMIT (32 << 10)
#define OUTPUT_TEXT_LARGEST_LIMIT (4 << 20)

struct output_text_request {
	const char *box;
	int64_t offset; /* in bytes of the text; if negative, that many before its end */
	size_t limit; /* bytes at most; 0 for the usual limit */
};

/*
 * Offsets hold from one call to the next, but for the last screenful of a live box, which its program can
 * draw over, and until the log drops its older half.
 */
struct output_text_result {
	char *text; /* what the box wrote: valid UTF-8 with no control character but newlines; whole lines if
		       they fit */
	int64_t offset, next, total; /* where it starts and ends, and where all the text does */
	bool live;
};
#define cleanup_output_text_result CLEANUP(output_text_result_free)

int op_output_text(struct session *session, const struct output_text_request *request,
		   struct output_text_result *result, struct error *err);
void output_text_result_free(struct output_text_result *result);
