/* What the database knows about each root, by its id: the baseline, what was reviewed, and the journal. */
#pragma once

#include "box/store.h"
#include "box/version.h"

/* In a reviewed row: the diff failed before it could show this. */
#define MODE_NOT_SHOWN (-2U)

struct ledger_row {
	char *path;
	struct version version;
};

/* Sorted by path. */
struct ledger_rows {
	struct ledger_row *items;
	size_t count;
};
#define cleanup_rows CLEANUP(ledger_rows_free)
const struct ledger_row *ledger_rows_find(const struct ledger_rows *rows, const char *path);
/* Whether a file is at `dir` or below it. */
bool ledger_rows_have_below(const struct ledger_rows *rows, const char *dir);
/* Moves the rows of `newer` in, in place of those for the same paths. */
void ledger_rows_update(struct ledger_rows *rows, struct ledger_rows *newer);
void ledger_rows_free(struct ledger_rows *rows);

/* The private object store: file contents by their git id. */
int ledger_put_blob(struct store *store, const struct version *version, const void *data, size_t length,
		    struct error *err);
typedef int content_reader(void *context, const struct oid *id, struct buf *out, struct error *err);
/* For a large landing, in its transaction: at the commit, each box whose rows name the id gets the content.
 */
void ledger_offer_blob(struct store *store, const struct oid *id, content_reader *read, void *context);
/* Whether it has been put. False too if the database cannot tell. */
bool ledger_has_blob(struct store *store, const struct version *version);
int ledger_get_blob(struct store *store, const struct version *version, struct buf *out, struct error *err);

/* What format 1 had recorded as landed with no landing to show for it. A review starts from this. */
int ledger_baseline(struct store *store, const char *root, struct ledger_rows *rows, struct error *err);

/* Adds to what the user has seen, with the project on `branch` ("" if on none). */
int ledger_add_review(struct store *store, const char *root, const char *branch,
		      const struct ledger_rows *rows, struct error *err);
/* *branch stays NULL if there has been no review since the last apply. The caller frees it. */
int ledger_review(struct store *store, const char *root, char **branch, struct ledger_rows *rows,
		  struct error *err);

/* The numbers are stored. */
enum step_kind {
	STEP_FILE = 0, /* modes are st_mode, directories included; ids are in the private store */
	STEP_INDEX = 1, /* modes and ids are the project's git's */
	STEP_BASELINE = 2, /* changes nothing; format 1 had the baseline's rows in these */
	STEP_STAGED = 3, /* an index step's versions that no commit has; ids are in the private store too */
};

struct step {
	enum step_kind kind;
	char *path;
	struct version before, after;
};

/* The numbers are stored. */
enum landing_phase {
	LANDING_APPLYING = 0,
	LANDING_APPLIED = 1,
	LANDING_UNDOING = 2,
};

/* One apply to one root, with all that is needed to finish it or take it back. */
struct landing {
	char id[ID_SIZE], root[ID_SIZE];
	enum landing_phase phase;
	char *project, *git_dir, *common_dir;
	char *ref; /* NULL if no commit is made; "HEAD" if that is detached */
	char *old_head, *new_head; /* `old_head` is NULL for a new branch */
	char *old_tip, *new_tip;
	struct step *steps;
	size_t step_count;
	char *index_stamp; /* not stored: of the index from which the steps were made, or NULL */
};
#define cleanup_landing CLEANUP(landing_free)
void landing_free(struct landing *landing);

/* One apply: a landing for each root that it changes. They go in, and are taken back, together. */
struct landings {
	struct landing *items;
	size_t count;
};
#define cleanup_landings CLEANUP(landings_free)
void landings_free(struct landings *landings);

/* Inside a transaction, with the blobs that its steps name. */
int ledger_add_landing(struct store *store, const struct landing *landing, struct error *err);
/* In the same transaction: makes one apply of them. */
int ledger_join_landings(struct store *store, const struct landings *landings, struct error *err);
/* These two leave `landings` empty if there is no such apply. */
int ledger_last_apply(struct store *store, const struct state *state, struct landings *landings,
		      struct error *err);
int ledger_unfinished_apply(struct store *store, const char *project, struct landings *landings,
			    struct error *err);
/* One directory for each apply or undo that has not ended. */
int ledger_unfinished_projects(struct store *store, struct strv *projects, struct error *err);
int ledger_start_undo(struct store *store, struct landing *landing, struct error *err);
/* Ends an apply or an undo, with the landing in the project or not, for every root that has its work. */
int ledger_settle(struct store *store, const struct landing *landing, bool landed, struct error *err);

/* What shows that a landing holds a root's work. The numbers are stored. */
enum landed_proof {
	/* The project has `head`, if there is one; failing that, its files have the changes. */
	PROOF_COMMIT = 0,
	PROOF_FILES = 1, /* the project's files have the changes */
	PROOF_BOX = 2, /* the rows are another root's, and count only as far as this one has them too */
};

/* The part of one root's work that one landing has brought into the project. */
struct landed {
	char root[ID_SIZE], landing[ID_SIZE];
	char *ref; /* NULL if it made no commit */
	char *head; /* the project's commit after it, or NULL */
	char *tip; /* the root's last commit that it dealt with, or NULL */
	char *tip_branch; /* that the box was on, or NULL */
	enum landed_proof proof;
	bool aside; /* it went to a branch of its own, and not into the checkout */
	struct strv commits; /* the box's that it has dealt with; its head is the last */
	struct strv left_out; /* sorted, as escape_name gives them: the paths of those that stayed behind */
	struct ledger_rows
		rows; /* the root's own versions, never the merge's: the next diff starts from them */
};
void landed_free(struct landed *landed);

struct landed_list {
	struct landed *items;
	size_t count;
};
#define cleanup_landed CLEANUP(landed_list_free)
void landed_list_free(struct landed_list *list);

/* Oldest first. */
int ledger_landed(struct store *store, const char *root, struct landed_list *list, struct error *err);
/* Text that changes with that list. The caller frees it. */
char *ledger_landed_stamp(struct store *store, const char *root, struct error *err);
/* Whether one in that list is still being applied or undone. */
bool ledger_is_settling(struct store *store, const char *root);
/* In the landing's transaction; it counts once that is settled. `shares` give only root, tip and rows. */
int ledger_add_landed(struct store *store, const struct landed *own, const struct landed_list *shares,
		      struct error *err);
/* Forgets a landing that is not in the project after all, for every root. */
int ledger_take_back(struct store *store, const struct landing *landing, struct error *err);
/* 1 if a landing has ended with this commit of the project's, 0 if not. */
int ledger_is_landed_commit(struct store *store, const char *id, struct error *err);
/*
 * Makes a new root kin of its box's others of the same directory, or of the root `from` (or NULL), whose
 * landings it then gets.
 */
int ledger_inherit(struct store *store, const struct box *box, const struct root *root, const char *from,
		   struct error *err);
/* The states of the other roots that checkpoints, restores, syncs and forks connect: NAME or NAME@LABEL. */
int ledger_kin(struct store *store, const char *root, struct strv *specs, struct error *err);
