/*
 * A snapshot holds the user's uncommitted edits, and agents tidy those away with git stash, checkout or
 * reset. To the baseline that is a change like any other, which would land and erase the only copy.
 */
#include <stdlib.h>
#include <string.h>

#include "committed.h"
#include "parts.h"

/* A file as it is compared here: decoded, with its line ends and executable bit set apart. */
struct text {
	unsigned kind; /* S_IFREG, S_IFLNK, or 0 if there is none */
	bool executable, crlf, unfinished; /* the last: it does not end with a line break */
	struct buf bytes;
	size_t lines; /* at most */
};

enum {
	COMMITTED,
	USERS,
	BEFORE,
	AFTER,
	VERSIONS
};

static int text_read(struct objects *objects, const struct version *version, const char *encoding,
		     struct text *text, struct error *err)
{
	struct buf *bytes = &text->bytes;
	size_t kept = 0;

	if (version_read_text(objects, version, encoding, bytes, err) < 0)
		return -1;
	text->kind = version_has_blob(version) ? version->mode & S_IFMT : 0;
	text->executable = version->mode == GIT_FILEMODE_BLOB_EXECUTABLE;
	if (!bytes->length || content_is_binary(bytes))
		return 0;
	for (size_t i = 0; i < bytes->length; i++) {
		text->lines += bytes->data[i] == '\n';
		if (bytes->data[i] == '\r' && bytes->data[i + 1] == '\n')
			text->crlf = true;
		else
			bytes->data[kept++] = bytes->data[i];
	}
	bytes->length = 0;
	buf_grew(bytes, kept);
	/* Or a line that is added after an unfinished one would seem to change that. */
	text->unfinished = bytes->data[kept - 1] != '\n';
	if (text->unfinished) {
		buf_puts(bytes, "\n");
		text->lines++;
	}
	return 0;
}

static bool text_equal(const struct text *a, const struct text *b)
{
	return a->kind == b->kind && buf_equal(&a->bytes, &b->bytes);
}

/* By position, from 1, as a line's text may occur many times. */
struct line_diff {
	bool *removed, *added; /* of the old text's lines, and of the new one's */
	struct strv removed_text, added_text;
};
#define cleanup_line_diff CLEANUP(line_diff_free)

static void line_diff_free(struct line_diff *diff)
{
	free(diff->removed);
	free(diff->added);
	strv_free(&diff->removed_text);
	strv_free(&diff->added_text);
}

static int note_line(const git_diff_delta *delta, const git_diff_hunk *hunk, const git_diff_line *line,
		     void *context)
{
	struct line_diff *diff = context;

	(void)delta;
	(void)hunk;
	if (line->origin == GIT_DIFF_LINE_DELETION) {
		diff->removed[line->old_lineno] = true;
		strv_add_owned(&diff->removed_text, xstrndup(line->content, line->content_len));
	} else if (line->origin == GIT_DIFF_LINE_ADDITION) {
		diff->added[line->new_lineno] = true;
		strv_add_owned(&diff->added_text, xstrndup(line->content, line->content_len));
	}
	return 0;
}

static int diff_lines(const struct text *old, const struct text *now, struct line_diff *diff,
		      struct error *err)
{
	const git_diff_options options = { .version = GIT_DIFF_OPTIONS_VERSION,
					   .flags = GIT_DIFF_FORCE_TEXT };

	diff->removed = xcalloc(old->lines + 1, sizeof(bool));
	diff->added = xcalloc(now->lines + 1, sizeof(bool));
	if (texts_compare(&old->bytes, &now->bytes, &options, NULL, note_line, diff) < 0)
		return error_git(err, "cannot compare a file with your last commit");
	strv_sort(&diff->added_text);
	return 0;
}

/* 1 if a line that the user removed is back in its place: new to the box's file, and not to the commit. */
static int restores_lines(const struct text texts[VERSIONS], const struct line_diff *users, struct error *err)
{
	cleanup_line_diff struct line_diff from_commit = { 0 }, change = { 0 };
	size_t number = 0;

	if (!users->removed_text.count)
		return 0;
	if (diff_lines(&texts[COMMITTED], &texts[AFTER], &from_commit, err) < 0 ||
	    diff_lines(&texts[BEFORE], &texts[AFTER], &change, err) < 0)
		return -1;
	for (size_t line = 1; line <= texts[COMMITTED].lines; line++) {
		const char *text = users->removed[line] ? users->removed_text.items[number++] : NULL;

		if (text && !from_commit.removed[line] && strv_has_sorted(&change.added_text, text))
			return 1;
	}
	return 0;
}

/* 1 if a line that the user added goes with this change, or one that the user removed comes back. */
static int drops_lines(const struct text texts[VERSIONS], struct error *err)
{
	cleanup_line_diff struct line_diff users = { 0 }, before = { 0 }, after = { 0 };

	for (int i = 0; i < VERSIONS; i++)
		if (content_is_binary(&texts[i].bytes))
			return !text_equal(&texts[BEFORE], &texts[AFTER]);
	if (diff_lines(&texts[COMMITTED], &texts[USERS], &users, err) < 0 ||
	    diff_lines(&texts[USERS], &texts[BEFORE], &before, err) < 0 ||
	    diff_lines(&texts[USERS], &texts[AFTER], &after, err) < 0)
		return -1;
	for (size_t line = 1; line <= texts[USERS].lines; line++)
		if (users.added[line] && !before.removed[line] && after.removed[line])
			return 1;
	return restores_lines(texts, &users, err);
}

