/*
 * What a box has changed in one root, as data. Judging (box/verdict.h), showing (box/show.h) and landing
 * (box/land.h) each take a change set, and know nothing of each other or of the box's files.
 */
#pragma once

#include "box/facts.h"
#include "box/pathspec.h"
#include "box/trees.h"

/* Limits on what is read from a box; docs/review.md lists them. */
#define LIMIT_FILE_SIZE (100 * 1000 * 1000)
#define LIMIT_TOTAL_SIZE (2000ULL * 1000 * 1000)
#define LIMIT_PATHS 1000000
#define LIMIT_DEPTH 100
#define LIMIT_PATH_LENGTH 3500
#define LIMIT_COMMITS 10000
#define LIMIT_COMMIT_TIME 253402300799LL /* the end of the year 9999 */
#define LIMIT_GIT_OUTPUT (1000 * 1000 * 1000)
#define LIMIT_GIT_SECONDS 20

enum verdict {
	VERDICT_LANDS,
	VERDICT_HELD,
	VERDICT_NEVER
};

enum release {
	RELEASE_NONE,
	RELEASE_WHOLE, /* by a pathspec that names it; all that is in it then lands too */
	RELEASE_NAMED, /* by a pathspec that names it or its kind */
	RELEASE_IN_DIR, /* also by one that names a directory above it, other than the root */
	RELEASE_ANY, /* by -u, or any pathspec that matches */
};

struct rule {
	enum fact fact;
	enum verdict verdict;
	enum release release;
	bool by_place; /* the path alone tells, so the file need not be read */
	bool is_cache; /* can be made again, so losing it loses no work */
	const char *key, *text;
};
/* "lands" (for NULL), "held" or "never". */
const char *verdict_name(const struct rule *rule);

/* What the user has asked for. */
struct selection {
	struct pathspecs paths, includes, excludes;
	char *inside; /* for a submodule: its path in the root that `excludes` are about */
	bool untracked;
	bool exact; /* the commits are to keep their ids, so files that came and went are let through */
};
#define cleanup_selection CLEANUP(selection_free)
void selection_free(struct selection *selection);

/* Why a change that lands deserves a second look. */
struct flag {
	const char *key;
	char *text;
	size_t length; /* of the part of the path that it is about */
};

struct change {
	char *path;
	struct version before, after; /* as on disk; the ids hold once `loaded` */
	uint64_t before_size, after_size;
	struct facts facts;
	struct change *pair; /* the other half of a rename */
	char *encoding; /* its working-tree-encoding, or NULL */
	const struct rule *rule; /* what holds it; NULL if it may land */
	struct flag *flags;
	size_t flag_count;
	struct version in_box; /* by scan_narrow, where `after` has become a part of this */
	bool declined; /* by scan_narrow: the user has not picked it */
	unsigned similarity;
	bool loaded, selected, gone;
	bool snapshot_tracks, box_tracks, in_baseline;
	bool in_history; /* a commit touches it, so it stays in the set even if it is `gone` */
	bool came_and_went; /* only commits on the way have it */
	bool changed_back; /* the baseline has it, and only commits on the way change it */
	bool stays_on_disk; /* a commit has untracked it, and the file is still there */
	bool guarded; /* it has been compared with what the user had not committed */
	bool drops_user; /* it lacks a part of what the user had not committed */
	bool is_all_visible; /* `after` is known to have no invisible character */
	bool partly_shown; /* by show_changes: -w or --word-diff has hidden some of it */
};

