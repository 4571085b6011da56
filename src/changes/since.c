/* What has changed since the last whole patch: the versions that it showed take the baseline's place. */
#include <errno.h>
#include <string.h>

#include "box/seen.h"
#include "landed.h"

/* Returns 0 if its content was not kept. */
static int fetch_seen(struct scan *scan, const struct version *version, struct error *err)
{
	cleanup_buf struct buf content = { 0 };
	struct oid id;

	if (!version_has_blob(version) || objects_is_private(scan->set.objects, &version->id))
		return 1;
	if (ledger_get_blob(scan->store, version, &content, err) < 0)
		return err->code == ENOENT ? 0 : -1;
	if (objects_put(scan->set.objects, GIT_OBJECT_BLOB, content.data, content.length, &id, err) < 0)
		return -1;
	return oid_equal(&id, &version->id);
}

static void add(struct change_set *set, const struct change *change)
{
	struct change *copy = array_push(set->since, set->since_count);

	*copy = *change;
	copy->path = xstrdup(change->path);
}

static int add_landing(struct scan *scan, const struct ledger_rows *seen, const struct change *change,
		       struct error *err)
{
	const struct ledger_row *row = ledger_rows_find(seen, change->path);
	struct change step = *change;

	if (row && version_equal(&row->version, &change->after))
		return 0;
	int found = row ? fetch_seen(scan, &row->version, err) : 0;

	if (found > 0)
		step.before = row->version;
	if (found >= 0)
		add(&scan->set, &step);
	return found < 0 ? -1 : 0;
}

/* The patch showed a change that the box no longer has. */
static int add_taken_back(struct scan *scan, const struct ledger_row *row, struct error *err)
{
	const struct change *change = change_set_find(&scan->set, row->path);
	struct change step = { .path = row->path, .before = row->version, .loaded = true, .selected = true };

	if ((change && !change->gone) || !selection_has(&scan->set.selection, &step))
		return 0;
	int found = fetch_seen(scan, &row->version, err);

	if (found < 0 || baseline_read(scan, row->path, &step.after, err) < 0)
		return -1;
	if (found && !version_equal(&step.before, &step.after))
		add(&scan->set, &step);
	return 0;
}

/* A rename stays one if both its halves are new. */
static void pair_again(struct change_set *set)
{
	const struct change_set shown = change_set_shown(set);

	array_each (step, set->since, set->since_count) {
		struct change *other = step->pair ? change_set_find(&shown, step->pair->path) : NULL;

		step->pair = other && !step->before.mode != !other->before.mode &&
					     !(step->after.mode ? step : other)->before.mode
				     ? other
				     : NULL;
	}
}

int scan_since_review(struct scan *scan, struct error *err)
{
	struct change_set *set = &scan->set;
	cleanup_rows struct ledger_rows seen = { 0 };
	size_t next = 0;

	if (seen_versions(scan->store, set, &seen, err) < 0)
		return -1;
	set->shows_since = true;
	set->was_reviewed = seen.count > 0;
	for (size_t i = 0; i <= set->count; i++) {
		const struct change *change = i < set->count ? &set->changes[i] : NULL;

		for (; next < seen.count && (!change || strcmp(seen.items[next].path, change->path) <= 0);
		     next++)
			if (add_taken_back(scan, &seen.items[next], err) < 0)
				return -1;
		if (change && change_lands(change) && add_landing(scan, &seen, change, err) < 0)
			return -1;
	}
	pair_again(set);
	return 0;
}
