/* The messages of a plan's commits, and what a new one does to the ids. */
#include <stdlib.h>
#include <string.h>

#include "apply.h"

/* Where the box's commits are not replayed, their subjects are kept in the one that stands for them. */
char *apply_last_message(const struct land_plan *apply)
{
	const struct change_set *set = apply->plan.set;

	if (apply->request->message)
		return xstrdup(apply->request->message);
	cleanup_free char *task = wording_from_task(apply->source->task);
	struct buf message = { 0 };

	if (task)
		buf_puts(&message, task);
	else
		buf_printf(&message, "Apply box %s\n", set->box);
	array_each (commit, set->history.commits, apply->request->squash ? set->history.count : 0)
		buf_printf(&message, "%s* %.*s\n", commit == set->history.commits ? "\n" : "",
			   (int)strcspn(commit->message, "\n"), commit->message);
	return buf_take(&message);
}

void land_list_messages(const struct land_plan *apply, struct wordings *list)
{
	const struct plan *plan = &apply->plan;
	cleanup_free char *last = apply_last_message(apply);
	size_t merges = 0;

	array_each (planned, plan->commits, apply_makes_commits(apply) ? plan->commit_count : 0) {
		cleanup_free char *name = planned->original  ? xstrdup(planned->original->id)
					  : planned->message ? xformat(WORDING_MERGE " %zu", ++merges)
							     : xstrdup(WORDING_REST);

		wordings_add(list, plan->set->project, name, plan_message(planned, last));
	}
}

/* The commits that were to keep their ids, and are named by those. */
struct kept {
	const char *id;
	const struct planned_commit *commit;
};

static int compare_kept(const void *a, const void *b)
{
	return strcmp(((const struct kept *)a)->id, ((const struct kept *)b)->id);
}

/* Names a commit that has lost its id by its place. Returns whether it has. */
static bool follow(const struct plan *plan, const struct kept *kept, size_t count, char **name)
{
	const struct kept *found =
		array_find(&(struct kept){ .id = *name }, kept, count, sizeof(*kept), compare_kept);

	if (!found || found->commit->keeps_id)
		return false;
	free(*name);
	*name = xformat("@%td", found->commit - plan->commits);
	return true;
}

/* A reworded commit gets a new id, and so does each that rests on it. */
static void give_up_ids(struct plan *plan)
{
	cleanup_free struct kept *kept = NULL;
	size_t count = 0;

	array_each (planned, plan->commits, plan->commit_count)
		if (planned->keeps_id)
			*array_push(kept, count) = (struct kept){ planned->original->id, planned };
	array_sort(kept, count, sizeof(*kept), compare_kept);
	array_each (planned, plan->commits, plan->commit_count) {
		planned->keeps_id &= !planned->reworded;
		array_each (parent, planned->parents.items, planned->parents.count)
			planned->keeps_id &= !follow(plan, kept, count, parent);
	}
	follow(plan, kept, count, &plan->head);
}

int apply_reword(struct land_plan *apply, struct error *err)
{
	struct plan *plan = &apply->plan;
	cleanup_wordings struct wordings own = { 0 };

	if (!apply->source->messages || !apply->source->messages->count)
		return 0;
	land_list_messages(apply, &own);
	array_each (old, own.items, own.count) {
		const struct wording *given = wordings_find(apply->source->messages, old->root, old->commit);
		struct planned_commit *planned = &plan->commits[old - own.items];

		if (!given || str_equal(given->text, old->text))
			continue;
		if (planned->original && plan->set->selection.exact) {
			error_set(err, "commit %.12s cannot keep its id with another message", old->commit);
			return error_hint(err,
					  "Nothing was changed. Without --exact it lands with a new id.");
		}
		planned->reworded = given->text;
	}
	if (own.count)
		give_up_ids(plan);
	return 0;
}
