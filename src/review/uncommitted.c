/*
 * A snapshot holds the user's uncommitted edits, and agents tidy those away with git stash, checkout or
 * reset. To the baseline that is a change like any other, which would land and erase the only copy.
 */
#include "parts.h"

static bool is_candidate(const struct change *change)
{
	return change->loaded && !change->gone && !change->in_baseline &&
	       !facts_have(&change->facts, FACT_SUBMODULE);
}

/* Without carriage returns, as a checkout may have them where the commit has none. */
static int read_plain(struct objects *objects, const struct version *version, struct buf *text,
		      struct error *err)
{
	size_t kept = 0;

	if (version_read(objects, version, text, err) < 0)
		return -1;
	for (size_t i = 0; i < text->length; i++)
		if (text->data[i] != '\r')
			text->data[kept++] = text->data[i];
	text->length = kept;
	return 0;
}

static bool is_alike(struct objects *objects, const struct version *a, const struct version *b)
{
	cleanup_buf struct buf first = { 0 }, second = { 0 };
	struct error ignored;

	if (version_equal(a, b) || a->mode != b->mode)
		return version_equal(a, b);
	return read_plain(objects, a, &first, &ignored) == 0 &&
	       read_plain(objects, b, &second, &ignored) == 0 && buf_equal(&first, &second);
}

static int judge(struct objects *objects, const git_tree *tree, struct change *change, struct error *err)
{
	struct version committed, merged;

	if (version_in_tree(tree, change->path, &committed, err) < 0)
		return -1;
	if (committed.mode == GIT_FILEMODE_TREE)
		committed.mode = 0;
	/* A file that git has never known has a verdict of its own. */
	if ((!committed.mode && !change->snapshot_tracks) || is_alike(objects, &committed, &change->before))
		return 0;
	if (is_alike(objects, &committed, &change->after)) {
		facts_add(&change->facts, FACT_UNDOES_USER, 0);
		return 0;
	}
	/* If the box has kept all of the user's edit, merging it in adds nothing. */
	change->drops_user =
		version_merge(objects, &committed, &change->before, &change->after, &merged, err) == 0 &&
		!version_equal(&merged, &change->after);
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
	if (!wanted || !state->head || state->files_only)
		return 0;
	cleanup_free char *dir = path_join(state->common_dir, "objects");

	/* A box whose project or commit has gone can still be reviewed. */
	if (objects_add_dir(review->objects, dir, &ignored) < 0 ||
	    objects_commit_tree(review->objects, state->head, &tree, &ignored) < 0)
		return 0;
	array_each (change, review->changes, review->count)
		if (is_candidate(change) && judge(review->objects, tree, change, err) < 0)
			return -1;
	/* A new file of the user's that the box has only moved is not lost. */
	array_each (change, review->changes, review->count)
		if (change->pair && !facts_have(&change->pair->facts, FACT_UNDOES_USER))
			facts_remove(&change->facts, FACT_UNDOES_USER);
	return 0;
}
