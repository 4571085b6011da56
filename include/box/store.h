/* The state directory and its database. docs/storage.md describes the format. */
#pragma once

#include "box/config.h"

#define ID_SIZE 37 /* a UUID as text */

struct store;
#define cleanup_store CLEANUP(store_close)

/* What store_home would say, without making or opening anything. The caller frees it. */
char *store_find_home(struct error *err);
int store_open(struct store **store, struct error *err);
void store_close(struct store **store);
/* Closes the connection, which must not cross a fork; the next query opens it again. */
void store_disconnect(struct store *store);
/* $BOX_HOME, absolute and with links resolved. */
const char *store_home(const struct store *store);
void store_new_id(char id[ID_SIZE]);

/* The numbers are stored. */
enum tree_kind {
	TREE_PROJECT = 0,
	TREE_GIT = 1,
};
#define TREE_KINDS 2

/* A directory of the host, as a snapshot froze it. */
struct tree {
	char *path; /* NULL for TREE_GIT unless the git directory lies outside the project */
	char base[ID_SIZE], delta[ID_SIZE]; /* layers; `delta` may be "" */
};

/* One directory of the host in a box: its snapshot, and what git said of it then. */
struct root {
	char id[ID_SIZE], state[ID_SIZE]; /* the first root has its state's id */
	/* Only for a submodule, whose trees are parts of another root's: that one's id, and the path in it.
	 */
	char outer[ID_SIZE], *inside;
	struct tree trees[TREE_KINDS];
	char *git_dir, *common_dir; /* absolute; NULL in a project without git */
	char *branch; /* "refs/heads/...", or NULL if HEAD was detached */
	char *head; /* the project's commit; NULL if it had none */
	char *tip; /* the box's last commit that has been dealt with */
	char *hooks_dir; /* core.hooksPath, if that is in the project */
	struct strv secrets, skipped; /* these three are relative to the root */
	struct strv own_branch; /* at most one: where a sync has left the box on a branch of its own, or on
				   "HEAD" */
	struct strv alternates; /* object directories that the repository borrows from */
	bool sha256; /* the repository's hash */
	bool unsynced; /* a layer was not yet on disk when the machine last went down */
};
/* The trees that it has. */
#define root_each_tree(tree, root) \
	array_each (tree, (root)->trees, TREE_KINDS) \
		if (!(tree)->path) \
			continue; \
		else

/* Snapshots with the work done on them: a box's present, or one of its checkpoints. */
struct state {
	char id[ID_SIZE];
	char *label; /* NULL for the present */
	int64_t created;
	struct root *roots; /* the first is the project */
	size_t root_count;
	struct root **submodules; /* those that a review has asked for; state_each_root leaves them out */
	size_t submodule_count;
};
#define cleanup_state CLEANUP(state_free)
#define state_each_root(root, state) array_each (root, (state)->roots, (state)->root_count)

struct box {
	char id[ID_SIZE];
	char home[ID_SIZE]; /* names the directory that holds the box's home; a reset makes a new one */
	char *name, *project;
	char *dir; /* $BOX_HOME/boxes/ID */
	int64_t created;
	int revision; /* as it was loaded; it grows with every change to the box's rows. 0 if it has no
			 record. */
	struct options options;
	struct state state;
	int lock; /* -1 unless locked */
};
#define cleanup_box CLEANUP(box_free)

/* In the directory of a box that has had --root, and so may own files of subordinate ids: their ranges. */
#define MARK_SUBIDS "subids"

/* These add a root with an id of its own to a state that has its id. The others may move in memory. */
struct root *state_add_root(struct state *state, const char *path);
struct root *state_add_copy(struct state *state, const struct root *root);
/* The same for a submodule in one of the roots. It stays where it is in memory. */
struct root *state_add_submodule(struct state *state, const char *path);
/* A root or a submodule with this directory, or NULL. */
const struct root *state_find_repository(const struct state *state, const char *path);
/* The one of this directory, or NULL. */
const struct root *state_find_root(const struct state *state, const char *path);
/* The one that has this absolute path in it, or NULL. */
const struct root *state_root_around(const struct state *state, const char *path);
enum tree_kind root_tree_kind(const struct root *root, const struct tree *tree);
/* The copy has new ids, and no label. */
void state_copy(struct state *copy, const struct state *state);
/* The repository's common directory, relative to `dir`; NULL if it is elsewhere, or there is none. */
const char *root_git_dir_in(const struct root *root, const char *dir);
/* Where it is on the host, and in the box. */
const char *root_path(const struct root *root);
void state_free(struct state *state);
void box_free(struct box **box);
/* Directories of a box; the caller frees the result. "run" and "log" exist as long as the box does. */
char *box_run_dir(const struct box *box);
char *box_log_dir(const struct box *box);
char *box_home_dir(const struct box *box);
char *box_state_dir(const struct box *box, const struct state *state);
/* The first root's is its state's. Each further one's is in that, under ROOTS_DIR. */
char *box_root_dir(const struct box *box, const struct root *root);
#define ROOTS_DIR "roots"
#define SUBMODULES_DIR "submodules" /* the same for submodules, which keep no work there */
#define TALLIES_FILE "tallies"
/* The caches beside a layer's files. The sweep leaves a directory alone that has any name which it does not
 * know. */
