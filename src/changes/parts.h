/* The steps of a scan, in their order. */
#pragma once

#include "box/scan.h"
#include "box/trees.h"

/* Opens the layers, the upper directory and the objects. */
int scan_attach(struct scan *scan, struct store *store, const struct box *box, const struct state *state,
		const struct root *root, struct error *err);
/* The tree of the snapshot's commit, from the project's own objects; *tree stays NULL if it had none. */
int scan_committed_tree(const struct scan *scan, struct oid *tree, struct error *err);
/* All the other steps, from the set's baseline and tip. */
int scan_examine(struct scan *scan, struct error *err);

/* Every path that may differ, by stat data alone. */
int changes_collect(struct scan *scan, struct error *err);
/* What the box did to the hooks and config in its git directory. */
int changes_in_git_dir(struct scan *scan, struct error *err);
/* One of those, which is no file of the project's. */
bool change_is_git_setting(const struct change *change);
/* Under core.fileMode=false: replaces the executable bits by those in the index, and adds what only that has.
 */
int modes_from_index(struct scan *scan, struct error *err);
/* Whether one of the state's submodules is in this root itself, and has not been released. */
bool submodule_is_wanted(const struct scan *scan, const struct root *root);
/* Takes in what a scan of such a one has found. */
void submodule_note(struct scan *scan, const struct scan *inner);
/* Drops the changes in them that have landed or are released, and moves their pointers. */
void submodules_settle(struct scan *scan);
void submodules_free(struct scan *scan);
void changes_add_submodules(struct scan *scan);
/* The mode (as in stat) of what the box sees at a path, or 0. */
unsigned view_mode(const struct scan *scan, const char *path);
/* In the project: a directory of its .git that is too large to walk, and has nothing to list. */
bool path_is_git_objects(const char *path);

/* Runs a program on the box's repository, in confinement. Sets *output, at its start, if that ended well. */
int history_ask(const struct scan *scan, const char *const *argv, const struct buf *input, size_t limit,
		int *output, struct error *err);
/* Finds the box's own commits, and moves the baseline to what they rest on. */
int history_read(struct scan *scan, struct error *err);
void history_parse(struct history *history, struct objects *objects, const struct buf *output);
void commit_parse(struct commit *commit, const char *data, size_t length);
/* The lines that the project's own git prints, even if it then fails. */
int project_git_lines(const struct scan *scan, const char *const *args, const struct strv *more,
		      struct strv *lines);
/* Takes out the first commits, as far as `other` has the same. */
void history_drop_shared(struct history *history, const struct history *other);
/* Adds the version's blob to `wanted`, unless it is at hand. */
void blobs_want(const struct scan *scan, const struct version *version, struct id_list *wanted);
/* Brings them from the box's repository into the objects. If that cannot be read, the history has `trouble`.
 */
int blobs_fetch(struct scan *scan, const struct id_list *wanted, struct error *err);

/* In place of changes_collect, under set.ref. */
int changes_at_ref(struct scan *scan, struct error *err);
/* The files that the own commits touch, sorted. */
void history_touched(const struct history *history, struct strv *paths);
/* Marks those among the changes, before any is read. */
void passing_mark(struct scan *scan);
/* Finds those that came and went, once the others have their verdicts. */
void passing_judge(struct change_set *set);

/* Gives the viewable entries of filtered files their content. */
void filtered_fetch(struct scan *scan);
/* Turns stored versions into those on disk. With `from_box`, the later ones are the box's, and must all be
 * had. */
int changes_check_out(struct scan *scan, struct tree_changes *changes, bool from_box, struct error *err);

/* Facts about where each change is: virtual environments, nested repositories and the like. */
void places_judge(struct scan *scan);
/* Facts from the snapshot's ignore rules and attributes. */
int ignore_judge(struct scan *scan, struct error *err);

/* Reads what has to be read to tell whether and how each path has changed. */
int content_examine(struct scan *scan, struct error *err);
/* As scan_load of each, on several cores. */
int content_load_all(struct scan *scan, struct change *const *changes, size_t count, struct error *err);
/* Gives a loaded change another new version, which is in the objects, with the facts of that. */
int content_replace(struct scan *scan, struct change *change, const struct version *version,
		    struct error *err);
/* Adds the facts that follow from one version's bytes. */
void content_judge(const struct scan *scan, const char *path, unsigned mode, const struct buf *before,
		   const struct buf *after, struct facts *facts);

int renames_pair(struct scan *scan, struct error *err);
/* Finds the changes that throw away what the user had not committed. Renames must be paired. */
int uncommitted_judge(struct scan *scan, struct error *err);