/* What a commit does to one path, against its first parent. */
struct commit_entry {
	char *path;
	struct version before, after; /* as in the box's repository */
	char *moved_to; /* where the box's git says that a deleted file went, or NULL */
	bool inherited; /* a merge has it from another parent */
	bool given; /* a commit of the project's that it builds on has this version */
	bool left_out; /* by scan_baseline: the commit has landed in the checkout without it */
	/* By scan_load_commits: */
	bool usable; /* this version is at hand, and may land with its path */
	bool viewable; /* the same, or only --exact would let it through */
	const char *held; /* why it is not usable, or NULL */
	bool filtered; /* the commit's attributes give the path a filter */
	struct oid content; /* what that makes of `after` in a checkout; none if it could not */
};
/* The version that a review shows and judges: a filtered file's content, and otherwise `after`. */
struct version commit_entry_shown(const struct commit_entry *entry);

struct commit {
	char *id, *name, *email, *message;
	int64_t time;
	int offset; /* minutes east of UTC */
	char *committer; /* "NAME <EMAIL>" */
	char *headers; /* its signatures and encoding, as lines */
	char *object; /* the bytes that the id is the hash of; NULL unless git would write them so */
	bool is_copy; /* of one that has landed or that the snapshot had, as an amend or a rebase makes */
	struct strv parents;
	struct oid tree; /* that it names */
	struct oid
		parent_tree; /* where the first parent is not an own commit, and may not be the project's */
	struct commit_entry *entries; /* sorted by path */
	size_t entry_count;
};

/* NULL for a root commit. */
const char *commit_parent(const struct commit *commit);
/* "NAME <EMAIL> TIME ZONE", as in a commit's header. The caller frees it. */
char *commit_identity(const char *name, const char *email, int64_t time, int offset);
/* Applies the commit's entries, or only the `usable` ones, to its parent's tree. */
int commit_build_tree(struct objects *objects, const struct commit *commit, bool usable,
		      const struct oid *parent, struct oid *tree, struct error *err);

/* What the box's git says. The commits' ids and parents are checked; nothing else is trusted. */
struct history {
	char *head; /* NULL before the first commit, or if it cannot be read */
	char *branch; /* "refs/heads/...", or NULL */
	char *stash; /* under --ref of a stash: the commit with its files, which was made on `head` */
	/* The box's own, which neither the project nor its upstream has. Parents come first. */
	struct commit *commits;
	size_t count;
	struct strv bases; /* the commits that they rest on */
	struct oid base_tree; /* of those together; none if that is simply the first one's parent's */
	struct strv brought; /* the bases that the project lacks, which come along as they are */
	size_t brought_count; /* with their ancestors */
	char *brought_from; /* such as "origin/main" */
	bool linear; /* each is on top of the one before, and the first on the base tree */
	bool rewritten; /* they take the place of commits that the project has */
	bool loaded; /* by scan_load_commits */
	char *trouble; /* why the commits cannot land one by one, or NULL */
	bool unreadable;
	struct strv added, removed; /* sorted: how the index differs from the snapshot's commit */
	struct strv sparse; /* sorted */
	struct commit_entry *submodules;
	size_t submodule_count;
};

enum other_kind {
	OTHER_BRANCH,
	OTHER_TAG,
	OTHER_STASH,
	OTHER_REF,
	OTHER_DETACHED,
	OTHER_WORKTREE, /* what is not committed there */
};

struct other_ref {
	enum other_kind kind;
	char *name; /* the box chose it */
	size_t commits, files;
};

/* The box's work that is not on its HEAD, and so in none of the changes. */
struct other_refs {
	struct other_ref *items;
	size_t count;
	bool sought; /* by loss_find_other_refs */
	char *trouble; /* why the list may lack some, or NULL */
};

