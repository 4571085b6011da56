/* Writes what a planned landing needs before the journal can carry it out. */
#include <fcntl.h>
#include <string.h>

#include "apply.h"
#include "box/alongside.h"
#include "box/fs.h"
#include "journal/checkout.h"

/* A commit holds only a pointer to what Git LFS has stored, and nobody else syncs that. */
static int sync_filtered(const struct land_plan *apply, struct error *err)
{
	const char *path = apply->repo.common_dir;
	bool any = false;

	array_each (item, apply->plan.items, apply->plan.count)
		any |= item->filtered;
	array_each (commit, apply->plan.set->history.commits, apply->plan.set->history.count)
		array_each (entry, commit->entries, commit->entry_count)
			any |= entry->filtered;
	if (!any || !fs_exists_in(path, "lfs"))
		return 0;
	cleanup_free char *lfs = path_join(path, "lfs");
	cleanup_close int dir = open(lfs, O_PATH | O_DIRECTORY | O_CLOEXEC);

	return dir < 0 || fs_sync_tree(dir, "") < 0 ? error_sys(err, "cannot write in %s", lfs) : 0;
}

struct preparation {
	struct land_plan *apply;
	struct landing *landing;
};

static int write_commits(void *context, struct error *err)
{
	struct land_plan *apply = ((const struct preparation *)context)->apply;
	struct landing *landing = ((const struct preparation *)context)->landing;
	struct plan *plan = &apply->plan;
	cleanup_free char *message = apply_last_message(apply);
	cleanup_ids struct id_list ids = { 0 };

	if (sync_filtered(apply, err) < 0 || plan_objects(plan, &ids, err) < 0)
		return -1;
	landing->new_head = plan_commit(plan, message, apply->repo.common_dir, &ids, err);
	landing->old_head = xstrdup_or_null(apply->request->branch ? apply->branch_head : plan->parent);
	landing->ref = xstrdup(apply->ref ? apply->ref : "HEAD");
	int result =
		landing->new_head ? objects_publish(plan->objects, &ids, apply->repo.common_dir, err) : -1;

	checkout_keep_owner(apply->repo.common_dir);
	return result;
}

/* Were the box to lose its copy of what has landed, its next review would offer to take that back. */
static int sync_source(const struct land_source *source, const struct plan *plan, struct error *err)
{
	cleanup_strv struct strv paths = { 0 };

	array_each (item, plan->items, plan->count)
		if (item->change && !plan->set->ref)
			strv_add(&paths, item->path);
	return workspace_root_sync_paths(source->store, source->box, source->root, &paths, err);
}

int land_prepare(struct land_plan *apply, struct landing *landing, struct error *err)
{
	const struct change_set *set = apply->plan.set;
	bool moves_tip =
		!apply->request->branch && !set->ref && !set->selection.paths.count && set->history.head;

	*landing = (struct landing){
		.phase = LANDING_APPLYING,
		.project = xstrdup(set->project),
		.git_dir = xstrdup_or_null(apply->repo.git_dir),
		.common_dir = xstrdup_or_null(apply->repo.common_dir),
		.index_stamp = xstrdup_or_null(apply->index_stamp),
		.old_tip = xstrdup_or_null(apply->source->root->tip),
		.new_tip = xstrdup_or_null(moves_tip ? set->history.head : apply->source->root->tip),
	};
	store_new_id(landing->id);
	memcpy(landing->root, set->root, ID_SIZE);
	if (apply->request->branch && !apply->branch_head && !plan_moves_branch(&apply->plan))
		return error_set(err, "there is nothing that a commit could hold");
	if (!apply->request->branch && !apply_makes_commits(apply))
		return sync_source(apply->source, &apply->plan, err);
	struct preparation preparation = { apply, landing };
	struct alongside commits;

	/* The one waits for the disk while the other compresses. */
	alongside_start(&commits, write_commits, &preparation);
	bool failed = store_get_ready(apply->source->store, err) < 0 ||
		      sync_source(apply->source, &apply->plan, err) < 0;

	return alongside_end(&commits, failed ? -1 : 0, err);
}

bool land_new_id(const struct land_plan *apply, const char *commit, struct oid *id)
{
	array_each (planned, apply->plan.commits, apply->plan.commit_count) {
		if (planned->original && str_equal(planned->original->id, commit) &&
		    !oid_is_none(&planned->id)) {
			*id = planned->id;
			return true;
		}
	}
	return false;
}

int land_record(const struct land_plan *apply, const struct landed_list *shares, struct landing *landing,
		struct error *err)
{
	return plan_record(&apply->plan, apply->request->branch != NULL, shares, landing, err);
}
