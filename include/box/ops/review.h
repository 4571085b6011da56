/* Finds and judges what a box has changed. It marks nothing as reviewed: see mark_reviewed.h. */
#pragma once

#include "box/home.h"
#include "box/ops/session.h"

/* Which changes the user means, and which of those that are held are released. */
struct selection_request {
	const char *from; /* where relative paths start, if that is in one of the roots; or NULL */
	struct strv paths, includes, excludes;
	bool untracked;
	const char *ref; /* a branch, tag or stash of the box, in place of its HEAD and files; or NULL */
};

struct review_request {
	const char *box;
	struct selection_request select;
	const char *against; /* NAME, NAME@LABEL or @LABEL in place of the baseline; or NULL */
	bool commits; /* load the versions that the commits have, too */
	bool since_review; /* show only what has changed since the last whole patch; all of it still counts as
			      shown */
	int64_t turn; /* if not 0, what that turn of the agent changed, untracked files included */
};

struct review_result {
	struct change_sets sets;
	struct strv branches; /* that each root is on, or "" for none; empty under `against` and `turn` */
};
#define cleanup_review_result CLEANUP(review_result_free)

int op_review(struct session *session, const struct review_request *request, struct review_result *result,
	      struct error *err);
void review_result_free(struct review_result *result);
/* Names what would land and where, for apply_request.shown. NULL if nothing would. The caller frees it. */
char *review_digest(const struct review_result *review);
/* Fails, with the code ERROR_STALE, unless that is `shown`. */
int review_check_shown(const struct review_result *review, const char *shown, struct error *err);

struct review_home_request {
	const char *box;
	struct strv paths; /* as home_diff_open takes them */
	bool system; /* instead of the home */
};

int op_review_home(struct session *session, const struct review_home_request *request,
		   struct home_diff *result, struct error *err);
