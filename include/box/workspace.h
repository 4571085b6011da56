/* A box's life: its making, its states, its end. */
#pragma once

#include "box/git.h"
#include "box/sandbox.h"
#include "box/snapshot.h"

/* The project around `dir` (NULL: here), for the caller to free. Outside git, only if it is `named`. */
char *project_find(const char *dir, bool named, struct error *err);
/* Whether the word after "box new" is a directory rather than a name. */
bool project_is_meant_by(const char *word);
/* Fails if a root's directory has been moved or removed. */
int project_check_present(const char *dir, struct error *err);
/* For boxes and checkpoints; `what` says which. */
int workspace_check_name(const char *what, const char *name, struct error *err);
/* A valid name from a directory's. The caller frees it. */
char *workspace_name_from(const char *dir);
/* Fails if there is such a box. */
int workspace_check_unused(struct store *store, const char *name, struct error *err);

/* Makes each new value of --with the top of its work tree, and adds what the config hides or skips there. */
int workspace_settle_with(struct box *box, struct error *err);
/* The values of --with that are no root of the state. */
void workspace_missing_roots(const struct box *box, const struct state *state, struct strv *dirs);
/* Fails if the box's next snapshot could not leave out what its options say. */
int workspace_check_skips(const struct box *box, struct error *err);

/* Adds what is mounted for one root: its files, then a git directory outside them. Builds its mask. */
int workspace_root_trees(struct store *store, const struct box *box, const struct state *state,
			 const struct root *root, struct sandbox_trees *trees, struct error *err);
/* The same for each root in turn. */
int workspace_state_trees(struct store *store, const struct box *box, const struct state *state,
			  struct sandbox_trees *trees, struct error *err);
int workspace_trees(struct store *store, const struct box *box, struct sandbox_trees *trees,
		    struct error *err);
/* Has git's hook answer for those roots of the present that gain by it. Without it, git is only slower. */
void workspace_monitor_git(const struct store *store, const struct box *box, struct sandbox_trees *trees);
/* Only the upper directories of the box's present, for which nothing has to be built. */
void workspace_uppers(const struct box *box, struct strv *dirs);
/* What `trees` has for a root's tree of this kind; NULL if the root has none. */
const struct sandbox_tree *workspace_find_tree(const struct sandbox_trees *trees, const struct root *root,
					       enum tree_kind kind);
/* Whether the box has made all of such a tree anew, as it can a submodule's. */
bool workspace_is_covered(const struct sandbox_trees *trees, const struct sandbox_tree *tree);
/*
 * The submodule at this absolute path, as a root of the box's present, to be scanned like any other. It is
 * recorded on first use. `trees` are those of the root that has it.
 */
const struct root *workspace_submodule(struct store *store, struct box *box,
				       const struct sandbox_trees *trees, const char *path,
				       struct error *err);
/* The paths in a root, relative to it, that the box does not get to see. */
void workspace_root_masked(const struct box *box, const struct root *root, struct strv *paths);
/* Whether a file may be a secret, by its name alone. */
bool secret_is_candidate(const char *path);
/* Adds those of the candidates that are untracked and really look like secrets. */
void secrets_confirm(const char *project, const struct tracked *tracked, const struct strv *candidates,
		     struct strv *secrets);
/* Judges those secrets as they are now, with the repository's config (unless it is NULL) and the home's
 * settings. */
void secrets_examine(const char *project, const char *common_dir, const struct strv *secrets,
		     struct secret_files *files);
/* For a message: these hidden paths of a project, and which are hidden only in part. The caller frees it. */
char *secrets_describe(const char *project, const struct strv *paths, const struct options *options);
/* Maps the snapshot's list of tracked files. It is empty in a project without git. */
int workspace_root_tracked(const struct box *box, const struct root *root, struct tracked *tracked,
			   struct error *err);
void workspace_tracked_free(struct tracked *tracked);

/* A state that is being built. Unless it has been recorded, draft_free removes all trace of it. */
struct draft {
	struct store *store;
	struct box *box;
	struct state state;
	char baseline_from[ID_SIZE];
	struct strv dirs;
	int building_lock, roots_lock;
	size_t old_roots; /* how many of the roots are no new snapshots */
	struct strv adopted; /* the directories of the home whose work new roots have taken over */
	bool recorded;
};
#define cleanup_draft CLEANUP(draft_free)

