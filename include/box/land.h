/* Landing a reviewed change set: in the project, or in a fresh box. */
#pragma once

#include "box/review.h"

struct land_request {
	const char *message; /* or NULL */
	const char *branch; /* a new one, or NULL for the checkout */
	bool squash, no_commit, dry_run;
};

struct land_result {
	size_t commits;
	bool files_only;
	bool unchanged; /* the project had all of it already */
	char *ref; /* what the project is on, or the new branch; NULL for a detached HEAD or no git */
};

/* Whether the request could be met in the project as it is, and the branch that it is on ("" if none). */
int land_check(const struct review *review, const struct land_request *request, char **branch,
	       struct error *err);
/* The review's commits must be loaded, and the box and the project (`lock`) locked. */
int land_apply(const struct review *review, const struct land_request *request, int lock,
	       struct land_result *result, struct error *err);

/*
 * Puts a review's work, held files too, into a draft of a fresh snapshot, with its commits (which must be
 * loaded). `conflicts` gets a line for each path that needs attention. Of the review it uses the changes,
 * history, objects, store and box, and the upper directory for changes that are not loaded.
 */
int land_carry(struct review *review, struct draft *draft, struct strv *conflicts, struct error *err);
