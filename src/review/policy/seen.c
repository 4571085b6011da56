/*
 * The record of what a diff has shown. A patch's marks are rows with these keys, as no path starts with a
 * slash:
 *
 *   PATH              the version that lands
 *   /ID/PATH          a version that only a commit on the way has. Of a file that came and went, only --log
 *                     leaves this mark, as only it has loaded the commits.
 *   //commit/DIGEST   a commit's author, committer, signatures and message
 *   //commits         the commits were noted, which format 1 did not do
 *   //asked/SELECTION what the patch was asked for, and so where it has shown that there was nothing else
 *   //content/ID/PATH what a filter made of a version on the way, as --log showed it
 *   //past/PATH       equal to PATH's mark if the last patch of the box's files did not have that change
 *
 * A glance has the first four, behind a prefix of its own, and so never replaces a patch's.
 */
#include "box/seen.h"

#include <string.h>

#include "box/verdict.h"

#define GLANCE "//glance/"
#define CONTENT "//content"
#define COMMITS "//commits"
#define ASKED "//asked/"
#define PAST "//past/"
#define UNTRACKED "u"

/* A larger file, or a binary one, is shown from the baseline again by --since-review. */
#define LARGEST_KEPT (4 << 20)

static const struct version no_version;

/* NULL unless only a commit on the way has this version. */
static char *passing_key(const struct change_set *set, const struct commit_entry *entry)
{
	const struct change *change = change_set_find(set, entry->path);
	const struct version shown = commit_entry_shown(entry);

	if (!change || !change->selected || change_is_held(change) || !entry->after.mode || entry->given ||
	    version_equal(&shown, &change->after) || (change->came_and_went && !entry->viewable))
		return NULL;
	return xformat("/%s/%s", oid_text(&entry->after.id).text, entry->path);
}

/* Not by the commit's id, which the box's git only claims, and which a harmless rebase changes. */
static char *commit_key(const struct commit *commit, struct error *err)
{
	cleanup_buf struct buf words = { 0 };
	struct oid digest;

	buf_put_field(&words, commit->name);
	buf_put_field(&words, commit->email);
	buf_put_field(&words, commit->message);
	buf_put_field(&words, commit->committer);
	buf_put_field(&words, commit->headers);
	if (blob_sha1(words.data, words.length, &digest, err) < 0)
		return NULL;
	return xformat("//commit/%s", oid_text(&digest).text);
}

static void add_row(struct ledger_rows *rows, const char *prefix, const char *key,
		    const struct version *version)
{
	*array_push(rows->items, rows->count) = (struct ledger_row){ xformat("%s%s", prefix, key), *version };
}

static void add_selection(struct ledger_rows *rows, const struct selection *selection)
{
	cleanup_buf struct buf key = { 0 };

	pathspecs_encode(&selection->paths, &key);
	pathspecs_encode(&selection->includes, &key);
	buf_puts(&key, selection->untracked ? UNTRACKED : "");
	if (selection->excludes.count)
		pathspecs_encode(&selection->excludes, &key);
	add_row(rows, ASKED, key.data, &no_version);
}

static int list_marks(const struct change_set *set, enum look look, struct ledger_rows *rows,
		      struct error *err)
{
	const char *prefix = look == LOOK_GLANCE ? GLANCE : "";

	if (look == LOOK_PATCH)
		add_selection(rows, &set->selection);
	array_each (change, set->changes, set->count)
		if (change_lands(change) && !change->partly_shown)
			add_row(rows, prefix, change->path, &change->after);
	add_row(rows, prefix, COMMITS, &no_version);
	array_each (commit, set->history.commits, set->history.count) {
		cleanup_free char *words = commit_key(commit, err);

		if (!words)
			return -1;
		add_row(rows, prefix, words, &no_version);
		array_each (entry, commit->entries, commit->entry_count) {
			cleanup_free char *key = passing_key(set, entry);
			const struct version shown = commit_entry_shown(entry);

			if (!key || change_set_find(set, entry->path)->partly_shown)
				continue;
			add_row(rows, prefix, key, &entry->after);
			if (look == LOOK_PATCH && !oid_is_none(&entry->content))
				add_row(rows, CONTENT, key, &shown);
		}
	}
	return 0;
}

/* What the database holds. */
struct marks {
	char *branch;
	struct ledger_rows rows;
	struct selection *asked; /* by each patch */
	size_t asked_count;
	bool has_patch;
};
#define cleanup_marks CLEANUP(marks_free)

static void marks_free(struct marks *marks)
{
	mem_free_pointer(&marks->branch);
	ledger_rows_free(&marks->rows);
	array_each (asked, marks->asked, marks->asked_count)
		selection_free(asked);
	mem_free_pointer(&marks->asked);
}

