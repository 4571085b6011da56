#include "box/ops/destroy.h"

#include <errno.h>

#include "box/journal.h"
#include "box/loss.h"
#include "box/ops/notes.h"
#include "box/records.h"
#include "box/subids.h"
#include "box/turns.h"
#include "shared.h"

/* The command that leads to an item. */
static const char *way_to(const struct loss_item *item)
{
	if (item->checkpoint)
		return "restore";
	return item->kind == LOSS_CHANGES || item->kind == LOSS_HELD || item->kind == LOSS_IGNORED ? "diff"
												   : "run";
}

static void find_loss(struct store *store, const struct box *box, struct loss *loss)
{
	size_t comments = comments_unsent(box);

	loss_find(store, box, &box->state, LOST_BY_DESTROY, loss);
	if (comments)
		loss_add(loss, LOSS_COMMENTS, NULL, comments);
}

/* *accepted is the loss that the user has agreed to, so that it is not asked about twice. */
static int check_loss(struct session *session, const struct box *box, bool force, char **accepted,
		      struct loss *caches, struct error *err)
{
	cleanup_loss struct loss work = { 0 };

	if (!force)
		find_loss(session->store, box, &work);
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
	if (work.items->kind == LOSS_COMMENTS)
		return error_hint(
			err,
			"It was not destroyed. See them with 'box ui %s', or lose them with 'box destroy -f %s'.",
			box->name, box->name);
	if (work.items->kind == LOSS_MESSAGES)
		return error_hint(
			err,
			"It was not destroyed. The next 'box tell %s TEXT' sends the queue, and 'box tell %s "
			"--cancel' drops it.",
			box->name, box->name);
	return error_hint(
		err,
		"It was not destroyed. See them with 'box %s %s%s', or lose them with 'box destroy -f %s'.",
		way_to(work.items), box->name, work.items->checkpoint ? " LABEL" : "", box->name);
}

static int remove_box(struct store *store, struct box *box, const struct loss *caches,
		      struct destroy_result *result, struct error *err)
{
	cleanup_free char *dropped = loss_text(caches);

	if (caches->count)
		notice_info("Dropping %s.", dropped);
	workspace_take_back_shares(store, box);
	if (store_remove_box(store, box, err) < 0)
		return -1;
	notice_info("Destroyed '%s'.", box->name);
	strv_add(&result->destroyed, box->name);
	return 0;
}

/* An apply that was cut off is finished or taken back first. */
static int settle_journal(struct store *store, const struct box *box, struct error *err)
{
	cleanup_close int project = journal_lock_roots(store, &box->state, err);

	return project < 0 ? -1 : 0;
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
	if (box_check_same(box, seen->id, err) < 0)
		return -1;
	/* Again, as the user may have started to work in it meanwhile. */
	if (force && session_admit_loss(session, box, err) < 0)
		return -1;
	if (settle_journal(store, box, err) < 0 || sandbox_stop(run_dir, err) < 0 ||
	    check_loss(session, box, force, &accepted, &caches, err) < 0)
		return -1;
	return remove_box(store, box, &caches, result, err);
}

/* Whether it is live or has work. If so, a notice says which. */
static bool spare(struct store *store, const struct box *box, struct loss *caches,
		  struct destroy_result *result)
{
	cleanup_free char *run_dir = box_run_dir(box);
	cleanup_loss struct loss work = { 0 };
	bool live = sandbox_is_live(run_dir) || turns_are_busy(box);

	if (!live)
		find_loss(store, box, &work);
	loss_free(caches);
	loss_take_caches(&work, caches);
	cleanup_free char *loss = loss_text(&work);

	if (!live && !work.count)
		return false;
	notice_info("Kept '%s': it %s%s.", box->name, live ? "is live" : "has ", loss);
	strv_add(&result->spared, box->name);
	return true;
}

/* It stops nothing: under the lock, a box that is idle stays so. */
static int destroy_if_landed(struct session *session, const char *name, struct destroy_result *result,
			     struct error *err)
{
	cleanup_box struct box *seen = NULL, *box = NULL;
	cleanup_loss struct loss caches = { 0 };

	if (hook_exists("pre-destroy")) {
		if (session_load_box(session, name, &seen, err) < 0)
			return -1;
		if (spare(session->store, seen, &caches, result))
			return 0;
		if (workspace_hook(seen, seen->project, "pre-destroy", NULL, err) < 0)
			return -1;
	}
	if (session_lock_box(session, name, LOCK_EXCLUSIVE, &box, err) < 0 ||
	    settle_journal(session->store, box, err) < 0)
		return -1;
	return spare(session->store, box, &caches, result)
		       ? 0
		       : remove_box(session->store, box, &caches, result, err);
}

static int choose_boxes(struct session *session, const struct destroy_request *request, struct strv *names,
			struct error *err)
{
	if (request->all && request->boxes.count)
		return error_usage(err, "--all takes no names: it means all boxes of this project");
	if (request->landed && request->force)
		return error_usage(err, "--landed loses no work, so it does not go with --force");
	strv_extend(names, &request->boxes);
	if (names->count)
		return session_need_store(session, err);
	if (request->all || request->landed)
		return session_project_boxes(session, names, err);
	char *only = session_box_name(session, NULL, err);

	if (only)
		strv_add_owned(names, only);
	return only ? 0 : -1;
}

int op_destroy(struct session *session, const struct destroy_request *request, struct destroy_result *result,
	       struct error *err)
{
	cleanup_strv struct strv names = { 0 };

	if (choose_boxes(session, request, &names, err) < 0)
		return -1;
	if (!names.count)
		notice_info("This project has no boxes; 'box ls' lists those of all projects.");
	strv_each (name, &names) {
		if ((request->landed ? destroy_if_landed(session, *name, result, err)
				     : destroy(session, *name, request->force, result, err)) < 0) {
			notice_error(err);
			strv_add(&result->kept, *name);
		}
	}
	/* Once for all of them, as it looks at every box. If it fails, the sweep does it. */
	if (result->destroyed.count)
		store_collect_contents(session->store, &(struct error){ 0 });
	/* Files of subordinate ids are not the user's to delete, so they are gone by the time that we return.
	 */
	if (!subids_are_needed() || !result->destroyed.count)
		sweep_later(session->store);
	else if (sweep_and_wait(session->store, err) < 0)
		notice_error(err);
	return 0;
}

void destroy_result_free(struct destroy_result *result)
{
	strv_free(&result->destroyed);
	strv_free(&result->kept);
	strv_free(&result->spared);
}
