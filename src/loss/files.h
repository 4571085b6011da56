/* The part of the search that takes a review, and so libgit2. Each function adds to search->loss. */
#pragma once

#include "box/scan.h"
#include "parts.h"

/* The changes and held files, less those that a branch of the project has. It unselects those. */
int files_add_changes(struct search *search, struct scan *scan, struct error *err);
/* The files and the caches that only the box's own rules ignore. Returns how many files are no cache. */
size_t files_add_ignored(struct search *search, const struct scan *scan);
/* The files that a sync does not take along, unless they are caches. */
void files_add_uncarried(struct search *search, const struct scan *scan);
/* Commits whose work no file holds any more, and history in other systems' stores. After search_trees. */
void files_add_history(struct search *search, const struct scan *scan);
/*
 * For each of `checkpoints`, which are the box's newest, adds to its list among `paths` the absolute paths of
 * which the box has landed another version since.
 */
int superseded_find(struct store *store, const struct box *box, const struct state *checkpoints, size_t count,
		    struct strv *paths, struct error *err);

/* Fills in search->landed. */
void files_note_landed(struct search *search, const struct scan *scan);
