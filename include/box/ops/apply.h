/* Lands a box's work in the project, if it has been reviewed or the user agrees. */
#pragma once

#include "box/land.h"
#include "box/ops/review.h"
#include "box/picks.h"

#define CHECK_SECONDS 3600

/* What has to pass, in a throwaway box, before anything lands. */
struct check_request {
	const char *command; /* for the shell, in place of the config's; or NULL */
	bool skip; /* the config's */
	bool verify; /* the project's commit hooks */
	unsigned timeout; /* seconds, for each command; 0 for CHECK_SECONDS */
};

struct apply_request {
	const char *box;
	struct selection_request select;
	struct land_request land;
	bool exact; /* the commits with their own ids, or nothing */
	const char *shown; /* a review_digest, which what lands must have. It stands for the user's review. */
	bool shown_in_part; /* the user may not have read all of that, so the marks of the review still count
			     */
	const struct picks *picks; /* only these land, as one commit, and count as reviewed; or NULL.
				      With `shown_in_part`, the pick of a whole file does not count so. */
	struct check_request checks;
	struct wordings messages; /* in place of some of those that a dry run gives */
	bool edit; /* the user edits the messages, through the front end */
	bool yes; /* ask nothing, and land what has not been reviewed too */
};

struct apply_result {
	struct change_sets sets;
	struct land_result *lands; /* one for each of the sets */
	size_t land_count;
	bool landed; /* so that there is something to undo */
	bool checked, verified; /* a check, or the hooks, have run and passed */
	struct buf check_output; /* if the apply fails in one of those: the end of its notices */
	struct wordings messages; /* of the commits that a dry run would make */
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
