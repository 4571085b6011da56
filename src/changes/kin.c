/*
 * A box's checkpoints and forks share work with it. When that lands, it has landed for them too, as far
 * as they have it at that moment: what they do to it afterwards is a change of their own.
 */
#include <stdlib.h>
#include <string.h>

#include "landed.h"

/* What the commits that both have do to one path. */
struct committed {
	const struct commit_entry *first;
	struct commit_entry *last;
	bool replayed;
};

struct kin {
	const struct scan *landing;
	struct box *box;
	struct state state;
	const struct root *root;
	struct scan scan;
	struct committed *committed; /* one for each of the landing's changes */
	const char *tip;
};

static void kin_free(struct kin *kin)
{
	free(kin->committed);
	scan_close(&kin->scan);
	state_free(&kin->state);
	box_free(&kin->box);
}

/* Without the box's lock, which comes before the project's. A review only reads, and copes with a live box.
 */
static int kin_open(struct kin *kin, const char *spec, struct error *err)
{
	struct store *store = kin->landing->store;
	const char *at = strchr(spec, '@');
	cleanup_free char *name = xstrndup(spec, strcspn(spec, "@"));

	if (store_load_box(store, name, &kin->box, err) < 0 ||
	    store_load_state(store, kin->box, at ? at + 1 : NULL, &kin->state, err) < 0)
		return -1;
	kin->root = state_find_repository(&kin->state, kin->landing->set.project);
	return kin->root ? 0 : error_set(err, "'%s' no longer has %s", spec, kin->landing->set.project);
}

static void note_commit(struct kin *kin, struct commit *own, const struct commit *landed, bool commits)
{
	for (size_t i = 0; i < own->entry_count && i < landed->entry_count; i++) {
		struct commit_entry *entry = &own->entries[i];
		const struct change *change = change_set_find(&kin->landing->set, entry->path);

		/* Neither box's word is taken for what a commit holds, unless the two agree. */
		if (!change || !change_lands(change) || !str_equal(entry->path, landed->entries[i].path) ||
		    !version_equal(&entry->after, &landed->entries[i].after))
			continue;
		struct committed *committed = &kin->committed[change - kin->landing->set.changes];

		committed->first = committed->first ? committed->first : entry;
		committed->last = entry;
		committed->replayed = commits && landed->entries[i].usable;
	}
	kin->tip = own->id;
}

static int find_shared_commits(struct kin *kin, bool commits, struct error *err)
{
	const struct history *landed = &kin->landing->set.history;
	struct scan *scan = &kin->scan;
	cleanup_ids struct id_list wanted = { 0 };
	size_t i = 0;

	if (!landed->count || !str_equal(kin->root->head, kin->landing->root->head))
		return 0;
	if (changes_in_git_dir(scan, err) < 0 || history_read(scan, err) < 0)
		return -1;
	const struct history *own = &scan->set.history;

	while (i < own->count && !str_equal(own->commits[i].id, landed->commits[0].id))
		i++;
	for (size_t j = 0; i < own->count && j < landed->count; i++, j++) {
		if (!*own->commits[i].id || !str_equal(own->commits[i].id, landed->commits[j].id))
			break;
		note_commit(kin, &own->commits[i], &landed->commits[j], commits);
	}
	array_each (committed, kin->committed, kin->landing->set.count)
		if (committed->last)
			blobs_want(scan, &committed->last->after, &wanted);
	return blobs_fetch(scan, &wanted, err);
}

static int copy_version(struct objects *from, struct objects *to, const struct version *version,
			struct error *err)
{
	cleanup_buf struct buf content = { 0 };
	struct oid id;

	if (version_read(from, version, &content, err) < 0)
		return -1;
	return objects_put(to, GIT_OBJECT_BLOB, content.data, content.length, &id, err);
}

/* Moves *base past what the shared commits did, which the kin may since have changed again. */
static int pass_commits(struct kin *kin, const struct change *landed, const struct change *own,
			struct version *base, struct error *err)
{
	const struct committed *committed = &kin->committed[landed - kin->landing->set.changes];
	const struct version *version = committed->last ? &committed->last->after : NULL;

