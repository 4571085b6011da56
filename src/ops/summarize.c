#include "box/ops/summarize.h"

#include "box/loss.h"
#include "scans.h"
#include "shared.h"
#include "summary.h"

int op_summarize(struct session *session, const struct summarize_request *request,
		 struct summarize_result *result, struct error *err)
{
	cleanup_box struct box *box = NULL;
	cleanup_scans struct scans scans = { 0 };

	if (session_lock_box(session, request->box, LOCK_SHARED, &box, err) < 0 ||
	    scans_as_configured(&scans, session->store, box, err) < 0)
		return -1;
	scans_each (one, &scans)
		loss_find_other_refs(&one->scan);
	CLEANUP(change_sets_free) struct change_sets sets = scans_take(&scans);

	array_each (set, sets.items, sets.count)
		result->other_refs += set->others.count;
	result->summary = box_summarize(&box, &sets);
	return 0;
}

void summarize_result_free(struct summarize_result *result)
{
	box_summary_free(&result->summary);
}
