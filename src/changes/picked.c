/* Finds the box's commits that the project has under another id, by their patches, as git rebase does. */
#include <ctype.h>
#include <stdlib.h>
#include <string.h>

#include "lineage.h"

/* Git compares each entry with each pathspec, so past this it is quicker to list them all. */
#define MOST_PATHSPECS 100

/* One commit's change, of either side. Only those with the same `shape` can have the same patch. */
struct patch {
	struct buf shape; /* the paths, with their modes */
	struct commit_entry *entries; /* the project's have no paths of their own */
	size_t count;
	struct node *node; /* NULL for the project's */
	struct oid id; /* none until it is needed */
};

struct patches {
	struct patch *items;
	size_t count;
};

static void patches_free(struct patches *patches)
{
	array_each (patch, patches->items, patches->count) {
		buf_free(&patch->shape);
		if (!patch->node)
			free(patch->entries);
	}
	free(patches->items);
}

static void add_to_shape(struct patch *patch, const char *path, const struct commit_entry *entry)
{
	buf_printf(&patch->shape, "%o %o %zu %s\n", entry->before.mode, entry->after.mode, strlen(path),
		   path);
}

static int compare_shapes(const void *a, const void *b)
{
	return strcmp(buf_text(&((const struct patch *)a)->shape),
		      buf_text(&((const struct patch *)b)->shape));
}

static void add_own(const struct lineage *lineage, struct patches *patches, struct strv *paths)
{
	array_each (node, lineage->nodes, lineage->count) {
		const struct commit *commit = node->commit;

		if (!node_is_own(node) || commit->parents.count > 1 || !commit->entry_count)
			continue;
		struct patch *patch = array_push(patches->items, patches->count);

		*patch = (struct patch){ .entries = commit->entries,
					 .count = commit->entry_count,
					 .node = node };
		array_each (entry, commit->entries, commit->entry_count)
			add_to_shape(patch, entry->path, entry);
		strv_add(paths, commit->entries->path);
	}
	strv_sort(paths);
}

/* If git cannot tell, there are none. */
static void add_projects(const struct scan *scan, const struct strv *range, const struct strv *paths,
			 struct patches *patches)
{
	cleanup_strv struct strv more = { 0 };
	cleanup_buf struct buf log = { 0 };
	struct patch *patch = NULL;
	struct error ignored;
	size_t at = 0;

	strv_extend(&more, range);
	strv_add(&more, "--");
	if (paths->count <= MOST_PATHSPECS)
		strv_extend(&more, paths);
	git_run(&(struct git_call){ .dir = root_path(scan->root),
				    .args = GIT_ARGS("--literal-pathspecs", "-c", "log.follow=false", "log",
						     "-z", "--raw", "--format=%H", "--no-merges",
						     "--full-history", "--full-diff", "--root", "--no-abbrev",
						     "--no-renames", "--no-relative", "--no-show-signature",
						     "--no-color", "--ignore-missing", "-O/dev/null"),
				    .more_args = &more,
				    .output = &log },
		&ignored);
	for (const char *field, *path; (field = buf_next_field(&log, &at));) {
		struct commit_entry entry = { 0 };

		if (!version_parse_change(field, &entry.before, &entry.after)) {
			patch = array_push(patches->items, patches->count);
		} else if ((path = buf_next_field(&log, &at)) && patch) {
			add_to_shape(patch, path, &entry);
			*array_push(patch->entries, patch->count) = entry;
		}
	}
}

static void add_hunks(const struct hunks *hunks, struct buf *text)
{
	array_each (hunk, hunks->items, hunks->count) {
		array_each (line, hunk->lines, hunk->count) {
			buf_add(text, &line->origin, 1);
			buf_add(text, hunks->text.data + line->at, line->length);
		}
	}
}

/* A hash of the changed lines and those around them, but not of their numbers. It stays none if it cannot be
 * had. */
