/* The directory of a state, for the files of this module. */
#pragma once

#include "box/workspace.h"

/* What a tree's directory is called, in its root's and in a mask. */
const char *tree_name(const struct root *root, const struct tree *tree);
/* ROOT/TREE/part. The caller frees the result of each of these. */
char *tree_dir(const struct box *box, const struct root *root, const struct tree *tree, const char *part);
/* The upper directory of the root's files, which a submodule shares; and where one of its paths is in that.
 */
char *root_upper(const struct box *box, const struct root *root);
char *root_upper_path(const struct root *root, const char *path);
/* ROOT/name */
char *root_file(const struct box *box, const struct root *root, const char *name);
/* The frozen layers of a tree, top first. */
void tree_layers(const struct store *store, const struct tree *tree, struct strv *dirs);

/*
 * Opens a directory in an upper one, through no link; -1 with errno. *covered is set if the box has removed
 * it or one above it, even if it has been made again.
 */
int upper_open_dir(const char *upper, const char *path, bool *covered);

/* The directory that holds the mask of each tree, built if need be. The caller frees it. */
char *mask_prepare(struct store *store, const struct box *box, const struct root *root, struct error *err);

/* Gives a root of the draft its list of tracked files. *index tells this very index from any other. */
int tracked_list_save(const struct draft *draft, const struct root *root, const struct repo *repo,
		      uint64_t *index, struct error *err);
/* Leaves the list with the root's base layer, for the next snapshot. */
void tracked_list_share(const struct draft *draft, const struct root *root, uint64_t index);

/* The roots that are new snapshots. */
#define draft_each_new_root(root, draft) \
	array_each (root, (draft)->state.roots + (draft)->old_roots, \
		    (draft)->state.root_count - (draft)->old_roots)

/* Lets go of the draft's locks. */
void draft_unlock(struct draft *draft);

#define SYSTEM_STAMPS "stamps"
/* A file in the directory of a state's system. The caller frees it. */
char *system_file(const struct box *box, const struct state *state, const char *name);
struct mirrors;
/* For draft_copy: adds the system, if the state has one. */
int system_prepare_copy(const struct draft *draft, const struct box *owner, const struct state *state,
			const struct state *like, struct mirrors *mirrors, struct error *err);
