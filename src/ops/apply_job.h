/* One attempt at an apply. */
#pragma once

#include "box/ops/apply.h"
#include "scans.h"
#include "shared.h"

/* Its part in one root where something lands. */
struct apply_part {
	struct root_scan *root;
	struct land_source source;
	struct land_result *result;
	struct ledger_rows baseline; /* for a new branch, whose scan starts from the snapshot */
	char *branch; /* that the root is on */
	struct land_plan *plan;
	struct landed_list shares;
	const char *new_head; /* of a submodule's landing, once that is prepared; or NULL */
	struct ledger_rows pointers; /* as the box has them, while the change set has the project's ids */
	struct buf versions; /* the set's changes and entries as they were before any plan */
	char *checked; /* the outcome_stamp of the plan that has been tried, or NULL */
	bool moved; /* the project is no longer as it was then */
};

struct apply_job {
	struct session *session;
	const struct apply_request *request;
	struct apply_result *result;
	struct box *box;
	struct scans scans;
	char *branch; /* "refs/heads/..." under --branch */
	char *stamp; /* of what had landed when the scans were made */
	struct apply_part *parts;
	size_t part_count;
	char *task; /* the box's, or NULL */
	struct wordings messages; /* of all commits, if any may have been changed */
	bool keeps_list; /* they are in a file too, until they land */
};

#define APPLY_AGAIN 1

int apply_check_request(const struct apply_request *apply, struct error *err);
/* Lets only the request's picks land. */
int apply_narrow(struct apply_job *job, struct error *err);
/* Whether there is a user to put a question to. */
bool apply_may_ask(const struct apply_job *job);
/* The files that are held only as untracked, and that nobody could be asked about: in words, or NULL. */
char *apply_name_unoffered(const struct apply_job *job);
/* Asks, root by root, whether the untracked files should land too, and if so selects them. */
int apply_offer_untracked(struct apply_job *job, struct error *err);
/* Fails unless what lands was reviewed, for these branches, or the user agrees now. */
int apply_guard(const struct apply_job *job, struct error *err);
/* Text that changes with what has landed of any root. The caller frees it. */
char *apply_stamp(struct store *store, const struct state *state, struct error *err);
/* Makes the part's submodule pointers name commits that the user's submodules will have, or fails. */
int apply_map_pointers(const struct apply_job *job, struct apply_part *part, struct error *err);
/* Once the commits are made: puts the box's own back, as the next review starts from those. */
void apply_restore_pointers(const struct apply_part *part);
/* Takes the messages from the request and the editor. */
int apply_take_messages(struct apply_job *job, struct error *err);
/* Exchanges them with those of the set's commits. A second call takes that back. */
void apply_swap_messages(const struct apply_job *job, const struct change_set *set);
/* Writes the list that the editor opens, with what the user has typed there before. */
int apply_keep_messages(struct apply_job *job, const struct wordings *list, struct error *err);
/* At the end of an attempt: removes that list, or says where it is. */
void apply_settle_messages(const struct apply_job *job, int status);
/* Refuses checks and messages that do not go with the rest of the request. */
int apply_check_extras(const struct apply_request *request, struct error *err);
/* As apply_land, once the result has passed what it has to. */
int apply_check_and_land(struct apply_job *job, struct error *err);
/* Gives the part its plan. The projects must be locked. */
int apply_plan(const struct apply_job *job, struct apply_part *part, struct error *err);
/* Lands all parts or none. Returns APPLY_AGAIN if the scans are out of date. */
int apply_land(const struct apply_job *job, struct error *err);
