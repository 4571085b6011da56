/* One of a box's two files of contents. */
#pragma once

#include "db.h"

/* Starts with the first three set. */
struct shelf {
	struct db file;
	const char *dir, *name;
	struct strv ids; /* sorted: what it had when it was listed */
	bool has_table, is_writing;
};
#define cleanup_shelf CLEANUP(shelf_close)

/* These two leave a file that is not there closed, and empty. */
int shelf_open(struct shelf *shelf, struct error *err);
int shelf_list(struct shelf *shelf, struct error *err);
/* Whether it has any that are not among the `named`, which are sorted. */
bool shelf_has_spare(const struct shelf *shelf, const struct strv *named);
int shelf_prune(struct shelf *shelf, const struct strv *named, struct error *err);
/* What is put, in a file that is made if need be, counts from the commit. */
int shelf_put(struct shelf *shelf, const char *id, const struct buf *content, struct error *err);
int shelf_commit(struct shelf *shelf, struct error *err);
void shelf_close(struct shelf *shelf);

/* The table `blob` of such a file, or of box.db. The first appends, and returns 0 if there is no such id. */
int blob_get(struct db *db, const char *id, struct buf *out, struct error *err);
int blob_put(struct db *db, const char *id, const void *data, size_t length, struct error *err);
