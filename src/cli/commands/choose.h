/* The dialogue of -p, with the keys of `git add -p`. */
#pragma once

#include "box/ops/apply.h"
#include "reviewing.h"

struct answers {
	struct picks picks;
	size_t offered, left; /* files that there were to ask about, and those of which not all was taken */
	size_t held; /* files that were not on offer */
	bool edited;
	char *kept; /* if so, the file that has the choice as a patch, or NULL */
};
#define cleanup_answers CLEANUP(answers_free)

/* It holds no lock. The end of input keeps the answers so far. The picks borrow the sets. */
int choose_hunks(const struct args *args, const struct change_sets *sets, enum pick_way way,
		 struct answers *answers, struct error *err);
/* The choice has been carried out. Unless this is called, answers_free names the file that keeps it. */
void answers_settle(struct answers *answers);
void answers_free(struct answers *answers);

/* For `box apply -p`: gives the request its picks, which borrow `shown` and `answers`. */
int choose_to_land(const struct args *args, struct apply_request *request, struct change_sets *shown,
		   struct answers *answers, struct error *err);
/* After that apply: says what has stayed in the box. */
void report_unchosen(const struct change_sets *shown, const struct answers *answers);