#define LAYER_TRACKED_PREFIX "tracked-"
#define LAYER_INDEX_PREFIX "index-"
#define ROOT_TRACKED_FILE "tracked"
#define ROOT_LISTING_FILE "listing"
#define ROOT_PATH_FILE "path" /* a further root's place on the host, for a repair without a record */
/* With a new id and home, no state yet, and not recorded. */
struct box *box_new(const struct store *store, const char *name, const char *project);
/* Makes its directory, marked as rubbish until the box is recorded. */
int box_make_dir(const struct box *box, struct error *err);

/* An unknown name fails with the code ENOENT and a suggestion. */
int store_load_box(struct store *store, const char *name, struct box **box, struct error *err);
/* Fails for a box that was recovered without its record, which must not run, or be forked. */
int store_need_record(struct store *store, const struct box *box, struct error *err);
/* Fails unless the database is sure to know what the box has landed, and all whom that concerns. */
int store_check_landing(struct store *store, const struct box *box, struct error *err);
/* Fails if what the database says of a root may be out of date. */
int store_check_root(struct store *store, const char *root, struct error *err);
/* Sorted: those that have `project` as a root, or for NULL all. */
int store_box_names(struct store *store, const char *project, struct strv *names, struct error *err);
/* Replaces the stored options with box->options. */
int store_save_options(struct store *store, const struct box *box, struct error *err);

enum lock_mode {
	LOCK_SHARED,
	LOCK_EXCLUSIVE
};

/* Waits for the lock called `key`, and returns a descriptor that holds it until it is closed. */
int store_lock(struct store *store, const char *key, enum lock_mode mode, struct error *err);
/* The same, but -1 at once if it is taken. */
int store_try_lock(struct store *store, const char *key, enum lock_mode mode);
/* All of them, exclusive, on one descriptor: in sorted order, so that no two commands wait for each other. */
int store_lock_all(struct store *store, const struct strv *keys, struct error *err);
/* Loads the box with its lock held: shared to read it or start it, exclusive to change it. */
int store_lock_box(struct store *store, const char *name, enum lock_mode mode, struct box **box,
		   struct error *err);

/*
 * All between these is one transaction. store_end commits if `result` is not negative, and returns it.
 * Each box whose rows have changed gets a new record.
 */
int store_begin(struct store *store, struct error *err);
int store_end(struct store *store, int result, struct error *err);
/* Does now, outside a transaction, what the first one would have to. */
int store_get_ready(struct store *store, struct error *err);

/* The box and its options; its state is added apart. A name in use fails with the code EEXIST. */
int store_add_box(struct store *store, const struct box *box, struct error *err);
/* Outside a transaction. It works on a full disk. */
int store_remove_box(struct store *store, const struct box *box, struct error *err);
int store_save_home(struct store *store, const struct box *box, struct error *err);

/* With its roots, and the baselines of those of the state `baseline_from`, unless that is NULL. */
int store_add_state(struct store *store, const struct box *box, const struct state *state,
		    const char *baseline_from, struct error *err);
/* One of those roots, to a state that is recorded. */
int store_add_root(struct store *store, const struct box *box, const struct state *state,
		   const struct root *root, const char *baseline_from, struct error *err);
/* If another command has recorded it meanwhile, `root` takes that one's id. */
int store_add_submodule(struct store *store, const struct box *box, struct root *root, struct error *err);
/* Turns the present into a checkpoint. */
int store_label_state(struct store *store, const struct state *state, const char *label, struct error *err);
int store_remove_checkpoint(struct store *store, const struct box *box, const char *label, struct error *err);
/* `label` NULL for the present. An unknown one fails with the code ENOENT. */
int store_load_state(struct store *store, const struct box *box, const char *label, struct state *state,
		     struct error *err);
/* Oldest first. */
int store_checkpoint_labels(struct store *store, const struct box *box, struct strv *labels,
			    struct error *err);

/* The newest layers of tree->path; `base` is "" if there are none, or none to be trusted. */
int store_cached_layers(struct store *store, struct tree *tree, struct error *err);
/* Records the tree's layers, and makes them the newest of its path. */
int store_add_layers(struct store *store, const struct tree *tree, struct error *err);
/* Layers made since the machine started that may not be on disk yet. */
int store_unsynced_layers(struct store *store, struct strv *ids, struct error *err);
int store_mark_synced(struct store *store, const char *layer, struct error *err);
int store_drop_cache(struct store *store, const char *path, struct error *err);

/* A temporary directory in the state directory. The sweep removes it if its maker dies. */
struct tempdir {
	char *dir;
	int lock;
};
#define cleanup_tempdir CLEANUP(tempdir_free)

int tempdir_make(struct store *store, struct tempdir *temp, struct error *err);
void tempdir_free(struct tempdir *temp);
