/* The state directory and its database. docs/storage.md describes the format. */
#pragma once

#include "box/config.h"

#define ID_SIZE 37 /* a UUID as text */

struct store;
#define cleanup_store CLEANUP(store_close)

int store_open(struct store **store, struct error *err);
void store_close(struct store **store);
/* $BOX_HOME, absolute and with links resolved. */
const char *store_home(const struct store *store);
void store_new_id(char id[ID_SIZE]);

enum tree_kind {
	TREE_PROJECT,
	TREE_GIT,
	TREE_KINDS
};

/* A directory of the host, as a snapshot froze it. */
struct tree {
	char *path; /* NULL for TREE_GIT unless the git directory lies outside the project */
	char base[ID_SIZE], delta[ID_SIZE]; /* layers; `delta` may be "" */
};

/* A snapshot with the work done on it: a box's present, or one of its checkpoints. */
struct state {
	char id[ID_SIZE];
	char *label; /* NULL for the present */
	int64_t created;
	struct tree trees[TREE_KINDS];
	char *git_dir, *common_dir; /* absolute; NULL in a project without git */
	char *branch; /* "refs/heads/...", or NULL if HEAD was detached */
	char *head; /* the project's commit; NULL if it had none */
	char *tip; /* the box's last commit that has been dealt with */
	struct strv secrets, skipped; /* relative to the project */
};
#define cleanup_state CLEANUP(state_free)

struct box {
	char id[ID_SIZE];
	char home[ID_SIZE]; /* names the directory that holds the box's home; a reset makes a new one */
	char *name, *project;
	char *dir; /* $BOX_HOME/boxes/ID */
	int64_t created;
	struct options options;
	struct state state;
	int lock; /* -1 unless locked */
};
#define cleanup_box CLEANUP(box_free)

void state_free(struct state *state);
void box_free(struct box **box);
/* Directories of a box; the caller frees the result. "run" and "log" exist as long as the box does. */
char *box_run_dir(const struct box *box);
char *box_log_dir(const struct box *box);
char *box_home_dir(const struct box *box);

/* An unknown name fails with the code ENOENT and a suggestion. */
int store_load_box(struct store *store, const char *name, struct box **box, struct error *err);
/* Sorted; `project` NULL for all boxes. */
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
/* Loads the box with its lock held: shared to read it or start it, exclusive to change it. */
int store_lock_box(struct store *store, const char *name, enum lock_mode mode, struct box **box,
		   struct error *err);
