/* Writes a plan into the journal, with the contents that it takes to carry it out and to take it back. */
#include <stdio.h>
#include <string.h>

#include "../journal/checkout.h"
#include "box/escape.h"
#include "plan.h"

/* Up to this, a second copy of the contents costs little beside the syncs. */
#define MOST_IN_DATABASE (8 << 20)

static void add_step(struct landing *landing, enum step_kind kind, const char *path, struct version before,
		     struct version after)
{
	*array_push(landing->steps, landing->step_count) =
		(struct step){ kind, xstrdup(path), before, after };
}

/* A file keeps its permissions, but for the executable bits if those are what changes. */
static unsigned mode_on_disk(const struct item *item, mode_t mask)
{
	unsigned wanted = item->disk.merged.mode, old = item->disk_mode;

	if (!S_ISREG(wanted))
		return wanted ? S_IFLNK | 0777 : 0;
	if (!S_ISREG(old))
		return S_IFREG | ((wanted & S_IXUSR ? 0777 : 0666) & ~mask);
	if (wanted != item->disk.now.mode)
		old = wanted & S_IXUSR ? old | S_IXUSR | (old & 044) >> 2 : old & ~0111U;
	return old & ~(unsigned)(S_ISUID | S_ISGID);
}

static void add_files(const struct plan *plan, bool removals, mode_t mask, struct landing *landing)
{
	array_each (item, plan->items, plan->count) {
		struct version before = { 0 }, after = item->disk.merged;

		if (!item_changes_disk(item) || removals != !after.mode)
			continue;
		if (item->disk_mode)
			before = item->disk.now;
		before.mode = item->disk_mode;
		after.mode = mode_on_disk(item, mask);
		add_step(landing, STEP_FILE, item->path, before, after);
	}
}

/* In an order that works backward too: files go, directories go, directories come, files come. */
static void add_disk_steps(const struct plan *plan, struct landing *landing)
{
	const struct version nothing = { 0 };
	mode_t mask = umask(0);
	struct stat st;

	umask(mask);
	add_files(plan, true, mask, landing);
	for (size_t i = plan->emptied.count; i-- > 0;)
		if (stack_find(&plan->disk, plan->emptied.items[i], &st) >= 0)
			add_step(landing, STEP_FILE, plan->emptied.items[i],
				 (struct version){ .mode = st.st_mode }, nothing);
	strv_each (dir, &plan->needed)
		add_step(landing, STEP_FILE, *dir, nothing, (struct version){ .mode = S_IFDIR | 0777 });
	add_files(plan, false, mask, landing);
}

/* An intent to add is listed as an empty file, and ends when an empty file is committed there. */
static bool changes_index(const struct item *item)
{
	return !version_equal(&item->index.now, &item->index.merged) ||
	       ((item->index_bits & MODE_INTENT_TO_ADD) &&
		version_equal(&item->index.merged, &item->head.merged));
}

/* Git prunes such a content as soon as it has left the index. */
static struct version if_only_staged(const struct plan *plan, const struct version *staged,
				     const struct version *committed)
{
	bool is_at_risk = version_has_blob(staged) && !version_equal(staged, committed) &&
			  objects_has(plan->objects, &staged->id, GIT_OBJECT_BLOB);

	return is_at_risk ? *staged : (struct version){ 0 };
}

static void add_staged_step(const struct plan *plan, const struct item *item, struct landing *landing)
{
	const struct version before = if_only_staged(plan, &item->index.now, &item->head.now),
			     after = if_only_staged(plan, &item->index.merged, &item->head.merged);

	if (before.mode || after.mode)
		add_step(landing, STEP_STAGED, item->path, before, after);
}

static void add_index_steps(const struct plan *plan, struct landing *landing)
{
	array_each (item, plan->items, landing->new_head ? plan->count : 0) {
		struct version before = item->index.now;

		before.mode |= item->index_bits;
		if (!changes_index(item))
			continue;
		add_step(landing, STEP_INDEX, item->path, before, item->index.merged);
		add_staged_step(plan, item, landing);
	}
}

static void want_blob(const struct version *version, struct id_list *wanted)
{
	if (version_has_blob(version))
		id_list_add(wanted, &version->id);
}

static void want_files(const struct plan *plan, struct id_list *wanted)
{
	array_each (item, plan->items, plan->count) {
		if (!item_changes_disk(item))
			continue;
		if (item->disk_mode)
			want_blob(&item->disk.now, wanted);
		want_blob(&item->disk.merged, wanted);
	}
}

static void want_staged(const struct landing *landing, struct id_list *wanted)
{
	array_each (step, landing->steps, landing->step_count) {
		if (step->kind != STEP_STAGED)
			continue;
		want_blob(&step->before, wanted);
		want_blob(&step->after, wanted);
	}
}

