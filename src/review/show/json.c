/* A change set as JSON. */
#include <string.h>

#include "box/held_groups.h"
#include "others.h"

static json_t *change_json(const struct change *change, const char *path, const char *status)
{
	json_t *object = json_pack("{s:o}", "path", json_text(path)), *flags = json_array();

	if (change->pair && str_equal(path, change->path))
		json_object_set_new(object, "old_path", json_text(change->pair->path));
	array_each (flag, change->flags, change->flag_count)
		json_array_append_new(flags, json_string(flag->key));
	json_object_update_new(object, json_pack("{s:s, s:s, s:o}", "status", status, "verdict",
						 verdict_name(change->rule), "flags", flags));
	return object;
}

json_t *show_json(const struct change_set *set)
{
	cleanup_groups struct held_groups groups = { 0 };
	const struct change_set shown = change_set_shown(set);
	json_t *commits = json_array(), *changes = json_array();

	array_each (commit, set->history.commits, set->history.count) {
		cleanup_free char *subject = xstrndup(commit->message, strcspn(commit->message, "\n"));

		json_array_append_new(
			commits, json_pack("{s:s, s:o}", "id", commit->id, "subject", json_text(subject)));
	}
	array_each (change, shown.changes, shown.count)
		if (change_lands(change) && !change_is_rename_source(change))
			json_array_append_new(changes,
					      change_json(change, change->path, change_status(change)));
	held_groups_find(set, &groups);
	array_each (group, groups.items, groups.count) {
		json_t *object = change_json(group->first, group->path,
					     group->mixed_status ? "modified" : change_status(group->first));

		json_object_set_new(object, "reason", json_string(group->first->rule->key));
		json_object_set_new(object, "files", json_integer((json_int_t)group->files));
		json_array_append_new(changes, object);
	}
	json_t *object = json_pack("{s:o, s:o, s:o}", "project", json_text(set->project), "commits", commits,
				   "changes", changes);

	if (set->history.brought.count)
		json_object_set_new(object, "upstream",
				    json_pack("{s:o, s:I}", "name", json_text(set->history.brought_from),
					      "commits", (json_int_t)set->history.brought_count));
	others_add_json(set, object);
	return object;
}