	if (!version || (version->mode && !objects_has(kin->scan.set.objects, &version->id, GIT_OBJECT_BLOB)))
		return 0;
	/* A commit that has landed as itself counts even where a later one took its lines out again. */
	if (committed->replayed &&
	    (version_equal(&committed->first->before, base) || version_equal(version, &own->after))) {
		*base = *version;
		return 0;
	}
	return overlap_advance(kin->scan.set.objects, base, version, &landed->after, &landed->before, err);
}

static int share_change(struct kin *kin, const struct change *landed, struct ledger_rows *rows,
			struct error *err)
{
	struct scan *scan = &kin->scan;
	const struct change *found = change_set_find(&scan->set, landed->path);
	struct change own = found ? *found : (struct change){ .path = landed->path };

	/* A file that a shared commit added and the kin removed again has left no trace. */
	if ((!found && view_mode(scan, landed->path)) || facts_have(&landed->facts, FACT_SUBMODULE))
		return 0;
	if (scan_load(scan, &own, err) < 0)
		return -1;
	struct version base = own.before;

	if (!own.loaded)
		return 0;
	if (copy_version(kin->landing->set.objects, scan->set.objects, &landed->before, err) < 0 ||
	    copy_version(kin->landing->set.objects, scan->set.objects, &landed->after, err) < 0)
		return -1;
	/* Of a change that both have to the byte, the same part has landed, however its hunks are cut. */
	if (landed->in_box.mode && version_equal(&own.after, &landed->in_box) &&
	    version_equal(&base, &landed->before))
		base = landed->after;
	else if (pass_commits(kin, landed, &own, &base, err) < 0 ||
		 overlap_advance(scan->set.objects, &base, &own.after, &landed->after, &landed->before, err) <
			 0)
		return -1;
	if (version_equal(&base, &own.before))
		return 0;
	*array_push(rows->items, rows->count) = (struct ledger_row){ xstrdup(landed->path), base };
	return copy_version(scan->set.objects, kin->landing->set.objects, &base, err);
}

/* Once the tip has moved, no later scan finds these again. */
static int add_shifted(const struct kin *kin, struct ledger_rows *rows, struct error *err)
{
	const struct change_set *set = &kin->scan.set;
	struct ledger_rows all = { 0 };
	int result = 0;

	strv_each (path, &set->shifted) {
		const struct version *version = &ledger_rows_find(&set->baseline, *path)->version;

		*array_push(all.items, all.count) = (struct ledger_row){ xstrdup(*path), *version };
		if (result == 0)
			result = copy_version(set->objects, kin->landing->set.objects, version, err);
	}
	ledger_rows_update(&all, rows);
	*rows = all;
	return result;
}

static int share_with(struct kin *kin, bool commits, struct landed *share, struct error *err)
{
	const struct scan *landing = kin->landing;
	struct scan *scan = &kin->scan;

	scan->branch = landing->branch;
	kin->committed = xcalloc(landing->set.count + 1, sizeof(*kin->committed));
	if (scan_attach(scan, landing->store, kin->box, &kin->state, kin->root, err) < 0 ||
	    landed_load(scan, err) < 0 || find_shared_commits(kin, commits, err) < 0 ||
	    changes_collect(scan, err) < 0)
		return -1;
	change_set_settle(&scan->set);
	array_each (change, landing->set.changes, landing->set.count)
		if (change_lands(change) && share_change(kin, change, &share->rows, err) < 0)
			return -1;
	share->tip = landing->set.selection.paths.count ? NULL : xstrdup_or_null(kin->tip);
	return share->tip ? add_shifted(kin, &share->rows, err) : 0;
}

int scan_share(const struct scan *scan, bool commits, struct landed_list *shares, struct error *err)
{
	cleanup_strv struct strv specs = { 0 };

	/* The commits of another branch are known by their ids alone. */
	if (!scan->set.ref && ledger_kin(scan->store, scan->root->id, &specs, err) < 0)
		return -1;
	strv_each (spec, &specs) {
		CLEANUP(kin_free) struct kin kin = { .landing = scan };
		struct landed share = { 0 };
		struct error ignored;

		/* A box that is broken, or being destroyed, must not hold up another's work. */
		if (kin_open(&kin, *spec, &ignored) < 0 || share_with(&kin, commits, &share, &ignored) < 0) {
			landed_free(&share);
			continue;
		}
		memcpy(share.root, kin.root->id, ID_SIZE);
		*array_push(shares->items, shares->count) = share;
	}
	return 0;
}
