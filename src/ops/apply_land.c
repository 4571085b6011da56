/* The end of an apply, under the locks: a plan for every root, and then one journal for all. */
#include <string.h>

#include "apply_client.h"
#include "box/journal.h"
#include "box/outcome.h"

static int add_stamp(struct store *store, const struct root *root, struct buf *stamps, struct error *err)
{
	cleanup_free char *stamp = ledger_landed_stamp(store, root->id, err);

	buf_puts(stamps, stamp ? stamp : "");
	return stamp ? 0 : -1;
}

char *apply_stamp(struct store *store, const struct state *state, struct error *err)
{
	cleanup_buf struct buf stamps = { 0 };

	buf_printf(&stamps, "%zu ", state->root_count);
	state_each_root (root, state)
		if (add_stamp(store, root, &stamps, err) < 0)
			return NULL;
	array_each (root, state->submodules, state->submodule_count)
		if (add_stamp(store, *root, &stamps, err) < 0)
			return NULL;
	return buf_take(&stamps);
}

static int check_unmoved(struct apply_part *part, struct error *err)
{
	cleanup_free char *stamp = part->checked ? outcome_stamp(part->plan) : NULL;

	part->moved = !str_equal(stamp, part->checked);
	return part->moved ? error_set(err, "the project has moved since the check") : 0;
}

int apply_plan(const struct apply_job *job, struct apply_part *part, struct error *err)
{
	if (apply_map_pointers(job, part, err) < 0)
		return -1;
	if (land_plan(&part->source, &job->request->land, &part->plan, part->result, err) == 0)
		return check_unmoved(part, err);
	/* A sync does not merge in a submodule. */
	if (!part->source.root->inside || !strstr(err->hint, "box sync"))
		return -1;
	err->code = 0;
	return error_hint(
		err, "Nothing was changed. Add --branch NAME to land beside your work, and merge there.");
}

static int prepare(const struct apply_job *job, struct apply_part *part, struct landings *landings,
		   struct error *err)
{
	if (job->request->land.dry_run)
		return 0;
	struct landing *landing = array_push(landings->items, landings->count);

	if (land_prepare(part->plan, landing, err) < 0)
		return -1;
	part->new_head = landing->new_head;
	apply_restore_pointers(part);
	return scan_share(&part->root->scan, part->result->commits > 0, &part->shares, err);
}

/* No commit is made until every root has a plan, but for a submodule's: the pointers need their ids. */
static int plan_and_prepare(const struct apply_job *job, struct landings *landings, struct error *err)
{
	array_each (part, job->parts, job->part_count)
		if (apply_plan(job, part, err) < 0 ||
		    (part->source.root->inside && prepare(job, part, landings, err) < 0))
			return scans_blame(&job->scans, part->root, err);
	array_each (part, job->parts, job->part_count)
		if (!part->source.root->inside && prepare(job, part, landings, err) < 0)
			return scans_blame(&job->scans, part->root, err);
	return 0;
}

static int record(const struct apply_job *job, const struct landings *landings, struct error *err)
{
	array_each (part, job->parts, job->part_count)
		if (land_record(part->plan, &part->shares, &landings->items[part - job->parts], err) < 0)
			return -1;
	return ledger_join_landings(job->session->store, landings, err);
}

int apply_land(const struct apply_job *job, struct error *err)
{
	struct store *store = job->session->store;
	cleanup_box struct box *locked = NULL, *now = NULL;
	cleanup_free char *stamp = NULL;
	cleanup_landings struct landings landings = { 0 };

	if (store_lock_box(store, job->box->name, LOCK_EXCLUSIVE, &locked, err) < 0)
		return -1;
	cleanup_close int lock = journal_lock_roots(store, &job->box->state, err);

	/* Loaded again, as taking the projects' locks may have finished a landing that was cut off. */
	if (lock < 0 || store_load_box(store, job->box->name, &now, err) < 0 ||
	    !(stamp = apply_stamp(store, &now->state, err)))
		return -1;
	if (!str_equal(now->state.id, job->box->state.id) || !str_equal(stamp, job->stamp))
		return APPLY_AGAIN;
	if (apply_guard_client(job, err) < 0)
		return -1;
	if (plan_and_prepare(job, &landings, err) < 0 ||
	    (landings.count &&
	     (store_begin(store, err) < 0 || store_end(store, record(job, &landings, err), err) < 0)))
		return err->hint[0] ? -1 : error_hint(err, "Nothing was changed.");
	return landings.count ? journal_transact(store, &landings, lock, err) : 0;
}
