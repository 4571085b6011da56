#include <errno.h>
#include <string.h>

#include "box/journal.h"
#include "box/term.h"
#include "reviewing.h"

static void add_refs(const struct strv *refs, const char *where, struct strv *work)
{
	strv_each (ref, refs) {
		if (str_starts(*ref, "tags/"))
			strv_addf(work, "the tag %s%s", *ref + strlen("tags/"), where);
		else if (str_starts(*ref, "worktrees/"))
			strv_addf(work, "the git worktree %s%s", *ref + strlen("worktrees/"), where);
		else
			strv_addf(work, str_equal(*ref, "stash") ? "a %s%s" : "the branch %s%s", *ref, where);
	}
}

/* A sync leaves branches and the stash in its checkpoint, though nobody chose to part with them. */
static int add_left_by_sync(struct store *store, const struct box *box, struct strv *work, struct error *err)
{
	cleanup_strv struct strv labels = { 0 };

	if (store_checkpoint_labels(store, box, &labels, err) < 0)
		return -1;
	strv_each (label, &labels) {
		cleanup_free char *where = xformat(" in the checkpoint %s", *label);
		cleanup_state struct state state = { 0 };
		cleanup_review struct review review = { 0 };
		cleanup_strv struct strv refs = { 0 };

		if (str_starts(*label, "sync-") &&
		    (store_load_state(store, box, *label, &state, err) < 0 ||
		     review_open(&review, store, box, &state, FROM_BASELINE, err) < 0 ||
		     review_stray_refs(&review, &refs, err) < 0))
			return -1;
		add_refs(&refs, where, work);
	}
	return 0;
}

/* Leaves `work` empty if nothing would be lost. Returns the command that leads to the first of it. */
static const char *find_work(struct store *store, const struct box *box, struct strv *work)
{
	cleanup_review struct review review = { 0 };
	cleanup_strv struct strv refs = { 0 }, older = { 0 };
	struct error err = { 0 };

	if (review_open(&review, store, box, &box->state, FROM_BASELINE, &err) < 0 ||
	    review_stray_refs(&review, &refs, &err) < 0 || add_left_by_sync(store, box, &older, &err) < 0) {
		strv_addf(work, "files that could not be checked (%s)", err.message);
		return "diff";
	}
	struct tally tally = review_tally(&review);

	if (tally.landing)
		strv_addf(work, "%zu change%s that could land", tally.landing, str_plural(tally.landing));
	if (tally.precious)
		strv_addf(work, "%zu held file%s", tally.precious, str_plural(tally.precious));
	add_refs(&refs, "", work);

	strv_extend(work, &older);
	return tally.landing || tally.precious ? "diff" : refs.count ? "run" : "restore";
}

/* *accepted is the loss that the user has agreed to, so that it is not asked about twice. */
static int check_loss(const struct args *args, struct store *store, const struct box *box, char **accepted,
		      struct error *err)
{
	cleanup_strv struct strv work = { 0 };

	const char *command = args_has(args, "force") ? "" : find_work(store, box, &work);
	cleanup_free char *loss = strv_join(&work, ", ");

	if (!work.count || str_equal(loss, *accepted))
		return 0;
	if (term_interactive() && term_confirm("'%s' has %s. Destroy it anyway?", box->name, loss)) {
		mem_free_pointer(accepted);
		*accepted = mem_take(&loss);
		return 0;
	}
	error_set(err, "'%s' has %s", box->name, loss);
	return error_hint(
		err,
		"It was not destroyed. See them with 'box %s %s%s', or lose them with 'box destroy -f %s'.",
		command, box->name, str_equal(command, "restore") ? " LABEL" : "", box->name);
}

static int destroy(const struct args *args, struct store *store, const char *name, struct error *err)
{
	cleanup_box struct box *seen = NULL, *box = NULL;
	cleanup_free char *accepted = NULL;

	if (store_load_box(store, name, &seen, err) < 0)
		return err->code == ENOENT && args_has(args, "force") ? 0 : -1;
	cleanup_free char *run_dir = box_run_dir(seen);

	/* A live box is checked before it is stopped, and again after, as it may have written more. */
	if ((sandbox_is_live(run_dir) || hook_exists("pre-destroy")) &&
	    (check_loss(args, store, seen, &accepted, err) < 0 ||
	     workspace_hook(seen, "pre-destroy", NULL, err) < 0))
		return -1;
	if (store_lock_box(store, name, LOCK_EXCLUSIVE, &box, err) < 0)
		return err->code == ENOENT && args_has(args, "force") ? 0 : -1;
	cleanup_close int project = journal_lock_project(store, box->project, err);

	if (project < 0)
		return -1;
	fd_close(&project);
	if (sandbox_stop(run_dir, err) < 0 || check_loss(args, store, box, &accepted, err) < 0 ||
	    store_remove_box(store, box, err) < 0)
		return -1;
	term_notice("Destroyed '%s'.", name);
	return 0;
}

int cmd_destroy(const struct args *args, struct error *err)
{
	cleanup_store struct store *store = NULL;
	int status = 0;

	if (cmd_open_store(&store, err) < 0)
		return -1;
	for (size_t i = 0; i == 0 || i < args->words.count; i++) {
		cleanup_free char *name = cmd_box_name(store, args_word(args, i), err);

		if (!name)
			return -1;
		if (destroy(args, store, name, err) < 0) {
			error_print(err);
			status = STATUS_FAILED;
		}
	}
	sweep_later(store);
	return status;
}
