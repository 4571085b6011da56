/* The three things that a landing changes in a project: files, index and branch. No libgit2 here. */
#pragma once

#include "box/git.h"
#include "box/ledger.h"

/* In an index step's mode: the bits of the entry. */
#define MODE_SKIP_WORKTREE (1U << 20)
#define MODE_ASSUME_UNCHANGED (1U << 21)
#define MODE_INTENT_TO_ADD (1U << 22)
#define MODE_INDEX_BITS (MODE_SKIP_WORKTREE | MODE_ASSUME_UNCHANGED | MODE_INTENT_TO_ADD)
/* In what index_read gives. */
#define MODE_CONFLICTED (-1U)

/* A landing, on its way in (`landed`) or out. */
struct move {
	struct store *store;
	const struct landing *landing;
	bool landed;
	int lock;
	/* Collects the paths that hold neither version, and are left alone. If NULL, they are errors. */
	struct strv *left;
};

const struct version *move_from(const struct move *move, const struct step *step);
const struct version *move_to(const struct move *move, const struct step *step);
/* For a path that holds neither version. */
int move_leave(const struct move *move, const char *path, struct error *err);

struct mover;
#define cleanup_mover CLEANUP(mover_close)
/* Writes the new contents aside. The mover borrows the move, and is to be closed even if this fails. */
int files_stage(const struct move *move, struct mover **mover, struct error *err);
int files_install(struct mover *mover, struct error *err);
void mover_close(struct mover **opened);
/* Both. */
int files_move(const struct move *move, struct error *err);
/* Only finds the paths that files_move would leave. */
int files_check(const struct move *move, struct error *err);
void files_clean_up(const struct landing *landing);

/* Text that changes with the index, for the caller to free; NULL if that cannot be read. */
char *index_stamp(const char *git_dir);
/* The index's entries at these paths, sorted. One that is in conflict has MODE_CONFLICTED. */
int index_read(const char *project, const struct strv *paths, struct ledger_rows *rows, struct error *err);
/* Those of the `added` paths that are above or below an entry which is not among the `changed`. All sorted.
 */
int index_find_clashes(const char *project, const struct strv *added, const struct strv *changed,
		       struct strv *clashing, struct error *err);
/* Fails if the index is to name a content that neither git nor the journal has. */
int staged_check(const struct move *move, struct error *err);
/* Comes before index_prepare, unless the landing's objects have only just been written. */
int staged_restore(const struct move *move, struct error *err);
/* Takes git's lock on the index, and builds the new one beside it. */
int index_prepare(const struct move *move, struct error *err);
int index_install(const struct landing *landing, struct error *err);
/* Removes the landing's own files from the git directory, its lock included. */
void index_clean_up(const struct landing *landing);
/* As root: gives what we and our git have written in a git directory to that directory's owner. */
void checkout_keep_owner(const char *git_dir);
/* Fails if git is in the middle of something. */
int checkout_check_quiet(const struct repo *repo, struct error *err);
/* Fails if a work tree is on the branch: to move it would leave that with the files and index of another
 * commit. */
int checkout_check_not_on(const char *project, const char *ref, struct error *err);

int ref_move(const struct move *move, struct error *err);
/* Gets the branch onto the disk as it is now. Git syncs no directory and no log. */
int ref_sync(const struct landing *landing, struct error *err);
/* 1 if the branch has the landing's commits, 0 if not. */
int ref_has_landing(const struct landing *landing, struct error *err);
/* Removes the locks that a git of ours left when it was killed. */
void ref_clean_up(const struct landing *landing);
