/* Lands a change set: in the project, or in a fresh box. */
#pragma once

#include "box/change_set.h"
#include "box/wording.h"
#include "box/workspace.h"

/* An error's code: the work does not fit the project, and a sync would merge the two. */
#define ERROR_CONFLICT (-2)

/* A change set, and the records of where it is from. */
struct land_source {
	struct store *store;
	const struct box *box;
	const struct root *root;
	const struct change_set *set;
	const char *task; /* what the agent was asked to do, or NULL */
	const struct wordings *messages; /* in place of the commits' own; or NULL */
};

struct land_request {
	const char *message; /* or NULL */
	const char *branch; /* a new one or one that the box has made, or NULL for the checkout */
	bool squash, no_commit, dry_run;
};

struct land_result {
	size_t commits;
	size_t brought; /* the upstream's, which came along */
	bool files_only;
	bool unchanged; /* the project had all of it already */
	char *ref; /* what the project is on, or the new branch; NULL for a detached HEAD or no git */
};

/* Whether the request could be met in the project as it is, and the branch that it is on ("" if none). */
int land_check(const struct land_source *source, const struct land_request *request, char **branch,
	       struct error *err);

/* A landing that has been worked out, and has changed nothing yet. It borrows the source and the request. */
struct land_plan;
#define cleanup_land_plan CLEANUP(land_plan_free)

/* The set's commits must be loaded. The box and the project must stay locked until the plan is freed. */
int land_plan(const struct land_source *source, const struct land_request *request, struct land_plan **plan,
	      struct land_result *result, struct error *err);
/* Adds the message of each commit that it would make. */
void land_list_messages(const struct land_plan *apply, struct wordings *list);
/* Writes the commits, which nothing names yet, and starts the landing. The caller frees that. */
int land_prepare(struct land_plan *apply, struct landing *landing, struct error *err);
/* After that: the commit that was made of one of the box's. False if there is none. */
bool land_new_id(const struct land_plan *apply, const char *commit, struct oid *id);
/*
 * Completes the landing and adds it to the journal, inside the caller's transaction; journal_transact then
 * carries it out. `shares` is what the box's checkpoints and forks have of the work.
 */
int land_record(const struct land_plan *apply, const struct landed_list *shares, struct landing *landing,
		struct error *err);
void land_plan_free(struct land_plan **plan);

/* One root's work. An archive has only the set, and -1 for `upper`. */
struct carry_source {
	const struct change_set *set; /* with its commits loaded */
	const struct root *root;
	const struct sandbox_trees *trees;
	const struct stack *snapshot;
	int upper; /* has the changes that are not loaded */
};

/*
 * Puts the work, held files too, into the root of the same path in a draft of a fresh snapshot, with its
 * commits, refs and index. `conflicts` gets a line for each path that needs attention.
 */
int land_carry(const struct carry_source *source, struct draft *draft, struct strv *conflicts,
	       struct error *err);