static void read_selection(const char *key, struct selection *selection)
{
	const char *rest = pathspecs_decode(&selection->paths, key);

	if (!rest || !(rest = pathspecs_decode(&selection->includes, rest)))
		return;
	selection->untracked = str_starts(rest, UNTRACKED);
	pathspecs_decode(&selection->excludes, rest + (selection->untracked ? strlen(UNTRACKED) : 0));
}

/* Format 1 marked a version by its SHA-1 id, whatever the repository's hash. */
static int rehash_mark(const struct change_set *set, struct ledger_row *row, struct error *err)
{
	const struct change *change = change_set_find(set, row->path);
	cleanup_buf struct buf content = { 0 };
	struct oid id;

	if (!change || !change->loaded || !version_has_blob(&change->after))
		return 0;
	if (version_read(set->objects, &change->after, &content, err) < 0 ||
	    blob_sha1(content.data, content.length, &id, err) < 0)
		return -1;
	if (oid_equal(&id, &row->version.id))
		row->version.id = change->after.id;
	return 0;
}

static int marks_load(struct store *store, const struct change_set *set, struct marks *marks,
		      struct error *err)
{
	if (ledger_review(store, set->root, &marks->branch, &marks->rows, err) < 0)
		return -1;
	array_each (row, marks->rows.items, marks->rows.count) {
		if (row->version.id.length == HASH_SHA1 && objects_hash_kind(set->objects) != HASH_SHA1 &&
		    rehash_mark(set, row, err) < 0)
			return -1;
		if (row->version.mode == MODE_NOT_SHOWN || str_starts(row->path, GLANCE))
			continue;
		marks->has_patch = true;
		if (str_starts(row->path, ASKED))
			read_selection(row->path + strlen(ASKED),
				       array_push(marks->asked, marks->asked_count));
	}
	return 0;
}

/* A second look at the same work then needs no transaction. */
static bool are_noted(const struct marks *marks, const char *branch, const struct ledger_rows *rows)
{
	array_each (row, rows->items, rows->count) {
		const struct ledger_row *noted = ledger_rows_find(&marks->rows, row->path);

		if (!noted || !version_equal(&noted->version, &row->version))
			return false;
	}
	return marks->branch && str_equal(marks->branch, branch);
}

static int begin(struct store *store, const struct change_set *set, enum look look, const char *branch,
		 struct error *err)
{
	cleanup_marks struct marks marks = { 0 };
	cleanup_rows struct ledger_rows rows = { 0 };

	if (marks_load(store, set, &marks, err) < 0 ||
	    (look == LOOK_GLANCE && list_marks(set, look, &rows, err) < 0))
		return -1;
	if (marks.has_patch)
		branch = marks.branch;
	return are_noted(&marks, branch, &rows) ? 0 : ledger_add_review(store, set->root, branch, &rows, err);
}

int seen_glance(struct store *store, const struct change_set *set, const char *branch, struct error *err)
{
	return begin(store, set, LOOK_GLANCE, branch, err);
}

int seen_nothing(struct store *store, const struct change_set *set, const char *branch, struct error *err)
{
	return begin(store, set, LOOK_NOTHING, branch, err);
}

static bool has_version(const struct ledger_rows *rows, const char *prefix, const char *key,
			const struct version *version)
{
	cleanup_free char *full = xformat("%s%s", prefix, key);
	const struct ledger_row *row = ledger_rows_find(rows, full);

	return row && version_equal(&row->version, version);
}

static bool is_current(const struct marks *marks, const struct ledger_row *row)
{
	return *row->path != '/' && row->version.mode != MODE_NOT_SHOWN &&
	       !has_version(&marks->rows, PAST, row->path, &row->version);
}

/* A version that was seen stays so, but --since-review must start only from those that the box's files had.
 */
static void list_past(const struct change_set *set, const struct marks *marks, struct ledger_rows *rows)
{
	array_each (row, marks->rows.items, set->ref ? 0 : marks->rows.count) {
		const struct change *change = change_set_find(set, row->path);

		if (is_current(marks, row) && (!change || change->gone) &&
		    selection_has(&set->selection, &(struct change){ .path = row->path }))
			add_row(rows, PAST, row->path, &row->version);
	}
	array_each (change, set->changes, set->count) {
		if (!change_lands(change) || change->partly_shown)
			continue;
		if (set->ref)
			add_row(rows, PAST, change->path, &change->after);
		else if (has_version(&marks->rows, PAST, change->path, &change->after))
			add_row(rows, PAST, change->path, &(struct version){ .mode = MODE_NOT_SHOWN });
	}
}

