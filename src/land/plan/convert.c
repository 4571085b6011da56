/* The items' versions as the project's git would store them. */
#include "box/alongside.h"
#include "plan.h"

/* The attributes that the landing brings govern what it stores, as they would in a commit of the user's. */
static int use_landed_attributes(struct plan *plan, struct error *err)
{
	cleanup_updates struct updates files = { 0 };

	array_each (item, plan->items, plan->count) {
		struct version merged = item->change->after;

		if (!is_attributes_file(item->path))
			continue;
		if (item->read && version_merge(plan->objects, &item->way.now, &item->disk.now,
						&item->way.merged, &merged, err) < 0)
			return -1;
		updates_add(&files, item->path, &merged);
	}
	converter_use_attributes(plan->converter, NULL, files.items, files.count);
	return 0;
}

/* What a filter made in the box, such as an LFS pointer, may name content that stays there. So the host
 * stores what was shown. */
static int convert_entries(void *context, struct converter *converter, struct commit_entry *const *entries,
			   size_t count, struct error *err)
{
	const struct plan *plan = context;
	cleanup_free struct conversion *files = NULL;
	size_t wanted = 0;

	for (size_t i = 0; i < count; i++) {
		struct commit_entry *entry = entries[i];
		const struct item *item = plan_find(plan, entry->path);
		const struct version shown = commit_entry_shown(entry);
		bool has_filter = convert_is_filtered(converter, entry->path);

		if (!has_filter && !entry->filtered)
			continue;
		if (entry->filtered && oid_is_none(&entry->content)) {
			entry->usable = item && version_equal(&entry->after, &item->theirs);
			entry->held = entry->usable
					      ? NULL
					      : "its filter cannot check it out from the box's repository";
		} else if (has_filter && item && item->filtered &&
			   version_equal(&shown, &item->change->after)) {
			/* A filter that encrypts may never give the same bytes twice. */
			entry->after = item->theirs;
		} else {
			entry->after = shown;
			*array_push(files, wanted) =
				(struct conversion){ .path = entry->path, .version = &entry->after };
		}
	}
	return convert_all_to_stored(converter, files, wanted, err);
}

static int convert_side(struct plan *plan, bool theirs, struct error *err)
{
	cleanup_free struct conversion *files = NULL;
	cleanup_strv struct strv paths = { 0 };
	size_t count = 0;

	array_each (item, plan->items, plan->count) {
		struct version *version = theirs ? &item->theirs : &item->base;

		strv_add(&paths, item->path);
		if (!item->head.now.mode || !oid_equal(&version->id, &item->head.now.id))
			*array_push(files, count) =
				(struct conversion){ item->path, version, &item->head.now };
	}
	if (convert_prepare(plan->converter, &paths, err) < 0)
		return -1;
	return convert_all_to_stored(plan->converter, files, count, err);
}

static int convert_items(struct plan *plan, const struct root *root, const char *common_dir, bool dry_run,
			 struct error *err)
{
	cleanup_free char *dir = path_join(common_dir, "objects");
	struct error ignored;

	if (objects_add_dir(plan->objects, dir, err) < 0)
		return -1;
	if (tree_of_commit(plan->objects, plan->parent, &plan->parent_tree, err) < 0)
		return error_hint(
			err,
			"Nothing was changed. If the project has lost the snapshot's commit, 'box sync' moves the box on.");
	/* Without that commit, only renames are missed. */
	if (tree_of_commit(plan->objects, root->head, &plan->snapshot_tree, &ignored) < 0)
		plan->snapshot_tree = plan->parent_tree;
	array_each (item, plan->items, plan->count) {
		if (tree_find_file(plan->objects, &plan->parent_tree, item->path, &item->head.now, err) < 0 ||
		    tree_find_file(plan->objects, &plan->snapshot_tree, item->path, &item->at_snapshot, err) <
			    0)
			return -1;
		item->head.merged = item->head.now;
		item->base = item->change->before;
		item->theirs = item->change->after;
	}
	if (converter_open(plan->store, plan->objects, plan->set->project, dry_run, &plan->converter, err) <
		    0 ||
	    convert_side(plan, false, err) < 0 || use_landed_attributes(plan, err) < 0 ||
	    convert_side(plan, true, err) < 0)
		return -1;
	array_each (item, plan->items, plan->count)
		item->filtered = convert_is_filtered(plan->converter, item->path);
	if (convert_each_era(plan->converter, &plan->set->history, root->head, true, convert_entries, plan,
			     err) < 0)
		return -1;
	return use_landed_attributes(plan, err);
}

static int ask_if_signed(void *context, struct error *err)
{
	struct plan *plan = context;
	cleanup_free char *signs = NULL;
	int result = git_optional_line(plan->set->project,
				       GIT_ARGS("config", "--type=bool", "commit.gpgsign"), &signs, err);

	plan->signs = str_equal(signs, "true");
	return result;
}

int plan_open_repository(struct plan *plan, const struct root *root, const char *common_dir, bool dry_run,
			 struct error *err)
{
	struct alongside signing;

	alongside_start(&signing, ask_if_signed, plan);
	return alongside_end(&signing, convert_items(plan, root, common_dir, dry_run, err), err);
}
