/* Reads a part of a file in one of a box's roots, as the box sees it, or lists a directory there. */
#pragma once

#include "box/ops/session.h"

struct read_request {
	const char *box;
	const char *path; /* absolute, or relative to the project. No link is followed. */
	uint64_t offset;
	size_t limit;
};

struct read_result {
	struct buf bytes; /* of a directory: a line for each name, with a slash after a directory's */
	uint64_t size; /* of the whole */
	bool is_directory;
};
#define cleanup_read_result CLEANUP(read_result_free)

int op_read(struct session *session, const struct read_request *request, struct read_result *result,
	    struct error *err);
void read_result_free(struct read_result *result);