static bool is_worth_keeping(const struct change_set *set, const struct change *change)
{
	return !set->ref && change_lands(change) && !change->partly_shown &&
	       version_has_blob(&change->after) && change->after_size <= LARGEST_KEPT &&
	       !facts_have(&change->facts, FACT_BINARY);
}

static bool has_contents(struct store *store, const struct change_set *set)
{
	array_each (change, set->changes, set->count)
		if (is_worth_keeping(set, change) && !ledger_has_blob(store, &change->after))
			return false;
	return true;
}

static int keep_contents(struct store *store, const struct change_set *set, struct error *err)
{
	array_each (change, set->changes, set->count) {
		cleanup_buf struct buf content = { 0 };

		if (!is_worth_keeping(set, change))
			continue;
		if (version_read(set->objects, &change->after, &content, err) < 0 ||
		    ledger_put_blob(store, &change->after, content.data, content.length, err) < 0)
			return -1;
	}
	return 0;
}

int seen_versions(struct store *store, const struct change_set *set, struct ledger_rows *rows,
		  struct error *err)
{
	cleanup_marks struct marks marks = { 0 };

	if (marks_load(store, set, &marks, err) < 0)
		return -1;
	array_each (row, marks.rows.items, marks.rows.count)
		if (is_current(&marks, row))
			add_row(rows, "", row->path, &row->version);
	return 0;
}

/* A NULL `branch` retracts. The box is not locked by now, so an apply may have ended the review meanwhile. */
static int revise(struct store *store, const struct change_set *set, enum look look, const char *branch,
		  struct error *err)
{
	cleanup_marks struct marks marks = { 0 };
	cleanup_rows struct ledger_rows rows = { 0 };

	if (marks_load(store, set, &marks, err) < 0 || list_marks(set, look, &rows, err) < 0)
		return -1;
	if (!marks.branch)
		return 0;
	array_each (row, rows.items, branch ? 0 : rows.count)
		if (!str_ends(row->path, COMMITS))
			row->version.mode = MODE_NOT_SHOWN;
	if (!branch)
		return ledger_add_review(store, set->root, marks.branch, &rows, err);
	list_past(set, &marks, &rows);
	if (are_noted(&marks, branch, &rows) && has_contents(store, set))
		return 0;
	if (store_begin(store, err) < 0)
		return -1;
	bool failed = ledger_add_review(store, set->root, branch, &rows, err) < 0 ||
		      keep_contents(store, set, err) < 0;

	return store_end(store, failed ? -1 : 0, err);
}

static bool shows_content(const struct change_set *set)
{
	return change_set_tally(set).landing || set->since_count ||
	       (set->history.loaded && set->history.count);
}

int seen_patch(struct store *store, const struct change_set *set, const char *branch, struct error *err)
{
	/* An empty patch has shown no content either. */
	return shows_content(set) ? revise(store, set, LOOK_PATCH, branch, err) : 0;
}

int seen_retract(struct store *store, const struct change_set *set, enum look look, struct error *err)
{
	if (look == LOOK_PATCH && shows_content(set) && revise(store, set, LOOK_PATCH, NULL, err) < 0)
		return -1;
	return revise(store, set, LOOK_GLANCE, NULL, err);
}

/* Whether a patch has shown the path, or would have if it had been changed by then. */
static bool patch_covers(const struct marks *marks, const struct change *change)
{
	const struct ledger_row *row = ledger_rows_find(&marks->rows, change->path);

	if (row && row->version.mode != MODE_NOT_SHOWN)
		return true;
	array_each (asked, marks->asked, marks->asked_count)
		if (selection_has(asked, change) && !verdict_judge(change->path, &change->facts, asked) &&
		    (!change->pair || !verdict_judge(change->pair->path, &change->pair->facts, asked)))
			return true;
	return false;
}

static void check_version(const struct marks *marks, const struct change *change, const char *key,
			  const struct version *version, struct unseen *unseen)
{
	if (has_version(&marks->rows, "", key, version))
		return;
	if (!has_version(&marks->rows, GLANCE, key, version))
		strv_add(&unseen->paths, change->path);
	else if (patch_covers(marks, change))
		strv_add(&unseen->glanced, change->path);
}

/* The box's filter can make another content of the same blob each time. One that was never shown counts as
 * `unshown`. */
static bool content_is_as_shown(const struct marks *marks, const char *key, const struct commit_entry *entry,
				bool unshown)
{
	cleanup_free char *full = xformat(CONTENT "%s", key);
	const struct ledger_row *row = ledger_rows_find(&marks->rows, full);
	const struct version shown = commit_entry_shown(entry);

	if (!row || row->version.mode == MODE_NOT_SHOWN)
		return unshown || oid_is_none(&entry->content);
	return version_equal(&row->version, &shown);
}

