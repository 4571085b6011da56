#include "box/held_groups.h"

#include <stdlib.h>
#include <string.h>

/* Fewer files than this in a new directory are named one by one. */
#define FEWEST_FOLDED 5

/* Whether the directory, whose first change is `first`, has enough held files and none that lands. */
static bool is_worth_folding(const struct change_set *set, const struct change *first, size_t length)
{
	size_t held = 0;

	for (const struct change *change = first; change < set->changes + set->count; change++) {
		if (strncmp(change->path, first->path, length + 1) != 0)
			break;
		if (change_lands(change))
			return false;
		held += change_is_held(change);
	}
	return held >= FEWEST_FOLDED;
}

static void add_to_group(struct held_groups *groups, const struct change *change, size_t dir_length)
{
	size_t length = dir_length ? dir_length + 1 : strlen(change->path);
	cleanup_free char *path = xstrndup(change->path, length);
	struct held_group *group = NULL;

	/* A directory's changes are neighbours, so its group is one of the last. */
	for (size_t i = groups->count; dir_length && !group && i-- > 0;) {
		if (!str_starts(groups->items[i].path, path))
			break;
		if (!groups->items[i].path[length] && groups->items[i].first->rule == change->rule)
			group = &groups->items[i];
	}
	if (!group) {
		group = array_push(groups->items, groups->count);
		group->path = mem_take(&path);
		group->first = change;
	}
	group->files++;
	group->box_tracks |= change->box_tracks || change->snapshot_tracks || change->pair;
	group->mixed_status |= !str_equal(change_status(group->first), change_status(change));
}

void held_groups_find(const struct change_set *set, struct held_groups *groups)
{
	const char *new_dir = "";
	size_t new_length = 0;
	bool fold = false;

	array_each (change, set->changes, set->count) {
		if (!new_length || strncmp(new_dir, change->path, new_length + 1) != 0) {
			new_dir = change->path;
			new_length = !change->before.mode && facts_have(&change->facts, FACT_NEW_DIR)
					     ? change->facts.dir[FACT_NEW_DIR]
					     : 0;
			fold = new_length && is_worth_folding(set, change, new_length);
		}
		if (!change_is_held(change) || change_is_rename_source(change))
			continue;
		enum fact fact = change->rule->fact;
		size_t length = facts_have(&change->facts, fact) ? change->facts.dir[fact] : 0;

		if (!length && fold && (fact == FACT_UNTRACKED || fact == FACT_BINARY))
			length = new_length;
		/* A rename keeps its own line, which says where the file came from. */
		add_to_group(groups, change, change->pair && !change->pair->facts.dir[fact] ? 0 : length);
	}
}

void held_groups_free(struct held_groups *groups)
{
	array_each (group, groups->items, groups->count)
		free(group->path);
	free(groups->items);
}
