#include "box/ops/destroy.h"

#include <errno.h>

#include "box/journal.h"
#include "box/loss.h"
#include "shared.h"

/* The command that leads to an item. */
static const char *way_to(const struct loss_item *item)
{
	if (item->checkpoint)
		return "restore";
	return item->kind == LOSS_CHANGES || item->kind == LOSS_HELD || item->kind == LOSS_IGNORED ? "diff"
												   : "run";
}

/* *accepted is the loss that the user has agreed to, so that it is not asked about twice. */
static int check_loss(struct session *session, const struct box *box, bool force, char **accepted,
		      struct loss *caches, struct error *err)
{
	cleanup_loss struct loss work = { 0 };

	if (!force)
		loss_find(session->store, box, &box->state, LOST_BY_DESTROY, &work);
	loss_free(caches);
	loss_take_caches(&work, caches);
	cleanup_free char *loss = loss_text(&work);

	if (!work.count || str_equal(loss, *accepted))
		return 0;
	cleanup_free char *text = xformat("'%s' has %s. Destroy it anyway?", box->name, loss);
	const struct question question = { .kind = QUESTION_LOSE_WORK, .box = box->name, .text = text };
	int answer = session_ask(session, &question, err);

	if (answer < 0)
		return -1;
	if (answer == ANSWER_YES) {
		mem_free_pointer(accepted);
		*accepted = mem_take(&loss);
		return 0;
	}
	error_set(err, "'%s' has %s", box->name, loss);
	return error_hint(
		err,
		"It was not destroyed. See them with 'box %s %s%s', or lose them with 'box destroy -f %s'.",
		way_to(work.items), box->name, work.items->checkpoint ? " LABEL" : "", box->name);
}

static int destroy(struct session *session, const char *name, bool force, struct destroy_result *result,
		   struct error *err)
{
	struct store *store = session->store;
	cleanup_box struct box *seen = NULL, *box = NULL;
	cleanup_free char *accepted = NULL;
	cleanup_loss struct loss caches = { 0 };

	if (session_load_box(session, name, &seen, err) < 0)
		return err->code == ENOENT && force ? 0 : -1;
	if (force && session_admit_loss(session, seen, err) < 0)
		return -1;
	cleanup_free char *run_dir = box_run_dir(seen);

	/* A live box is checked before it is stopped, and again after, as it may have written more. */
	if ((sandbox_is_live(run_dir) || hook_exists("pre-destroy")) &&
	    (check_loss(session, seen, force, &accepted, &caches, err) < 0 ||
	     workspace_hook(seen, seen->project, "pre-destroy", NULL, err) < 0))
		return -1;
	if (session_lock_box(session, name, LOCK_EXCLUSIVE, &box, err) < 0)
		return err->code == ENOENT && force ? 0 : -1;
	/* Again, as the user may have started to work in it meanwhile. */
	if (force && session_admit_loss(session, box, err) < 0)
		return -1;
	cleanup_close int project = journal_lock_roots(store, &box->state, err);

	if (project < 0)
		return -1;
	fd_close(&project);
	if (sandbox_stop(run_dir, err) < 0 || check_loss(session, box, force, &accepted, &caches, err) < 0)
		return -1;
	cleanup_free char *dropped = loss_text(&caches);

	if (caches.count)
		notice_info("Dropping %s.", dropped);
	if (store_remove_box(store, box, err) < 0)
		return -1;
	notice_info("Destroyed '%s'.", name);
	strv_add(&result->destroyed, name);
	return 0;
}

int op_destroy(struct session *session, const struct destroy_request *request, struct destroy_result *result,
	       struct error *err)
{
	const struct strv *boxes = &request->boxes;

	for (size_t i = 0; i == 0 || i < boxes->count; i++) {
		cleanup_free char *name =
			session_box_name(session, boxes->count ? boxes->items[i] : NULL, err);

		if (!name)
			return -1;
		if (destroy(session, name, request->force, result, err) < 0) {
			notice_error(err);
			strv_add(&result->kept, name);
		}
	}
	sweep_later(session->store);
	return 0;
}

void destroy_result_free(struct destroy_result *result)
{
	strv_free(&result->destroyed);
	strv_free(&result->kept);
}