static bool lends_words(const struct history *history, const struct commit *commit, enum landed_words words)
{
	array_each (entry, commit->entries, words == WORDS_REPLAYED ? commit->entry_count : 0)
		if (entry->usable)
			return true;
	return words == WORDS_ALL || (history->loaded && (!commit->entry_count || commit->parents.count > 1));
}

/* How many of the commits lead up to the tip, as only those of a new branch do. */
static size_t count_landed(const struct change_set *set)
{
	size_t count = set->history.count;

	while (count && !str_equal(set->history.commits[count - 1].id, set->tip))
		count--;
	return count;
}

static int check_commits(const struct change_set *set, const struct marks *marks, enum landed_words words,
			 struct unseen *unseen, struct error *err)
{
	const struct history *history = &set->history;
	const char *prefix = marks->has_patch && ledger_rows_find(&marks->rows, COMMITS) ? "" : GLANCE;

	if (!has_version(&marks->rows, prefix, COMMITS, &no_version))
		return 0;
	/* A new branch also gets the commits up to the tip, which have been dealt with and no diff shows. */
	for (size_t i = history->count, landed = count_landed(set); i-- > landed;) {
		const struct commit *commit = &history->commits[i];
		cleanup_free char *key = commit_key(commit, err);

		if (!key)
			return -1;
		if (lends_words(history, commit, words) &&
		    !has_version(&marks->rows, prefix, key, &no_version))
			strv_addf(&unseen->commits, "%.*s", (int)strcspn(commit->message, "\n"),
				  commit->message);
	}
	return 0;
}

/* A file that came and went may be a secret, so no glance will do, nor having made no review at all. */
static void find_unlogged(const struct change_set *set, const struct marks *marks, struct unseen *unseen)
{
	array_each (commit, set->history.commits, set->selection.exact ? set->history.count : 0) {
		array_each (entry, commit->entries, commit->entry_count) {
			cleanup_free char *key = entry->usable ? passing_key(set, entry) : NULL;

			if (key && change_set_find(set, entry->path)->came_and_went &&
			    (!has_version(&marks->rows, "", key, &entry->after) ||
			     !content_is_as_shown(marks, key, entry, false)))
				strv_add(&unseen->unlogged, entry->path);
		}
	}
	strv_sort(&unseen->unlogged);
}

static bool project_has(const struct change_set *set, const struct ledger_rows *baseline,
			const struct commit_entry *entry)
{
	const struct version shown = commit_entry_shown(entry);

	return has_version(baseline, "", entry->path, &shown) ||
	       !objects_is_private(set->objects, &entry->after.id);
}

int unseen_find(struct store *store, const struct change_set *set, const struct ledger_rows *baseline,
		const struct strv *excused, enum landed_words words, struct unseen *unseen, struct error *err)
{
	cleanup_marks struct marks marks = { 0 };

	if (marks_load(store, set, &marks, err) < 0)
		return -1;
	unseen->branch = xstrdup_or_null(marks.branch);
	find_unlogged(set, &marks, unseen);
	if (!marks.branch)
		return 0;
	/* A new branch also gets what has landed before. */
	array_each (change, set->changes, set->count)
		if (change_lands(change) && !strv_has_sorted(excused, change->path) &&
		    !has_version(baseline, "", change->path, &change->after))
			check_version(&marks, change, change->path, &change->after, unseen);
	size_t landed = count_landed(set);

	array_each (commit, set->history.commits, set->history.count) {
		bool has_landed = (size_t)(commit - set->history.commits) < landed;

		array_each (entry, commit->entries, commit->entry_count) {
			cleanup_free char *key = entry->usable ? passing_key(set, entry) : NULL;

			if (key && has_landed && project_has(set, baseline, entry))
				continue;
			if (key && !content_is_as_shown(&marks, key, entry, true))
				strv_add(&unseen->paths, entry->path);
			else if (key && !change_set_find(set, entry->path)->came_and_went)
				check_version(&marks, change_set_find(set, entry->path), key, &entry->after,
					      unseen);
		}
	}
	strv_sort(&unseen->paths);
	strv_sort(&unseen->glanced);
	return check_commits(set, &marks, words, unseen, err);
}

void unseen_free(struct unseen *unseen)
{
	mem_free_pointer(&unseen->branch);
	strv_free(&unseen->paths);
	strv_free(&unseen->glanced);
	strv_free(&unseen->commits);
	strv_free(&unseen->unlogged);
}