static int read_content(void *objects, const struct oid *id, struct buf *out, struct error *err)
{
	return objects_get(objects, id, out, err);
}

static int save_blobs(const struct plan *plan, const struct id_list *wanted, struct error *err)
{
	uint64_t bytes = 0;

	array_each (id, wanted->items, wanted->count)
		bytes += objects_size(plan->objects, id);
	array_each (id, wanted->items, wanted->count) {
		cleanup_buf struct buf content = { 0 };

		if (bytes > MOST_IN_DATABASE)
			ledger_offer_blob(plan->store, id, read_content, plan->objects);
		else if (objects_get(plan->objects, id, &content, err) < 0 ||
			 ledger_put_blob(plan->store, &(struct version){ GIT_FILEMODE_BLOB, *id },
					 content.data, content.length, err) < 0)
			return -1;
	}
	return 0;
}

/* The versions from which the next review starts. */
static void list_baseline(const struct change_set *set, bool whole, struct ledger_rows *rows)
{
	cleanup_rows struct ledger_rows landing = { 0 };

	array_each (path, set->shifted.items, whole ? set->shifted.count : 0)
		*array_push(rows->items, rows->count) =
			(struct ledger_row){ xstrdup(*path),
					     ledger_rows_find(&set->baseline, *path)->version };
	array_each (change, set->changes, set->count)
		if (change_lands(change))
			*array_push(landing.items, landing.count) =
				(struct ledger_row){ xstrdup(change->path),
						     change->stays_on_disk ? change->before : change->after };
	ledger_rows_update(rows, &landing);
}

static void list_commits(const struct change_set *set, struct landed *landed)
{
	array_each (commit, set->history.commits, set->history.count)
		if (!str_equal(commit->id, set->history.head))
			strv_add(&landed->commits, commit->id);
	strv_add(&landed->commits, set->history.head);
	array_each (change, set->changes, set->count)
		if (change_is_held(change) && change_is_tracked(change))
			strv_add_owned(&landed->left_out, escape_name(change->path));
	strv_sort(&landed->left_out);
}

static void want_rows(const struct plan *plan, bool has_files, const struct ledger_rows *rows,
		      struct id_list *wanted)
{
	array_each (row, rows->items, rows->count) {
		const struct item *item = has_files ? plan_find(plan, row->path) : NULL;

		if (!(item && item_changes_disk(item) && version_equal(&item->disk.merged, &row->version)))
			want_blob(&row->version, wanted);
	}
}

/* What of the box's work, and of its kin's, the landing holds. Another branch of the box leaves the baseline
 * alone. */
static int write_landed(const struct plan *plan, bool aside, const struct landing *landing,
			const struct landed_list *shares, struct error *err)
{
	const struct change_set *set = plan->set;
	bool whole = !set->selection.paths.count && set->history.head;
	cleanup_ids struct id_list wanted = { 0 };
	CLEANUP(landed_free)
	struct landed own = {
		.ref = xstrdup_or_null(landing->ref),
		.head = xstrdup_or_null(landing->new_head ? landing->new_head : plan->parent),
		.tip = whole && !set->ref ? xstrdup(set->history.head) : NULL,
		.tip_branch = xstrdup(set->history.branch ? set->history.branch : "HEAD"),
		.aside = aside,
	};

	memcpy(own.root, landing->root, ID_SIZE);
	memcpy(own.landing, landing->id, ID_SIZE);
	if (!set->ref)
		list_baseline(set, whole, &own.rows);
	if (whole && !set->history.trouble)
		list_commits(set, &own);
	if (!aside)
		want_files(plan, &wanted);
	want_staged(landing, &wanted);
	want_rows(plan, !aside, &own.rows, &wanted);
	array_each (share, shares->items, shares->count)
		want_rows(plan, !aside, &share->rows, &wanted);
	return save_blobs(plan, &wanted, err) < 0 ? -1 : ledger_add_landed(plan->store, &own, shares, err);
}

int plan_record(const struct plan *plan, bool aside, const struct landed_list *shares,
		struct landing *landing, struct error *err)
{
	struct store *store = plan->store;

	if (!aside) {
		add_disk_steps(plan, landing);
		add_index_steps(plan, landing);
		/* A landing with no step is known as one that only moves a branch. */
		if (!landing->step_count)
			add_step(landing, STEP_BASELINE, "", (struct version){ 0 }, (struct version){ 0 });
	}
	if (store_begin(store, err) < 0)
		return -1;
	bool failed = ledger_add_landing(store, landing, err) < 0 ||
		      write_landed(plan, aside, landing, shares, err) < 0;

	return store_end(store, failed ? -1 : 0, err);
}
