/* A landing as it is worked out, before anything is written. */
#pragma once

#include "box/convert.h"
#include "box/land.h"

/* What a place has, and what it is to get. */
struct place {
	struct version now, merged;
	bool carried; /* `merged` has the user's edits from the file's old name */
};

#define IN_THE_WAY "has a file, link or directory of the project's in its way"
#define CHANGED_IN_BOTH "changed in both the box and the project"

struct item {
	const char *path;
	struct change *change; /* NULL where only the new commit has a part, as when a rename is followed */
	struct version base, theirs; /* the change's two versions, as git would store them */
	struct version at_snapshot; /* in the snapshot's commit */
	struct place disk, index, head;
	struct place way; /* the difference that is merged into the file; at first the change's */
	unsigned disk_mode; /* st_mode of the file that is there */
	unsigned index_bits; /* of its entry: see MODE_INDEX_BITS */
	bool read, unmergeable; /* the file */
	bool blocked; /* its conflict is IN_THE_WAY */
	bool filtered; /* by the attributes that hold after the landing */
	bool disk_only; /* untracked on both sides, and to stay so */
	const struct version *start; /* what the box's commits build on */
	const struct item
		*origin; /* the file that those commits have renamed to this, while they are replayed */
	bool caught_up; /* they have reached what has landed of the path */
	const char *conflict;
};

struct planned_commit {
	struct oid tree;
	const struct commit *original; /* NULL for one of ours */
	char *message; /* of one of ours; NULL for the one that holds the rest */
	const char *reworded; /* in place of any other message; or NULL */
	struct strv parents; /* each an id, or "@N" for an earlier one of the plan's */
	bool keeps_id;
	struct oid id; /* once it is made */
};

struct plan {
	struct store *store;
	const struct change_set *set;
	struct objects *objects;
	struct converter *converter;
	struct item *items; /* sorted by path */
	size_t count;
	struct stack disk;
	/* Directories to remove (sorted) and to make (sorted). */
	struct strv emptied, needed;
	const char *parent; /* the commit to build on, or NULL */
	char *head; /* the last so far, named as a planned commit's parents are */
	struct oid snapshot_tree, parent_tree, tree;
	struct tree_changes moved; /* from the parent's tree to the last */
	struct planned_commit *commits;
	size_t commit_count;
	bool signs;
};
/* Fails if the project cannot take the request now. `repo` stays empty where there is no git. */
int land_open_project(const struct land_source *source, const struct land_request *request, struct repo *repo,
		      struct error *err);

/* Adds an item for each change that lands, and for each other path of which a commit's version may. */
void plan_add_changes(struct plan *plan);
void plan_free(struct plan *plan);
struct item *plan_find(const struct plan *plan, const char *path);
bool item_is_submodule(const struct item *item);
bool item_changes_disk(const struct item *item);

/* Gives the new commit's name, for the caller to free. It takes over the message and the parents. */
char *plan_add_with_parents(struct plan *plan, const struct planned_commit *commit, struct strv *parents);
/* On top of the head, which it becomes. */
void plan_add_commit(struct plan *plan, const struct oid *tree, const struct commit *original);
/* Takes over `head`. */
void plan_move_head(struct plan *plan, char *head, const struct oid *tree);
/* Back to the parent, with each item to be merged into its file as the box changed it. */
void plan_forget_commits(struct plan *plan);
bool plan_moves_branch(const struct plan *plan);

/* Reads the parent's tree, and converts the items as the project's git would. */
int plan_open_repository(struct plan *plan, const struct root *root, const char *common_dir, bool dry_run,
			 struct error *err);
/* Plans the commits, or `one_commit` for all. Returns 1 with the paths that conflict. */
int plan_history(struct plan *plan, bool one_commit, struct strv *conflicts, struct error *err);

/* Sets each item's head.merged, and adds an item for every other path that the commits change. */
int plan_add_moved(struct plan *plan, struct error *err);
/* These two read the items that have not been read yet; the index first, as it knows of sparse files. */
int plan_read_index(struct plan *plan, struct error *err);
int plan_read_disk(struct plan *plan, struct error *err);
/* 1 if the file is not as the project has committed it. */
int item_is_edited(const struct plan *plan, const struct item *item, struct error *err);
/* Sets each item's index.merged and way. `entangled` gets the paths where the user's edits cannot be kept
 * apart. */
int plan_follow(struct plan *plan, struct strv *entangled, struct error *err);
/* Merges each item's way into its file, sets `conflict` where it cannot be, and finds the directories. */
int plan_merge_disk(struct plan *plan, struct error *err);

/* The private objects that the planned trees and the items' index entries need. */
int plan_objects(const struct plan *plan, struct id_list *ids, struct error *err);
/* Copies them into a repository's object directory, and onto the disk. */
int objects_publish(struct objects *objects, const struct id_list *ids, const char *common_dir,
		    struct error *err);
/* `last` is that of the commit which holds the rest. */
const char *plan_message(const struct planned_commit *planned, const char *last);
/* Makes the planned commits, adds them to `ids`, and gives the head's id. Signing publishes `ids` first. */
char *plan_commit(struct plan *plan, const char *message, const char *common_dir, struct id_list *ids,
		  struct error *err);

/* Adds the steps to `landing`, and writes it to the journal. One that is `aside` only moves a branch. */
int plan_record(const struct plan *plan, bool aside, const struct landed_list *shares,
		struct landing *landing, struct error *err);