static void identify(struct objects *objects, struct patch *patch)
{
	cleanup_buf struct buf text = { 0 };
	struct error ignored;

	array_each (entry, patch->entries, patch->count) {
		cleanup_buf struct buf before = { 0 }, after = { 0 };
		cleanup_hunks struct hunks hunks = { 0 };

		if (version_read(objects, &entry->before, &before, &ignored) < 0 ||
		    version_read(objects, &entry->after, &after, &ignored) < 0)
			return;
		if (entry->after.mode == GIT_FILEMODE_COMMIT || content_is_binary(&before) ||
		    content_is_binary(&after))
			buf_printf(&text, "%s %s", version_id(&entry->before).text,
				   version_id(&entry->after).text);
		else if (hunks_find(&before, &after, &hunks, &ignored) < 0)
			return;
		add_hunks(&hunks, &text);
		buf_add(&text, "", 1);
	}
	blob_sha1(text.data, text.length, &patch->id, &ignored);
}

/* How many patches from `first` on have its shape; *mixed says whether both sides are among them. */
static size_t measure_group(const struct patches *patches, const struct patch *first, bool *mixed)
{
	const struct patch *patch = first;

	*mixed = false;
	for (; patch < patches->items + patches->count && !compare_shapes(first, patch); patch++)
		*mixed |= !patch->node != !first->node;
	return (size_t)(patch - first);
}

static int compare_ids(const void *a, const void *b)
{
	const struct patch *first = a, *second = b;
	int order = oid_compare(&first->id, &second->id);

	return order ? order : (first->node > second->node) - (first->node < second->node);
}

/* Each of the project's commits stands for one of the box's, so a change that was made again is still work.
 */
static void match_group(struct objects *objects, struct patch *group, size_t count)
{
	size_t unmatched = 0;

	array_each (patch, group, count)
		identify(objects, patch);
	array_sort(group, count, sizeof(*group), compare_ids);
	array_each (patch, group, count) {
		if (patch == group || !oid_equal(&patch[-1].id, &patch->id))
			unmatched = 0;
		if (!patch->node) {
			unmatched++;
		} else if (unmatched && !oid_is_none(&patch->id)) {
			unmatched--;
			patch->node->picked = true;
		}
	}
}

/* The project's commits that the box's do not rest on. Returns false where there plainly are none. */
static bool find_range(const struct lineage *lineage, const char *head, struct strv *range)
{
	strv_each (base, &lineage->scan->set.history.bases) {
		const char *foot = lineage_foot(lineage, *base);

		if (str_equal(foot, head))
			return false;
		if (foot)
			strv_addf(range, "^%s", foot);
	}
	if (head)
		strv_add(range, head);
	return head != NULL;
}

int picked_find(struct lineage *lineage, const struct known *known, struct error *err)
{
	struct scan *scan = lineage->scan;
	CLEANUP(patches_free) struct patches patches = { 0 };
	cleanup_strv struct strv paths = { 0 }, range = { 0 };
	cleanup_ids struct id_list wanted = { 0 };
	bool mixed;

	if (!find_range(lineage, known->head, &range))
		return 0;
	add_own(lineage, &patches, &paths);
	if (patches.count)
		add_projects(scan, &range, &paths, &patches);
	array_sort(patches.items, patches.count, sizeof(*patches.items), compare_shapes);
	for (size_t at = 0, count; at < patches.count; at += count) {
		count = measure_group(&patches, &patches.items[at], &mixed);
		array_each (patch, patches.items + at, mixed ? count : 0) {
			array_each (entry, patch->entries, patch->node ? patch->count : 0) {
				blobs_want(scan, &entry->before, &wanted);
				blobs_want(scan, &entry->after, &wanted);
			}
		}
	}
	if (blobs_fetch(scan, &wanted, err) < 0)
		return -1;
	for (size_t at = 0, count; at < patches.count; at += count) {
		count = measure_group(&patches, &patches.items[at], &mixed);
		if (mixed)
			match_group(scan->set.objects, &patches.items[at], count);
	}
	return 0;
}
