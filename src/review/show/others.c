#include "others.h"

#include "box/escape.h"

static const struct {
	const char *key, *text;
} kinds[] = {
	[OTHER_BRANCH] = { "branch", "branch" },
	[OTHER_TAG] = { "tag", "tag" },
	[OTHER_STASH] = { "stash", "stashed work" },
	[OTHER_REF] = { "ref", "ref" },
	[OTHER_DETACHED] = { "detached", "detached HEAD" },
	[OTHER_WORKTREE] = { "worktree", "worktree" },
};

const char *other_kind_name(enum other_kind kind)
{
	return kinds[kind].key;
}

char *other_text(const struct other_ref *other)
{
	const char *kind = kinds[other->kind].text;

	if (other->kind == OTHER_STASH)
		return xstrdup(kind);
	if (other->kind == OTHER_WORKTREE)
		return xformat("%s, %zu uncommitted path%s", kind, other->files, str_plural(other->files));
	return xformat("%s, %zu commit%s", kind, other->commits, str_plural(other->commits));
}

char *others_hint(const struct change_set *set)
{
	const struct other_ref *first = set->others.items;
	struct buf hint = { 0 };

	if (!set->others.count)
		return NULL;
	/* A name that would have to be spelled out could not be pasted. */
	cleanup_free char *shown = escape_name(first->name);
	cleanup_free char *name = *shown == '"' ? xstrdup("NAME") : str_shell_quote(first->name);

	if (first->kind == OTHER_WORKTREE)
		buf_printf(&hint, "To see it: box run %s -- git -C %s status", set->box, name);
	else
		buf_printf(&hint, "To review %s: box diff %s --ref%s%s", set->others.count > 1 ? "one" : "it",
			   set->box, *first->name == '-' ? "=" : " ", name);
	return buf_take(&hint);
}

void others_add_json(const struct change_set *set, json_t *object)
{
	if (!set->others.sought)
		return;
	json_t *list = json_array();

	array_each (other, set->others.items, set->others.count)
		json_array_append_new(list, json_pack("{s:o, s:s, s:I, s:I}", "name", json_text(other->name),
						      "kind", kinds[other->kind].key, "commits",
						      (json_int_t)other->commits, "uncommitted",
						      (json_int_t)other->files));
	json_object_set_new(object, "other_refs", list);
	if (set->others.trouble)
		json_object_set_new(object, "other_refs_error", json_text(set->others.trouble));
}
