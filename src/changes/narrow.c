/*
 * Narrows a scan to the user's picks. A change of which a part is taken gets that part as its new version. So
 * that is what is judged, shown to hooks and landed, and what the next review starts from.
 */
#include "box/escape.h"
#include "box/picks.h"
#include "parts.h"

static int refuse(const struct change_set *set, const char *path, const char *why, struct error *err)
{
	cleanup_free char *whole = change_set_name(set, path), *name = escape_name(whole);

	error_set(err, "%s %s", name, why);
	err->code = ERROR_STALE;
	return error_hint(err, "Nothing was changed. Look at it again, and choose anew.");
}

/* Brings in the version that was shown, which the box may no longer have. */
static int recall(struct change_set *set, const struct picks *picks, const struct pick *pick,
		  struct error *err)
{
	if (!version_has_blob(&pick->after) || objects_is_private(set->objects, &pick->after.id))
		return 0;
	array_each (shown, picks->shown->items, picks->shown->count) {
		cleanup_buf struct buf content = { 0 };
		struct oid id;

		if (!str_equal(shown->project, pick->root))
			continue;
		if (version_read(shown->objects, &pick->after, &content, err) < 0)
			return -1;
		return objects_put(set->objects, GIT_OBJECT_BLOB, content.data, content.length, &id, err);
	}
	return refuse(set, pick->path, "was not shown", err);
}

static int give_version(struct scan *scan, struct change *change, const struct version *version,
			struct error *err)
{
	change->declined = false;
	if (version_equal(version, &change->after))
		return 0;
	change->in_box = change->after;
	change->stays_on_disk = change->guarded = change->drops_user = false;
	facts_remove(&change->facts, FACT_UNDOES_USER);
	return content_replace(scan, change, version, err);
}

static void unpair(struct change *change)
{
	if (change->pair)
		change->pair->pair = NULL;
	change->pair = NULL;
}

static int take(struct scan *scan, const struct picks *picks, const struct pick *pick, struct error *err)
{
	struct change_set *set = &scan->set;
	struct change *to = change_set_find(set, pick->path);
	struct change *from = pick->old_path ? change_set_find(set, pick->old_path) : to;
	struct version version;

	if (!from || !to || !from->loaded || !to->loaded || from->gone || to->gone ||
	    (!picks->shown && (!version_equal(&to->after, &pick->after) || (from != to && from->after.mode))))
		return refuse(set, pick->path, "has changed in the box since it was shown", err);
	if (!version_equal(&from->before, &pick->before) || (from != to && to->before.mode))
		return refuse(set, pick->path, "has another baseline than when it was shown", err);
	if (!from->declined || !to->declined || facts_have(&to->facts, FACT_SUBMODULE))
		return refuse(set, pick->path, "is chosen twice, or is not among the changes on offer", err);
	if ((picks->shown && recall(set, picks, pick, err) < 0) ||
	    pick_version(set->objects, pick, PICK_FORWARD, &version, err) < 0)
		return -1;
	bool moves = from != to && str_equal(pick_target(pick, PICK_FORWARD), pick->path);

	if (!moves || from->pair != to) {
		unpair(from);
		unpair(to);
	}
	if (moves && give_version(scan, from, &(struct version){ 0 }, err) < 0)
		return -1;
	if (give_version(scan, moves ? to : from, &version, err) < 0)
		return -1;
	if (moves && oid_equal(&version.id, &from->before.id) && !facts_have(&from->facts, FACT_UNTRACKED))
		facts_add(&to->facts, FACT_KEEPS_CONTENT, 0);
	return 0;
}

/* A part can be held where the whole is not, as when it is just the part that undoes the user's edit. */
static int check_verdict(const struct change_set *set, const char *path, struct error *err)
{
	const struct change *change = change_set_find(set, path);

	if (change_lands(change) || change->gone)
		return 0;
	cleanup_free char *whole = change_set_name(set, path), *name = escape_name(whole);

	error_set(err, "what you chose of %s is held: %s", name,
		  change->rule ? change->rule->text : "not selected");
	return error_hint(err, "Nothing was changed. --include releases a held path.");
}

int scan_narrow(struct scan *scan, const struct picks *picks, struct selection *selection, struct error *err)
{
	struct change_set *set = &scan->set;

	array_each (change, set->changes, set->count)
		change->declined = change->selected;
	array_each (pick, picks->items, picks->count)
		if (str_equal(pick->root, set->project) && take(scan, picks, pick, err) < 0)
			return -1;
	/* Like any landing by paths, it is one commit, and the box's own commits are still to come. */
	if (!selection->paths.count &&
	    pathspecs_parse(&selection->paths, ".", set->project, set->project, err) < 0)
		return -1;
	if (scan_select(scan, selection, err) < 0)
		return -1;
	array_each (pick, picks->items, picks->count)
		if (str_equal(pick->root, set->project) &&
		    check_verdict(set, pick_target(pick, PICK_FORWARD), err) < 0)
			return -1;
	return 0;
}
