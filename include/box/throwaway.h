/*
 * A box for one errand, on a new snapshot of another box's roots. It has that box's restrictions, and nothing
 * that the user has lent to it. No record names it, and it goes with its maker, however that ends.
 */
#pragma once

#include "box/workspace.h"

/* Starts as { 0 }. */
struct throwaway {
	struct store *store;
	struct tempdir temp;
	struct box *box;
	struct draft draft;
	struct sandbox_trees trees;
	int *locks; /* keep its layers from the sweep */
	size_t lock_count;
};
#define cleanup_throwaway CLEANUP(throwaway_close)

/* The caller holds no lock, and on return the throwaway has none that anybody waits for. */
int throwaway_open(struct throwaway *throwaway, struct store *store, const struct box *origin,
		   struct error *err);
void throwaway_close(struct throwaway *throwaway);

/* These change its files, before anything has run there. Paths are absolute, and in one of its trees. */
int throwaway_remove(const struct throwaway *throwaway, const char *path, struct error *err);
/* A file or a link, by git's mode. A hidden path stays hidden. */
int throwaway_write(const struct throwaway *throwaway, const char *path, unsigned mode,
		    const struct buf *content, struct error *err);
/* Removes the directories above a removed path, as far as they are empty. */
int throwaway_prune(const struct throwaway *throwaway, const char *path, struct error *err);
/* Opens a directory for new files. */
int throwaway_open_dir(const struct throwaway *throwaway, const char *path, struct error *err);

#define THROWAWAY_TAIL (64 << 10)

/* It has no terminal. What it prints is posted as notices, line by line and escaped. */
struct throwaway_command {
	const char *script; /* for /bin/sh */
	const char *const *args; /* from $1 on; or NULL */
	const char *dir;
	const struct buf *input; /* or NULL */
	struct buf *answer; /* if not NULL, it gets the standard output as it is */
	size_t answer_limit;
	struct buf *tail; /* if not NULL, it gets the last THROWAWAY_TAIL bytes of those notices */
	unsigned timeout;
};

/* Returns the command's status; or -1, with the code ETIMEDOUT if its time ran out. */
int throwaway_run(const struct throwaway *throwaway, const struct throwaway_command *command,
		  struct error *err);
