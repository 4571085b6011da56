/* The parts of a snapshot: scan, compare, copy. */
#pragma once

#include <pthread.h>
#include <semaphore.h>
#include <signal.h>

#include "box/snapshot.h"

#define SECOND 1000000000LL

enum entry_flags {
	ENTRY_RACY = 1, /* changed so near the scan that a later change could have the same times */
	ENTRY_OBJECT = 2, /* a git or LFS object, which nothing rewrites */
	ENTRY_COVERS = 4, /* the base has the same path */
	ENTRY_COMPLETE = 8, /* a directory of which nothing was left out */
};

/*
 * Inode numbers repeat from one file system to the next. So the upper bits of the flags hold a hash of the
 * device, or 0 on that of the tree's root. It is not part of stamp_equal, as a restart can change it.
 */
#define ENTRY_DEVICE 0xffffff00U

/* A manifest holds these as they are here, so the fields have fixed sizes and no padding. */
struct stamp {
	int64_t size, mtime, ctime; /* times in nanoseconds */
	uint64_t inode;
	uint32_t mode; /* 0 for a whiteout */
	uint32_t flags;
};

struct entry {
	const char *path;
	struct stamp stamp;
};

/* In the order of entry_order, the root ("") first. Paths point into `blocks`, or another listing's. */
struct listing {
	struct entry *entries;
	size_t count;
	struct strv blocks;
};
#define cleanup_listing CLEANUP(listing_free)

extern volatile sig_atomic_t snapshot_signal;

/* Depth first: a directory, then all that is in it. */
int entry_order(const char *a, const char *b);
const struct entry *listing_find(const struct listing *listing, const char *path);
/* The entry that follows `entry` and all that is in it. */
const struct entry *listing_skip(const struct listing *listing, const struct entry *entry);
void listing_free(struct listing *listing);

/* Writes a large layer out while it is being copied, so that layer_sync has little left to wait for. */
struct flusher {
	int dir, code;
	bool running;
	pthread_t thread;
	sem_t stop;
};

/* `dir` is the layer's, and stays open until the stop, which sets errno if it fails. */
void flusher_start(struct flusher *flusher, int dir, const struct listing *listing);
int flusher_stop(struct flusher *flusher);
int layer_sync(const struct store *store, const char *id, struct error *err);

int manifest_read(const char *layer, struct listing *listing, struct error *err);
int manifest_write(const char *layer, const struct listing *listing, struct error *err);

void stamp_from_stat(struct stamp *stamp, const struct stat *st);
bool stamp_equal(const struct stamp *a, const struct stamp *b);

static inline bool stamp_same_device(const struct stamp *a, const struct stamp *b)
{
	return !((a->flags ^ b->flags) & ENTRY_DEVICE);
}

/* A directory that has not changed since the listing `base` (which may be empty) is not read again. */
int scan_tree(int root, const struct snapshot_request *request, const struct listing *base,
	      struct listing *listing, struct strv *unreadable, struct error *err);

struct layer {
	struct listing listing;
	int files; /* -1 if there is no such layer */
};

/* Whether the layer's copy of `old` is what `now` describes in the directory `source`. */
bool layer_has(const struct layer *layer, const struct entry *old, int source, const struct entry *now);

/* Fills the empty directory `target`. Files that an older layer has are linked from there. */
int copy_entries(int source, struct listing *listing, const struct layer older[2], int target,
		 struct strv *unreadable, struct error *err);
/* Returns 1 if the file has got another size since the scan. */
int copy_entry(int source, const struct entry *entry, int dir, const char *name);
