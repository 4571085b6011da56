/* The parts of a box's record, which the end of a transaction writes. docs/storage.md describes the files. */
#pragma once

#include "bulk.h"
#include "directory.h"

/* Held from the writing of a record's draft to its rename. */
#define RECORDS_LOCK "records"

/* Has every later change to the rows of a box add its id to `changed`. */
int rows_watch(struct db *db, struct strv *changed, struct error *err);
/* Copies the rows of one box, and the shared ones that they refer to, between databases of one format. */
int rows_copy(struct db *from, struct db *to, const char *id, struct error *err);
/* Makes a database in memory, with the same schema and the rows of one box. */
int rows_extract(struct db *db, const char *id, struct db *image, struct error *err);

/* Gives the box's directory the contents that `image` names. *spare says whether it has others too. */
int contents_add(struct db *db, struct db *image, const char *dir, const struct offers *offers, bool *spare,
		 struct error *err);
int contents_prune(struct db *db, const char *id, struct error *err);
int contents_restore(struct db *db, const char *dir, struct error *err);
/* Deletes from the database those that nothing names. */
int contents_collect(struct db *db, struct error *err);

/* Commits the transaction, with a new record for each box that it has changed. */
int records_commit(struct db *db, const struct strv *changed, const struct offers *offers, struct error *err);
/* Makes the box's draft its record. */
int record_install(const struct db *db, const char *id, struct error *err);
/* The revision of the file `name` in `dir`; 0 if it is missing or not whole. */
int record_revision(const char *dir, const char *name);
/* The revision that the database has; 0 if it has written no record, and -1 on an error. */
int record_expected(struct db *db, const char *id, struct error *err);
/* The error for a box that is BOX_NEWER or BOX_MISSING, with the code ESTALE. */
int box_out_of_step(const struct db *db, enum standing standing, struct error *err);
