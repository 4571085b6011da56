#include "box/ops/list.h"

#include <errno.h>
#include <stdlib.h>

#include "box/git.h"
#include "box/net.h"
#include "box/records.h"
#include "box/sandbox.h"
#include "shared.h"
#include "summary.h"
#include "tallies.h"

struct box_summary box_summarize(struct box **box, const struct change_sets *sets)
{
	cleanup_free char *run_dir = box_run_dir(*box);
	struct box_summary summary = { .box = mem_take(box), .reviewed = sets != NULL };

	fd_close(&summary.box->lock);
	summary.live = sandbox_is_live(run_dir);
	summary.exit_status = sandbox_last_status(run_dir);
	turns_view(summary.box, &summary.turns);
	if (summary.live && summary.box->options.publish.count)
		net_published(run_dir, &summary.ports);
	if (sets)
		summary.tally = change_sets_tally(sets);
	return summary;
}

void box_summary_free(struct box_summary *summary)
{
	box_free(&summary->box);
	strv_free(&summary->ports);
	turns_view_free(&summary->turns);
}

int op_list(struct session *session, const struct list_request *request, struct list_result *result,
	    struct error *err)
{
	if (session_need_store(session, err) < 0 ||
	    store_box_names(session->store, NULL, &result->names, err) < 0)
		return -1;
	cleanup_tallies struct tallies tallies = { .store = session->store };
	cleanup_held_answers const bool holding = git_hold_answers();

	result->damaged = store_check(session->store, err) < 0;
	if (result->damaged)
		notice_error(err);
	array_each (name, result->names.items, request->names_only ? 0 : result->names.count) {
		cleanup_box struct box *box = NULL;

		if (request->only && !strv_has_sorted(request->only, *name))
			continue;
		/* With no lock, so that a box that is being reset does not hold up the list. */
		if (store_load_box(session->store, *name, &box, err) < 0) {
			if (err->code == ENOENT || err->code == ESTALE)
				continue;
			return -1;
		}
		if (session_admit(session, box, err) < 0)
			continue;
		struct box_summary *summary = array_push(result->boxes, result->count);

		*summary = box_summarize(&box, NULL);
		summary->reviewed = tallies_get(&tallies, summary->box, &summary->tally);
	}
	if (!request->only)
		tallies_save(&tallies);
	return 0;
}

void list_result_free(struct list_result *result)
{
	array_each (summary, result->boxes, result->count)
		box_summary_free(summary);
	free(result->boxes);
	strv_free(&result->names);
}
