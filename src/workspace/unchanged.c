/*
 * Whether a box's present shows the same files as one of its checkpoints. Times do not count, and nor do
 * git's index and locks, which a mere 'git status' writes. In doubt, something has changed.
 */
#include <fcntl.h>
#include <limits.h>
#include <string.h>

#include "box/fs.h"
#include "box/gitdir.h"
#include "box/proc.h"
#include "box/system.h"
#include "mirror.h"
#include "state.h"

/* The marks of a directory of the walk. Beside it is the checkpoint's, if that has one. */
enum {
	IN_GIT = 1,
	COVERED = 2 /* the snapshot does not show through */
};

struct comparison {
	struct stamps stamps;
	struct stack snapshot;
};

static void comparison_free(struct comparison *comparison)
{
	stamps_free(&comparison->stamps);
	stack_close(&comparison->snapshot);
}

static bool is_passed_over(unsigned marks, const char *name, const struct stat *st)
{
	return (marks & IN_GIT) && !S_ISDIR(st->st_mode) &&
	       (str_equal(name, "index") || str_starts(name, "sharedindex.") || gitdir_is_litter(name));
}

static bool is_same_leaf(const struct walk *walk, int other, const struct stat *st)
{
	cleanup_buf struct buf ours = { 0 }, theirs = { 0 };

	if (S_ISREG(st->st_mode))
		return st->st_size == walk->st.st_size && st->st_blocks * 512 >= st->st_size &&
		       fs_same_content(walk->in->fd, other, walk->name);
	return !S_ISLNK(st->st_mode) ||
	       (fs_read_beneath(walk->in->fd, walk->name, PATH_MAX, &ours) == 0 &&
		fs_read_beneath(other, walk->name, PATH_MAX, &theirs) == 0 && buf_equal(&ours, &theirs));
}

/* `saved` is the directory that has this one in the checkpoint, or -1 if it is the snapshot's. */
static bool enter_if_same(struct walk *walk, int saved)
{
	cleanup_strv struct strv names = { 0 };
	struct stat st;

	if (walk_enter(walk) < 0)
		return false;
	struct walk_dir *dir = walk->inside;
	bool opaque = fs_is_opaque(dir->fd);

	dir->marks = walk->in->marks | (opaque ? COVERED : 0) | (str_equal(walk->name, ".git") ? IN_GIT : 0);
	if (saved < 0)
		return !opaque;
	dir->beside[0] = fs_open_beneath(saved, walk->name, O_RDONLY | O_DIRECTORY, 0);
	if (dir->beside[0] < 0 || opaque != fs_is_opaque(dir->beside[0]) ||
	    fs_list(dir->beside[0], "", &names) < 0)
		return false;
	strv_each (name, &names)
		if (!walk_holds(walk, *name) && (fs_stat_beneath(dir->beside[0], *name, &st) < 0 ||
						 !is_passed_over(dir->marks, *name, &st)))
			return false;
	return true;
}

/* Overlayfs copies a file up when it is opened for writing, and a directory when anything happens in it. */
static bool is_as_in_snapshot(const struct comparison *comparison, struct walk *walk)
{
	struct stat st;
	int layer = walk->in->marks & COVERED ? -1 : stack_find(&comparison->snapshot, walk->path, &st);

	if (layer < 0 || (walk->depth && st.st_mode != walk->st.st_mode))
		return false;
	if (S_ISDIR(st.st_mode))
		return enter_if_same(walk, -1);
	cleanup_close int dir = fs_open_parent(layer, walk->path);

	return dir >= 0 && is_same_leaf(walk, dir, &st);
}

static bool is_same_entry(const struct comparison *comparison, struct walk *walk)
{
	int saved = walk->in->beside[0];
	struct stat st;

	if (walk_stat(walk) < 0)
		return false;
	if (is_passed_over(walk->in->marks, walk->name, &walk->st) ||
	    stamps_have(&comparison->stamps, walk->path, &walk->st))
		return true;
	if (saved < 0 || fstatat(saved, walk->name, &st, AT_SYMLINK_NOFOLLOW) < 0)
		return is_as_in_snapshot(comparison, walk);
	if (st.st_mode != walk->st.st_mode || st.st_uid != walk->st.st_uid || st.st_gid != walk->st.st_gid)
		return false;
	return S_ISDIR(st.st_mode) ? enter_if_same(walk, saved) : is_same_leaf(walk, saved, &st);
}