static unsigned form_of(const struct text *text)
{
	return (unsigned)text->executable | (unsigned)text->crlf << 1 | (unsigned)text->unfinished << 2;
}

/* Whether the user has changed the line ends or the executable bit, and this change takes that back. */
static bool restores_form(const struct text texts[VERSIONS])
{
	for (int i = 0; i < VERSIONS; i++)
		if (texts[i].kind != S_IFREG)
			return false;
	unsigned committed = form_of(&texts[COMMITTED]), after = form_of(&texts[AFTER]);

	return (committed ^ form_of(&texts[USERS])) & (form_of(&texts[BEFORE]) ^ after) &
	       ~(committed ^ after);
}

static int compare(const struct scan *scan, struct change *change, const struct committed *committed,
		   struct text texts[VERSIONS], struct error *err)
{
	struct change *result = change_is_rename_source(change) ? change->pair : change;
	const struct version *versions[VERSIONS] = { &committed->version, &committed->on_disk,
						     &change->before, &result->after };

	for (int i = 0; i < VERSIONS; i++)
		if (text_read(scan->set.objects, versions[i], change->encoding, &texts[i], err) < 0)
			return -1;
	bool edited = !text_equal(&texts[COMMITTED], &texts[USERS]), form = restores_form(texts);
	bool is_back =
		result == change ? text_equal(&texts[COMMITTED], &texts[AFTER]) : !texts[COMMITTED].kind;
	int drops = edited && !form ? drops_lines(texts, err) : form;

	/* A file that git has never known is held as untracked, and the question about those names it. */
	if (is_back && (form || (edited && !text_equal(&texts[COMMITTED], &texts[BEFORE]))) &&
	    (committed->version.mode || change->snapshot_tracks))
		facts_add(&change->facts, FACT_UNDOES_USER, 0);
	/* Another branch may never have had the edit, so nobody has chosen to drop it. */
	if (scan->set.ref && drops > 0) {
		facts_add(&change->facts, FACT_UNDOES_USER, 0);
		facts_add(&result->facts, FACT_UNDOES_USER, 0);
	}
	result->drops_user |= drops > 0;
	return drops < 0 ? -1 : 0;
}

static int judge(const struct scan *scan, const struct committed *committed, struct error *err)
{
	struct change *change = change_set_find(&scan->set, committed->path);
	struct text texts[VERSIONS] = { 0 };

	/* With nothing to compare with, any part of the file may be the user's edit. */
	if (committed->unknown) {
		change->drops_user |= committed->on_disk.mode != 0;
		return 0;
	}
	if (version_equal(&committed->version, &committed->on_disk))
		return 0;
	int result = compare(scan, change, committed, texts, err);

	array_each (text, texts, VERSIONS)
		buf_free(&text->bytes);
	return result;
}

/* A nested repository's files are in no commit of the project's, and land only by name. */
static bool is_candidate(const struct change *change)
{
	return change->loaded && !change->gone && !change->guarded && !change->stays_on_disk &&
	       !facts_have(&change->facts, FACT_SUBMODULE) && !facts_have(&change->facts, FACT_NESTED_REPO);
}

/*
 * What the user had at the snapshot. Once the path has landed, that is no longer the change's `before`.
 * Returns 0 where there can be no edit to guard.
 */
static int read_users(const struct scan *scan, const struct change *change, struct version *version,
		      struct error *err)
{
	cleanup_buf struct buf content = { 0 };
	struct stat st;

	if (stack_find(&scan->snapshot, change->path, &st) < 0 || S_ISDIR(st.st_mode))
		return tracked_find(&scan->tracked, change->path) != TRACKED_SPARSE;
	if (!change->in_baseline) {
		*version = change->before;
		return 1;
	}
	if (stack_read(&scan->snapshot, change->path, LIMIT_FILE_SIZE, &content) < 0)
		return 0;
	version->mode = version_mode_of(st.st_mode);
	return objects_put(scan->set.objects, GIT_OBJECT_BLOB, content.data, content.length, &version->id,
			   err) < 0
		       ? -1
		       : 1;
}

int uncommitted_judge(struct scan *scan, struct error *err)
{
	cleanup_free struct committed *files = NULL;
	size_t count = 0;

	if (scan->compares_boxes || !scan->root->git_dir)
		return 0;
	array_each (change, scan->set.changes, scan->set.count) {
		struct committed file = { .path = change->path };
		int found = is_candidate(change) ? read_users(scan, change, &file.on_disk, err) : 0;

		if (found < 0)
			return -1;
		change->guarded = change->loaded;
		if (found)
			*array_push(files, count) = file;
	}
	committed_read(scan, files, count);
	array_each (file, files, count)
		if (judge(scan, file, err) < 0)
			return -1;
	/* A new file of the user's that the box has only moved is not lost. */
	array_each (change, scan->set.changes, scan->set.count)
		if (change->pair && !facts_have(&change->pair->facts, FACT_UNDOES_USER))
			facts_remove(&change->facts, FACT_UNDOES_USER);
	return 0;
}
