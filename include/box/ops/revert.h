/* Takes paths or hunks back to the baseline, in the box, live or idle. A checkpoint keeps what was there. */
#pragma once

#include "box/ops/review.h"
#include "box/picks.h"

struct revert_request {
	const char *box;
	const char *from; /* where relative paths start, as in a selection */
	struct strv paths;
	const struct picks *picks; /* only these, from a review of the same paths; or NULL for all */
};

struct revert_result {
	char *box;
	char *checkpoint; /* NULL if there was nothing to take back */
	struct strv paths; /* that were taken back, in whole or in part, as named from the project */
	size_t rewritten, dropped; /* of the box's commits: those that changed, and that were left empty */
};
#define cleanup_revert_result CLEANUP(revert_result_free)

int op_revert(struct session *session, const struct revert_request *request, struct revert_result *result,
	      struct error *err);
void revert_result_free(struct revert_result *result);
