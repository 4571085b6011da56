/* What there is to choose from, for an apply of some files and hunks. */
#include "apply_job.h"

int op_apply_offer(struct session *session, const struct apply_request *request, struct change_sets *sets,
		   struct error *err)
{
	cleanup_free char *branch =
		request->land.branch ? xformat("refs/heads/%s", request->land.branch) : NULL;
	cleanup_box struct box *box = NULL;
	cleanup_scans struct scans scans = { 0 };

	if (apply_check_request(request, err) < 0 ||
	    session_lock_box(session, request->box, LOCK_SHARED, &box, err) < 0 ||
	    store_check_landing(session->store, box, err) < 0 ||
	    scans_choose(&scans, session->store, box, &request->select, err) < 0)
		return -1;
	scans_each (one, &scans) {
		one->scan.branch = branch;
		one->selection.untracked |= one->may_offer && session_can_ask(session) && !request->yes;
	}
	if (scans_open(&scans, session->store, box, err) < 0)
		return -1;
	fd_close(&box->lock);
	/* Nobody should answer for every hunk, only to hear that a merge is under way. */
	scans_each (one, &scans) {
		const struct land_source source = { session->store, box, one->root, .set = &one->scan.set };
		cleanup_free char *current = NULL;

		if (change_set_lands(source.set) && land_check(&source, &request->land, &current, err) < 0) {
			scans_blame(&scans, one, err);
			return error_wrap(err, "cannot apply '%s'", box->name);
		}
	}
	*sets = scans_take(&scans);
	return 0;
}