/* These directories as they are now, the box's project first. They are absolute, and may not overlap. */
int draft_snapshot_of(struct draft *draft, struct store *store, struct box *box, const struct strv *dirs,
		      struct error *err);
/* The same for the project and the other roots that the box has, or that its options name. */
int draft_snapshot(struct draft *draft, struct store *store, struct box *box, struct error *err);
/* The same with no root that the options have ceased to name. */
int draft_start_over(struct draft *draft, struct store *store, struct box *box, struct error *err);
/* The box's present itself, for draft_add_roots and draft_record_roots. */
int draft_extend(struct draft *draft, struct store *store, struct box *box, struct error *err);
/* Adds a snapshot of each missing root, with what the idle box has done there through its home. */
int draft_add_roots(struct draft *draft, struct error *err);
/*
 * A copy of a state of `owner`, which is locked exclusively, and is paused if it is writing to that state. A
 * checkpoint `like` (or NULL) lends its files to a new one.
 */
int draft_copy(struct draft *draft, struct store *store, struct box *box, const struct box *owner,
	       const struct state *state, const struct state *like, struct error *err);
/* The same for the box's present, to become a checkpoint. */
int draft_present(struct draft *draft, struct store *store, struct box *box, struct error *err);
/* Gets the work in it onto the disk, so that no record outlasts it in a power cut. draft_copy does this. */
int draft_sync(const struct draft *draft, struct error *err);
/* The same for some of the paths that a box has changed in a root, and for the snapshot under them. */
int workspace_root_sync_paths(struct store *store, const struct box *box, const struct root *root,
			      const struct strv *paths, struct error *err);
/* Records a new box, with the draft as its present. */
int draft_record_box(struct draft *draft, struct error *err);
int draft_record_checkpoint(struct draft *draft, const char *label, struct error *err);
/* The same as one step of the caller's transaction, which the draft must outlast. */
int draft_record_checkpoint_within(struct draft *draft, const char *label, struct error *err);
/* With the box's options. */
int draft_record_roots(struct draft *draft, struct error *err);
void draft_free(struct draft *draft);

/* How many checkpoints a reset, or a sync, leaves of those that it has made. */
#define ATTEMPTS_KEPT 3

/* PREFIX-N, one past the highest that the box has. The caller frees it. */
char *checkpoint_next_label(const struct strv *labels, const char *prefix);
/* Saves the present of a box that is locked exclusively, and may be live. */
int checkpoint_save(struct store *store, struct box *box, const char *label, struct error *err);
/* The same as the next PREFIX-N. Returns that label, for the caller to free, or NULL. */
char *checkpoint_save_next(struct store *store, struct box *box, const char *prefix, struct error *err);
/* 1 if the present has the files of the checkpoint, or for NULL of its snapshot; 0 if not. */
int workspace_is_unchanged(const struct store *store, const struct box *box, const struct state *checkpoint,
			   struct error *err);
/* Locks and loads "NAME" or "NAME@LABEL"; *state is the box's present or that checkpoint. */
int workspace_open_state(struct store *store, const char *spec, enum lock_mode mode, struct box **box,
			 struct state *state, struct error *err);

/* Copies an upper directory, whiteouts and attributes too. */
int upper_copy(const char *from, const char *to, struct error *err);

/* Adds a line to the box's log. */
PRINTF(3) void workspace_log(const struct box *box, const char *event, const char *format, ...);
/* `dir` is the root that the hook is told of. */
int workspace_hook(const struct box *box, const char *dir, const char *hook, const struct hook_input *input,
		   struct error *err);
/* For a hook that comes after the fact: its failure is only reported. */
void workspace_post_hook(const struct box *box, const char *dir, const char *hook);

/* Where a state keeps what --root has written in the system. It may be absent. The caller frees it. */
char *workspace_system_dir(const struct box *box, const struct state *state);
/* Marks the box as one that may own files of subordinate ids. Fails if the user has none, or others by now.
 */
int workspace_use_subids(const struct box *box, struct error *err);
/* Gives a draft that is a new snapshot a copy of the present's system. */
int draft_carry_system(struct draft *draft, struct error *err);
/* Before root can write to them: remembers the box's writable shares, which its options may later lack. */
int workspace_note_shares(const struct box *box, struct error *err);
/* These give the user what the box's other accounts own, and say so: in the project and the home of an idle
 * box; */
void workspace_take_back_own(const struct box *box);
/* and in its shares, but for those that another --root box has too, which inherits the duty. */
void workspace_take_back_shares(const struct store *store, const struct box *box);
