/*
 * A snapshot holds the user's uncommitted edits, and agents tidy those away with git stash, checkout or
 * reset. To the baseline that is a change like any other, which would land and erase the only copy.
 */
#include "parts.h"

/* A file as it is compared here: less the executable bit, and the carriage returns of a checkout. */
struct text {
	unsigned kind; /* S_IFREG, S_IFLNK, or 0 if there is none */
	struct buf bytes;
};

static void text_settle(struct text *text, unsigned mode)
{
	struct buf *bytes = &text->bytes;
	size_t kept = 0;

	text->kind = S_ISREG(mode) || S_ISLNK(mode) ? mode & S_IFMT : 0;
	for (size_t i = 0; i < bytes->length; i++)
		if (bytes->data[i] != '\r')
			bytes->data[kept++] = bytes->data[i];
	bytes->length = 0;
	if (bytes->data)
		buf_grew(bytes, kept);
}

/* False if it is not at hand, as in a partial clone. */
static bool text_read(struct objects *objects, const struct version *version, struct text *text)
{
	struct error ignored;
	bool found = version_read(objects, version, &text->bytes, &ignored) == 0;

	text_settle(text, version->mode);
	return found;
}

static bool text_equal(const struct text *a, const struct text *b)
{
	return a->kind == b->kind && buf_equal(&a->bytes, &b->bytes);
}

/* Sorted. */
static void text_lines(const struct text *text, struct strv *lines)
{
	strv_split(lines, buf_text(&text->bytes), "\n");
	strv_sort(lines);
}

enum {
	COMMITTED,
	USERS,
	BEFORE,
	AFTER,
	VERSIONS
};

/* Whether a line that the user added has gone, or one that the user removed is back. */
static bool drops_lines(const struct text texts[VERSIONS])
{
	struct strv lines[VERSIONS] = { 0 };
	bool drops = false;

	for (int i = 0; i < VERSIONS; i++)
		text_lines(&texts[i], &lines[i]);
	strv_each (line, &lines[USERS])
		drops |= !strv_has_sorted(&lines[COMMITTED], *line) &&
			 strv_has_sorted(&lines[BEFORE], *line) && !strv_has_sorted(&lines[AFTER], *line);
	strv_each (line, &lines[COMMITTED])
		drops |= !strv_has_sorted(&lines[USERS], *line) && !strv_has_sorted(&lines[BEFORE], *line) &&
			 strv_has_sorted(&lines[AFTER], *line);
	for (int i = 0; i < VERSIONS; i++)
		strv_free(&lines[i]);
	return drops;
}

static bool is_candidate(const struct change *change)
{
	return change->loaded && !change->gone && !facts_have(&change->facts, FACT_SUBMODULE);
}

/* What the user had at the snapshot. Once the path has landed, that is no longer the change's `before`. */
static bool read_users(const struct review *review, const struct change *change, struct text *text)
{
	struct stat st;

	if (!change->in_baseline)
		return text_read(review->objects, &change->before, text);
	if (stack_find(&review->snapshot, change->path, &st) < 0 || S_ISDIR(st.st_mode))
		return tracked_find(&review->tracked, change->path) != TRACKED_SPARSE;
	bool found = stack_read(&review->snapshot, change->path, LIMIT_FILE_SIZE, &text->bytes) == 0;

	text_settle(text, st.st_mode);
	return found;
}

/* By Git LFS, an encoding or a cipher, so that the file differs from the commit's without any edit. */
static bool looks_converted(const struct text *committed, const struct text *users)
{
	return str_starts(buf_text(&committed->bytes), "version https://git-lfs.") ||
	       (committed->kind && users->kind &&
		content_is_binary(&committed->bytes) != content_is_binary(&users->bytes));
}

static void compare(const struct review *review, struct change *change, const struct version *committed,
		    struct text texts[VERSIONS])
{
	struct change *result = change_is_rename_source(change) ? change->pair : change;

	if (!text_read(review->objects, committed, &texts[COMMITTED]) ||
	    !read_users(review, change, &texts[USERS]) || text_equal(&texts[COMMITTED], &texts[USERS]) ||
	    looks_converted(&texts[COMMITTED], &texts[USERS]) ||
	    !text_read(review->objects, &change->before, &texts[BEFORE]) ||
	    !text_read(review->objects, &result->after, &texts[AFTER]))
		return;
	bool is_back =
		result == change ? text_equal(&texts[COMMITTED], &texts[AFTER]) : !texts[COMMITTED].kind;

	if (is_back && !text_equal(&texts[COMMITTED], &texts[BEFORE]))
		facts_add(&change->facts, FACT_UNDOES_USER, 0);
	result->drops_user |= content_is_binary(&texts[USERS].bytes)
				      ? !text_equal(&texts[BEFORE], &texts[AFTER])
				      : drops_lines(texts);
}

static int judge(const struct review *review, const git_tree *tree, struct change *change, struct error *err)
{
	struct text texts[VERSIONS] = { 0 };
	struct version committed;

	if (version_in_tree(tree, change->path, &committed, err) < 0)
		return -1;
	/* A file that git has never known has a verdict of its own. */
	if ((!committed.mode && !change->snapshot_tracks) || version_equal(&committed, &change->before))
		return 0;
	compare(review, change, &committed, texts);
	array_each (text, texts, VERSIONS)
		buf_free(&text->bytes);
	return 0;
}

int uncommitted_judge(struct review *review, struct error *err)
{
	const struct state *state = review->state;
	cleanup_tree git_tree *tree = NULL;
	struct error ignored;
	bool wanted = false;

	array_each (change, review->changes, review->count)
		wanted |= is_candidate(change);
	if (!wanted || review->compares_boxes || !state->head || state->files_only)
		return 0;
	/* A box whose project or commit has gone can still be reviewed. */
	if (review_committed_tree(review, &tree, &ignored) < 0)
		return 0;
	array_each (change, review->changes, review->count)
		if (is_candidate(change) && judge(review, tree, change, err) < 0)
			return -1;
	/* A new file of the user's that the box has only moved is not lost. */
	array_each (change, review->changes, review->count)
		if (change->pair && !facts_have(&change->pair->facts, FACT_UNDOES_USER))
			facts_remove(&change->facts, FACT_UNDOES_USER);
	return 0;
}