struct question {
	const struct store *store;
	const struct box *box;
	const struct state *checkpoint;
};

static bool is_same_tree(const struct question *question, const struct root *root, const struct tree *tree,
			 const struct root *saved)
{
	enum tree_kind kind = root_tree_kind(root, tree);
	const struct tree *then = saved ? &saved->trees[kind] : tree;
	CLEANUP(comparison_free) struct comparison comparison = { 0 };
	cleanup_strv struct strv layers = { 0 };

	if (!then->path || !str_equal(tree->base, then->base) || !str_equal(tree->delta, then->delta))
		return false;
	cleanup_free char *upper = tree_dir(question->box, root, tree, "upper");
	cleanup_free char *copy = saved ? tree_dir(question->box, saved, then, "upper") : NULL;
	cleanup_free char *stamps = saved ? tree_dir(question->box, saved, then, "stamps") : NULL;
	cleanup_close int ours = open(upper, O_PATH | O_DIRECTORY | O_CLOEXEC);
	cleanup_close int theirs = copy ? open(copy, O_PATH | O_DIRECTORY | O_CLOEXEC) : -1;
	cleanup_walk struct walk walk = walk_start(ours, "", "", MIRROR_DEEPEST, 0);

	tree_layers(question->store, tree, &layers);
	if (ours < 0 || (copy && theirs < 0) ||
	    stack_open(&comparison.snapshot, &layers, &(struct error){ 0 }) < 0)
		return false;
	stamps_read(&comparison.stamps, stamps);
	walk.in->beside[0] = theirs;
	walk.in->marks = kind == TREE_GIT ? IN_GIT : 0;
	while (walk_next(&walk))
		if (!is_same_entry(&comparison, &walk))
			return false;
	return true;
}

/* A present without a checkpoint is compared with its snapshot, which has no system. */
static bool is_same_system(const struct question *question)
{
	const struct box *box = question->box;
	cleanup_free char *present = system_file(box, &box->state, SYSTEM_KEPT);

	if (!question->checkpoint)
		return !fs_exists(present);
	cleanup_free char *saved = system_file(box, question->checkpoint, SYSTEM_KEPT);
	cleanup_free char *stamps = system_file(box, question->checkpoint, SYSTEM_STAMPS);
	CLEANUP(comparison_free) struct comparison comparison = { 0 };
	cleanup_close int ours = open(present, O_PATH | O_DIRECTORY | O_CLOEXEC);
	cleanup_close int theirs = open(saved, O_PATH | O_DIRECTORY | O_CLOEXEC);
	cleanup_walk struct walk walk = walk_start(ours, "", "", MIRROR_DEEPEST, 0);

	if (ours < 0 || theirs < 0)
		return ours < 0 && theirs < 0;
	stamps_read(&comparison.stamps, stamps);
	walk.in->beside[0] = theirs;
	walk.in->marks = COVERED;
	while (walk_next(&walk))
		if (!is_same_entry(&comparison, &walk))
			return false;
	return true;
}

static int compare(void *context, struct buf *out, struct error *err)
{
	const struct question *question = context;
	const struct state *present = &question->box->state, *checkpoint = question->checkpoint;

	(void)err;
	if (checkpoint && checkpoint->root_count != present->root_count)
		return 0;
	state_each_root (root, present) {
		const struct root *saved = checkpoint ? state_find_root(checkpoint, root_path(root)) : NULL;

		if (checkpoint && (!saved || !str_equal(saved->head, root->head)))
			return 0;
		root_each_tree (tree, root)
			if (!is_same_tree(question, root, tree, saved))
				return 0;
	}
	if (is_same_system(question))
		buf_puts(out, "same");
	return 0;
}

int workspace_is_unchanged(const struct store *store, const struct box *box, const struct state *checkpoint,
			   struct error *err)
{
	cleanup_buf struct buf answer = { 0 };

	if (proc_call_as_owner(compare, &(struct question){ store, box, checkpoint }, &answer, err) < 0)
		return -1;
	return answer.length > 0;
}
