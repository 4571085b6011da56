/* A landing in the project, from its plan to its record. */
#pragma once

#include "plan/plan.h"

struct land_plan {
	const struct land_source *source;
	const struct land_request *request;
	struct plan plan;
	struct repo repo;
	char *ref;
	char *branch_head; /* of a --branch that exists */
	char *index_stamp; /* from before the index was read */
	bool files_only;
};

static inline bool apply_makes_commits(const struct land_plan *apply)
{
	return !apply->files_only && plan_moves_branch(&apply->plan);
}

/* For the commit that holds the rest. The caller frees it. */
char *apply_last_message(const struct land_plan *apply);
/* Gives the planned commits the source's messages. */
int apply_reword(struct land_plan *apply, struct error *err);
