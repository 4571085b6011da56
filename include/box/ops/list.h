/* Every box, in a few facts. */
#pragma once

#include "box/change_set.h"
#include "box/ops/session.h"
#include "box/turns.h"

struct box_summary {
	struct box *box;
	bool live, reviewed;
	int exit_status; /* of its last command; -1 if none has ended */
	struct strv ports; /* that are published now */
	struct turns_view turns;
	struct tally tally; /* if it could be `reviewed` */
};
void box_summary_free(struct box_summary *summary);

struct list_request {
	bool names_only;
	const struct strv *only; /* the boxes to sum up, sorted; NULL for all that the session may use */
};

struct list_result {
	struct strv names;
	struct box_summary *boxes;
	size_t count;
	bool damaged; /* the database does not match the directories, and a notice has said so */
};
#define cleanup_list_result CLEANUP(list_result_free)

int op_list(struct session *session, const struct list_request *request, struct list_result *result,
	    struct error *err);
void list_result_free(struct list_result *result);