/* Starts as { 0 }, and owns all that it points to. */
struct change_set {
	char *box, *project; /* the box's name, and the root's path */
	char *place; /* the way to it from the project, such as "../lib"; NULL for the project */
	char root[ID_SIZE];
	bool left_out; /* the user has asked only for other roots, so it is empty */
	bool ignores_modes; /* core.fileMode is off, so its executable bits are the index's */
	struct objects *objects; /* has the bytes of every version that is loaded */
	struct change *changes; /* sorted by path */
	size_t count;
	struct history history;
	struct ledger_rows baseline;
	struct strv shifted; /* sorted: where the baseline has followed the box's history to another base */
	char *ref; /* the box's branch that this is about, in place of its HEAD and files; or NULL */
	bool adds_to_branch; /* the branch that it is meant for was made by this box, or by its kin */
	char *tip; /* the last of the box's commits that has been dealt with */
	struct selection selection;
	struct other_refs others;
	/* By scan_since_review: what to show in place of the changes that land. Each owns only its path. */
	struct change *since;
	size_t since_count;
	bool shows_since, was_reviewed;
};
#define cleanup_change_set CLEANUP(change_set_free)

struct change *change_set_find(const struct change_set *set, const char *path);
/* The set with the changes that are to be shown, which borrows everything. */
struct change_set change_set_shown(const struct change_set *set);
/* A path of the set as the user would name it from the project. The caller frees it. */
char *change_set_name(const struct change_set *set, const char *path);
/* Adds lines about the set to `all`, each behind the set's place if it has one. */
void change_set_label_lines(const struct change_set *set, const struct strv *lines, struct strv *all);
/* Drops those that are `gone` and in no commit, and sorts. Not once renames are paired. */
void change_set_settle(struct change_set *set);
void change_set_free(struct change_set *set);
void change_clear_flags(struct change *change);
void commit_free(struct commit *commit);
void history_free(struct history *history);

/* By the snapshot's git or the box's, or by having landed. */
bool change_is_tracked(const struct change *change);
/* Whether not even a sync or an export takes it along. */
bool change_stays_behind(const struct change *change);
bool change_lands(const struct change *change);
bool change_is_held(const struct change *change);
/* The deleted half of a rename, which is shown with the other. */
bool change_is_rename_source(const struct change *change);
/* "added", "deleted", "modified", "renamed" or "typechange". */
const char *change_status(const struct change *change);

struct tally {
	size_t landing; /* a rename counts once */
	size_t held, untracked, never;
	size_t precious; /* of those that do not land: what could not be made again */
	size_t commits; /* that touch what lands */
	bool uncommitted;
};
struct tally change_set_tally(const struct change_set *set);

/* One for each root of a box, the project's first. */
struct change_sets {
	struct change_set *items;
	size_t count;
};
void change_sets_free(struct change_sets *sets);
bool change_sets_land(const struct change_sets *sets);
struct tally change_sets_tally(const struct change_sets *sets);

/* Whether an apply would do anything. */
bool change_set_lands(const struct change_set *set);

/* Returns 1 on a conflict: *merged then has markers where both are text, and is otherwise `ours`. */
int version_merge(struct objects *objects, const struct version *base, const struct version *ours,
		  const struct version *theirs, struct version *merged, struct error *err);

/* Two versions of a file, to be shown. */
struct file_diff {
	const char *old_path, *new_path, *encoding;
	struct version before, after;
	unsigned similarity;
};
struct file_diff change_diff(const struct change *change);

/* A version's bytes, as UTF-8 if it has an encoding and can be decoded. */
int version_read_text(struct objects *objects, const struct version *version, const char *encoding,
		      struct buf *out, struct error *err);
void content_decode(const char *encoding, struct buf *content);

struct hunk_line {
	char origin; /* ' ', '-', '+', or '\\' for the remark that the line before has no end */
	size_t at, length; /* in hunks.text */
};

struct hunk {
	int old_start, old_lines, new_start, new_lines;
	char *header;
	struct hunk_line *lines;
	size_t count;
};

/* How one text differs from another. They are found a file at a time, so memory follows the largest file. */
struct hunks {
	struct hunk *items;
	size_t count, added, removed;
	struct buf text;
};
#define cleanup_hunks CLEANUP(hunks_free)

int hunks_find(const struct buf *before, const struct buf *after, struct hunks *hunks, struct error *err);
void hunks_free(struct hunks *hunks);
