#include "box/ops/doctor.h"

#include "box/git.h"
#include "box/records.h"
#include "shared.h"

int op_doctor(struct session *session, const struct doctor_request *request, struct doctor_result *result,
	      struct error *err)
{
	cleanup_box struct box *box = NULL;
	cleanup_options struct options defaults = { 0 };
	cleanup_strv struct strv roots = { 0 };

	if (session_need_store(session, err) < 0 || store_check_sound(session->store, err) < 0 ||
	    store_check(session->store, err) < 0 || git_check_version(err) < 0)
		return -1;
	if (request->box ? store_load_box(session->store, request->box, &box, err) < 0
			 : config_load(NULL, &defaults, err) < 0)
		return -1;
	if (box)
		state_each_root (root, &box->state)
			strv_add(&roots, root_path(root));
	if (doctor_examine(session->store, box ? &box->options : &defaults, &roots, &result->report, err) < 0)
		return -1;
	doctor_find_features(&result->report);
	result->sound = !doctor_count(&result->report, DOCTOR_FAILED);
	return 0;
}

void doctor_result_free(struct doctor_result *result)
{
	doctor_report_free(&result->report);
}
