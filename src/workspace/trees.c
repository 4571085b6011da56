/* What is mounted for a state. */
#include "box/fs.h"
#include "mend.h"
#include "scrub.h"
#include "state.h"
#include "submodule.h"

static int add_trees(struct store *store, const struct box *box, const struct root *root,
		     struct sandbox_trees *trees, struct error *err)
{
	cleanup_free char *mask = mask_prepare(store, box, root, err);

	if (!mask)
		return -1;
	/* The files come first: a command starts in the first tree. */
	const struct tree *in_order[] = { &root->trees[TREE_PROJECT], &root->trees[TREE_GIT] };

	array_each (tree, in_order, COUNT(in_order)) {
		if (!(*tree)->path)
			continue;
		struct sandbox_tree *mounted = array_push(trees->items, trees->count);

		mounted->path = xstrdup((*tree)->path);
		mounted->upper = tree_dir(box, root, *tree, "upper");
		mounted->work = tree_dir(box, root, *tree, "work");
		strv_add_owned(&mounted->lowers, path_join(mask, tree_name(root, *tree)));
		tree_layers(store, *tree, &mounted->lowers);
	}
	secrets_beyond(root, &trees->secrets);
	strv_each (dir, &root->alternates)
		if (fs_is_dir(*dir))
			strv_add(&trees->readable, *dir);
	return 0;
}

int workspace_root_trees(struct store *store, const struct box *box, const struct state *state,
			 const struct root *root, struct sandbox_trees *trees, struct error *err)
{
	const struct root *outer = root->inside ? state_root_around(state, root_path(root)) : root;

	if (state_mend(store, box, state, err) < 0 || add_trees(store, box, outer, trees, err) < 0)
		return -1;
	return root->inside ? submodule_add_parts(store, box, root, trees, err) : 0;
}

int workspace_state_trees(struct store *store, const struct box *box, const struct state *state,
			  struct sandbox_trees *trees, struct error *err)
{
	if (state_mend(store, box, state, err) < 0)
		return -1;
	state_each_root (root, state)
		if (add_trees(store, box, root, trees, err) < 0)
			return -1;
	return 0;
}

int workspace_trees(struct store *store, const struct box *box, struct sandbox_trees *trees,
		    struct error *err)
{
	return workspace_state_trees(store, box, &box->state, trees, err);
}

void workspace_uppers(const struct box *box, struct strv *dirs)
{
	state_each_root (root, &box->state)
		root_each_tree (tree, root)
			strv_add_owned(dirs, tree_dir(box, root, tree, "upper"));
}

const struct sandbox_tree *workspace_find_tree(const struct sandbox_trees *trees, const struct root *root,
					       enum tree_kind kind)
{
	array_each (part, trees->parts, trees->part_count)
		if (str_equal(part->tree.path, root->trees[kind].path))
			return &part->tree;
	array_each (mounted, trees->items, trees->count)
		if (str_equal(mounted->path, root->trees[kind].path))
			return mounted;
	return NULL;
}

bool workspace_is_covered(const struct sandbox_trees *trees, const struct sandbox_tree *tree)
{
	array_each (part, trees->parts, trees->part_count)
		if (&part->tree == tree)
			return part->covered;
	return false;
}
