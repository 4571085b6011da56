/* An apply that is planned as a dry run would, to see its messages or to try its outcome. */
#pragma once

#include "apply_job.h"
#include "box/outcome.h"
#include "box/throwaway.h"

/* While it lasts, each part of the job has its plan. It holds no lock. Starts as { 0 }. */
struct rehearsal {
	struct apply_job *job;
	struct apply_request request; /* a dry one, which the plans borrow */
	struct outcome *outcomes; /* one for each part, in their order; then those of the other roots */
	size_t outcome_count;
};
#define cleanup_rehearsal CLEANUP(rehearsal_end)

int rehearsal_start(struct rehearsal *rehearsal, struct apply_job *job, struct error *err);
int rehearsal_find_outcomes(struct rehearsal *rehearsal, struct error *err);
/* 1 if a root where nothing lands is on another commit by now. */
int rehearsal_others_moved(const struct rehearsal *rehearsal, struct error *err);
void rehearsal_end(struct rehearsal *rehearsal);
/* Drops the parts' plans, and puts back what planning has changed in their change sets. */
void apply_forget_plans(const struct apply_job *job);

/*
 * Makes a throwaway box with the outcomes. With `hooks`, one for each part, the work is only staged, as it is
 * just before a commit, and those paths stay as the project has them.
 */
struct host_code;
int apply_stage(struct throwaway *throwaway, const struct rehearsal *rehearsal, const struct host_code *hooks,
		struct error *err);

/* Runs a command there, within the request's time. Fails, in the name of `what`, if it does not end. */
int apply_run_there(const struct throwaway *throwaway, const struct apply_job *job, const char *what,
		    struct throwaway_command command, struct error *err);
/* Runs the commit hooks. It may change the job's messages. */
int apply_verify(const struct rehearsal *rehearsal, struct error *err);
