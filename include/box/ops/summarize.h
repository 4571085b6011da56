/* What one box has to land, in numbers: less than a status, at less cost. */
#pragma once

#include "box/ops/list.h"

struct summarize_request {
	const char *box;
};

struct summarize_result {
	struct box_summary summary;
	size_t other_refs; /* branches, tags and stashes with work that is not on the box's HEAD */
};
#define cleanup_summarize_result CLEANUP(summarize_result_free)

int op_summarize(struct session *session, const struct summarize_request *request,
		 struct summarize_result *result, struct error *err);
void summarize_result_free(struct summarize_result *result);
