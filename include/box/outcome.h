/* A repository as a landing would leave it, worked out without changing it. */
#pragma once

#include "box/land.h"

/*
 * Where commits land, that is their last tree, without what the user has not committed. Where only files
 * land, it is the work tree with those. It may borrow from a plan. Starts as { 0 }.
 */
struct outcome {
	char *dir;
	struct objects *objects;
	const struct land_plan *plan; /* NULL if nothing lands here */
	/* From here on only if it is a commit's tree: */
	char *common_dir;
	char *ref; /* NULL for a detached HEAD */
	char *base; /* what the box's work rests on; NULL before the first commit */
	char *head; /* with that work, unsigned; or NULL */
	struct oid tree;
	struct id_list ids; /* the objects that the project lacks for it */
	struct strv differing; /* where the work tree has been seen to differ from `tree` */
	struct converter *own_converter;
};

/* Makes the plan's commits among its private objects. The plan cannot land after that. */
int outcome_of_plan(struct outcome *outcome, struct land_plan *apply, struct error *err);
/* For a root that the request leaves as it is. */
int outcome_of_root(struct outcome *outcome, struct store *store, const struct root *root,
		    const struct land_request *request, struct error *err);
/* Looks at how the work tree differs now. A copy of it is covered by a look before and one after. */
int outcome_look(struct outcome *outcome, struct error *err);
/* The versions, as on disk, that turn such a copy into the outcome. Sorted; an absent one removes a file. */
int outcome_files(struct outcome *outcome, struct ledger_rows *files, struct error *err);
void outcome_close(struct outcome *outcome);

/* Text that changes with all of the project that the plan rests on. The caller frees it. */
char *outcome_stamp(const struct land_plan *apply);
