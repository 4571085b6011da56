#include "box/ops/sync.h"

#include <stdlib.h>

#include "agent_run.h"
#include "box/land.h"
#include "box/limits.h"
#include "box/ops/tell.h"
#include "scans.h"
#include "shared.h"

static int carry(struct scan *scan, struct draft *draft, struct strv *conflicts, struct error *err)
{
	const struct carry_source source = { &scan->set, scan->root, &scan->trees, &scan->snapshot,
					     scan->upper.root };
	cleanup_strv struct strv lines = { 0 };

	if (scan_load_for(scan, draft, err) < 0 || land_carry(&source, draft, &lines, err) < 0)
		return -1;
	const char *branch = scan->set.history.branch;

	array_each (root, draft->state.roots, scan->set.history.head ? draft->state.root_count : 0)
		if (str_equal(root_path(root), scan->set.project) && !str_equal(branch, scan->root->branch))
			strv_add(&root->own_branch, branch ? branch : "HEAD");
	change_set_label_lines(&scan->set, &lines, conflicts);
	return 0;
}

static int move_work(struct store *store, struct box *box, struct handover *handover,
		     struct sync_result *result, struct error *err)
{
	cleanup_scans struct scans scans = { 0 };
	cleanup_draft struct draft draft = { 0 };

	if (scans_for_moving(&scans, store, box, err) < 0 || draft_snapshot(&draft, store, box, err) < 0)
		return -1;
	scans_each (one, &scans)
		if (carry(&one->scan, &draft, &result->conflicts, err) < 0)
			return scans_blame(&scans, one, err);
	if (draft_carry_system(&draft, err) < 0)
		return -1;
	loss_find(store, box, &box->state, LOST_BY_SYNC, &result->left);
	if (loss_plan_pruning(handover, &draft, &result->spared, &result->dropped, err) < 0)
		return -1;
	return handover_record(handover, &draft, err);
}

#define MOST_CONFLICTS_NAMED 100

static char *ask_to_resolve(const struct strv *conflicts)
{
	cleanup_buf struct buf text = { 0 };

	buf_puts(&text,
		 "Your work has been moved onto the project's newer commits, and there are conflicts:\n\n");
	for (size_t i = 0; i < conflicts->count && i < MOST_CONFLICTS_NAMED; i++)
		buf_printf(&text, "  %.500s\n", conflicts->items[i]);
	if (conflicts->count > MOST_CONFLICTS_NAMED)
		buf_printf(&text, "  and %zu more\n", conflicts->count - MOST_CONFLICTS_NAMED);
	buf_puts(&text,
		 "\nResolve them so that both sides keep their intent, and leave no conflict markers. "
		 "'git status' shows where things stand. Then commit the result. Do not abort the merge.");
	return str_valid_utf8(buf_text(&text));
}

/* The sync is done whatever becomes of this. */
static void hand_to_agent(struct session *session, struct sync_result *result)
{
	cleanup_free char *text = ask_to_resolve(&result->conflicts);
	cleanup_tell_result struct tell_result told = { 0 };
	struct error err = { 0 };

	result->handed_over = op_tell(session, &(struct tell_request){ .box = result->box, .text = text },
				      &told, &err) == 0;
	if (!result->handed_over)
		notice_error(&err);
}

int op_sync(struct session *session, const struct sync_request *request, struct sync_result *result,
	    struct error *err)
{
	cleanup_box struct box *box = NULL;
	cleanup_handover struct handover handover = { .prefix = "sync" };

	if (session_work_in(session, request->box, LOCK_EXCLUSIVE, &box, err) < 0 ||
	    (request->resolve && agent_run_check_told(box, err) < 0) ||
	    session_need_idle(session, box, "sync", request->force, err) < 0)
		return -1;
	if (move_work(session->store, box, &handover, result, err) < 0)
		return error_wrap(err, "cannot sync '%s'", box->name);
	workspace_log(box, "sync", "%zu to resolve; what was there is kept as %s", result->conflicts.count,
		      handover.label);
	cleanup_free char *run_dir = box_run_dir(box);

	limits_forget_use(run_dir);
	sweep_later(session->store);
	result->box = xstrdup(box->name);
	result->checkpoint = mem_take(&handover.label);
	fd_close(&box->lock);
	if (request->resolve && result->conflicts.count)
		hand_to_agent(session, result);
	return 0;
}

void sync_result_free(struct sync_result *result)
{
	free(result->box);
	free(result->checkpoint);
	strv_free(&result->conflicts);
	loss_free(&result->left);
	loss_free(&result->spared);
	loss_free(&result->dropped);
}
