/* Each box keeps a record beside its files. These compare the database with the records, and mend it. */
#pragma once

#include "box/store.h"

#define REPAIR_HINT "Run 'box doctor --repair'. Until then nothing is cleared away."

/* How a box's directory and the database stand to each other. */
enum standing {
	BOX_IN_STEP,
	BOX_UNRECORDED, /* the record is missing or behind, and is written at the next chance */
	BOX_UNFINISHED, /* its making was cut off */
	BOX_DESTROYED,
	BOX_NEWER, /* the database has an older account of it than its record */
	BOX_FORGOTTEN, /* it has a record, and the database does not know it */
	BOX_ORPHANED, /* it has files, but no record, and the database does not know it */
	BOX_MISSING, /* the database names it, and it has no directory */
};

struct census_entry {
	char id[ID_SIZE];
	char *dir;
	enum standing standing;
	struct strv dropped; /* directories of states and homes that are proved to be rubbish */
	struct strv found; /* those that nothing names, but that may hold work */
};

struct census {
	struct census_entry *boxes;
	size_t count;
	size_t doubts; /* boxes that need a repair */
};
#define cleanup_census CLEANUP(census_free)

/* What it calls rubbish is so only while the lock "building" is held. */
int census_take(struct store *store, struct census *census, struct error *err);
/* Fails, with the way out, if the census has doubts. */
int census_judge(const struct store *store, const struct census *census, struct error *err);
void census_free(struct census *census);
/* Both in one. */
int store_check(struct store *store, struct error *err);
/* Whether there is a BOX_FORGOTTEN or a BOX_ORPHANED. */
bool store_has_unknown_boxes(struct store *store);

/* The names in `dir` that are ids, sorted. */
void store_list_ids(const char *dir, struct strv *ids);
/* Whether some directory in home/kind has an id for its name, and `part` in it. */
bool store_any_has(const char *home, const char *kind, const char *part);
/* Removes all of a destroyed or unfinished box but the mark that proves it so, and then, if `whole`, that. */
int store_remove_files(const char *dir, bool whole, struct error *err);
/* Deletes the rows of a box. The contents that only they named stay until they are collected. */
int store_forget_box(struct store *store, const char *id, struct error *err);
/* Removes from beside a box what an unfinished write has left; with `thorough`, even without a sign of one.
 */
int record_tidy(struct store *store, const char *id, bool thorough, struct error *err);
/* Leaves no deleted bytes in the log of the database; with `thorough`, rebuilds its pages too. */
void store_scrub(struct store *store, bool thorough);

/* Whether an error says that the disk is full. */
bool store_found_no_room(const struct error *err);
/* Forgets the layers and contents that nothing uses. */
int store_collect(struct store *store, struct error *err);
int store_collect_contents(struct store *store, struct error *err);
/* The layers (sorted) that boxes use, and with `cached` those that are kept for the next snapshot. */
int store_used_layers(struct store *store, const struct census *census, bool cached, struct strv *ids,
		      struct error *err);

/* Reads the whole database, and fails if it is damaged. */
int store_check_sound(struct store *store, struct error *err);
/* Like store_open, but a damaged database is renamed, to *aside, and gives way to an empty one. */
int store_open_sound(struct store **store, char **aside, struct error *err);
/*
 * Replaces the database's account of a box with its record. Returns 1, or 0 if the record is damaged.
 * *name is what the box is called now, and *wanted what it was called. The caller frees both.
 */
int record_restore(struct store *store, const char *id, char **name, char **wanted, struct error *err);
/* Writes the record anew if it is not what the database says. */
int record_refresh(struct store *store, const char *id, struct error *err);
/* The caller frees it. */
char *store_box_project(struct store *store, const char *id, struct error *err);
/* `wanted`, or if a box has that name, WANTED-N. The caller frees it. */
char *store_free_name(struct store *store, const char *wanted, struct error *err);
/* Inside the transaction that adds the box: from now on, store_need_record refuses it. */
int store_mark_guessed(struct store *store, const struct box *box, struct error *err);
