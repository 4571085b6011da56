/* Frozen copies of directories, as layers; reading a stack of them; sweeping up what is unused. */
#pragma once

#include <sys/stat.h>

#include "box/store.h"
#include "box/walk.h"

struct snapshot_request {
	bool is_git_dir;
	const char *git_dir; /* the relative path of the repository that must come out sound, or NULL */
	int64_t since; /* by snapshot_clock: when the caller began to read that repository */
	const struct strv *skip; /* relative paths to leave out */
	/* Called for each file and link, to pick those that the caller wants to hear of. */
	bool (*is_notable)(const char *path);
};

struct snapshot_report {
	struct strv notable;
	struct strv unreadable; /* left out */
	struct strv new_dirs; /* of layers made here, for the caller to remove if it does not record them */
	/* If git was at work: a copy of the git directory as the layers have it, less its objects. Else NULL.
	 */
	char *pinned;
	struct tempdir room;
};
void snapshot_report_free(struct snapshot_report *report);
int64_t snapshot_clock(void);

/* Whoever makes directories that are not yet recorded holds this, which keeps the sweep away. */
int snapshot_lock_building(struct store *store, struct error *err);
/* Fills in layers that hold tree->path as it is now, making a new one only if it has to. */
int snapshot_take(struct store *store, struct tree *tree, const struct snapshot_request *request,
		  struct snapshot_report *report, struct error *err);
/* From here to the end, Ctrl-C and SIGTERM make snapshot_take fail cleanly. Returns the signal, or 0. */
void snapshot_catch_signals(void);
int snapshot_release_signals(void);
/* Waits until the tree's layers are on the disk, which one of release 0.1 may not be yet. */
int snapshot_sync(struct store *store, const struct tree *tree, struct error *err);
/* After a power cut: mends the tree's layers from the project where it can, and names what it cannot. */
int snapshot_check(struct store *store, const struct tree *tree, struct error *err);
/* The files that may differ between two snapshots, sorted. */
int snapshot_differences(const struct store *store, const struct tree *a, const struct tree *b,
			 struct strv *paths, struct error *err);

/* Says whether to go into a directory. `st` has the mode, the mtime's seconds, and the size or, if unsure,
 * -1. */
typedef bool snapshot_visitor(void *context, const char *path, const struct stat *st);
/* Depth first, from the top (""). These are the directories of the layers; the second may be "". */
int snapshot_visit(const char *base_dir, const char *delta_dir, snapshot_visitor *visit, void *context,
		   struct error *err);

/* The caller frees these. */
char *layer_dir(const struct store *store, const char *id);
char *layer_files(const struct store *store, const char *id);

/*
 * Removes what is proved to be rubbish, and the cached snapshots, and gives the bytes freed. If the database
 * does not match the directories, it removes only destroyed boxes, and fails with the code ESTALE.
 */
int sweep_now(struct store *store, uint64_t *freed, struct error *err);
/* Sweeps in the background. */
void sweep_later(struct store *store);
/* The same in this process, which must hold no lock. */
int sweep_and_wait(struct store *store, struct error *err);
/* The bytes of the files in a snapshot, by its manifests. */
uint64_t snapshot_size(const struct store *store, const struct tree *tree);

#define STACK_MOST_LAYERS 4

/* Trusted layers, top first, read as overlayfs would merge them. */
struct stack {
	int layers[STACK_MOST_LAYERS];
	size_t count;
	struct stack_place *places; /* see stack_freeze */
};
#define cleanup_stack CLEANUP(stack_close)

int stack_open(struct stack *stack, const struct strv *dirs, struct error *err);
/* For layers that nothing changes, read on one thread: the directories last looked in stay open. */
void stack_freeze(struct stack *stack);
void stack_close(struct stack *stack);
/* The descriptor of the layer that has `path`; or -1, with errno ENOENT if none has. */
int stack_find(const struct stack *stack, const char *path, struct stat *st);
/* A file's bytes or a link's target; -1 with errno. */
int stack_read(const struct stack *stack, const char *path, size_t limit, struct buf *out);
/* Sorted names that any layer has in `dir`; stack_find says which of them are visible. */
int stack_list(const struct stack *stack, const char *dir, struct strv *names);
/* A walk from `dir` (see box/walk.h), whose entries are looked at with stack_find and entered with
 * stack_enter. */
struct walk stack_walk(const char *dir, unsigned flags);
int stack_enter(const struct stack *stack, struct walk *walk);
/* Makes `dir` and those above it in another layer, with the modes that they have here; returns it open. */
int stack_mirror_dirs(const struct stack *stack, int layer, const char *dir);
