/* Lands a box's work in the project, if it has been reviewed or the user agrees. */
#pragma once

#include "box/land.h"
#include "box/ops/review.h"
#include "box/picks.h"

struct apply_request {
	const char *box;
	struct selection_request select;
	struct land_request land;
	bool exact; /* the commits with their own ids, or nothing */
	const char *shown; /* a review_digest, which what lands must have. It stands for the user's review. */
	const struct picks *picks; /* only these land, as one commit, and count as reviewed; or NULL */
	bool yes; /* ask nothing, and land what has not been reviewed too */
};

struct apply_result {
	struct change_sets sets;
	struct land_result *lands; /* one for each of the sets */
	size_t land_count;
	bool landed; /* so that there is something to undo */
	char *summary; /* a sentence for each root where something lands */
	char *unoffered; /* in words, the untracked files that nobody could be asked about; or NULL */
};
#define cleanup_apply_result CLEANUP(apply_result_free)

int op_apply(struct session *session, const struct apply_request *request, struct apply_result *result,
	     struct error *err);
void apply_result_free(struct apply_result *result);
/* The changes from which to make that request's picks. It refuses what the apply would, as far as it can
 * tell. */
int op_apply_offer(struct session *session, const struct apply_request *request, struct change_sets *sets,
		   struct error *err);
