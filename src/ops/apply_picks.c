/* An apply of some files and hunks lands only what was chosen. */
#include "apply_job.h"

int apply_narrow(struct apply_job *job, struct error *err)
{
	const struct picks *picks = job->request->picks;

	if (scans_check_picks(&job->scans, picks, err) < 0)
		return -1;
	scans_each (one, &job->scans) {
		/* To pick an untracked file is to say yes to the question about it. */
		one->selection.untracked |= one->may_offer;
		if (scan_narrow(&one->scan, picks, &one->selection, err) < 0)
			return error_wrap(err, "cannot apply '%s'", job->box->name);
	}
	return 0;
}
