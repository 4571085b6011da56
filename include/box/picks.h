/* A choice of files and hunks, as data. It names the versions that were shown, and holds for no others. */
#pragma once

#include "box/change_set.h"

/* An error's code: the box is not as it was shown. No errno is negative. */
#define ERROR_STALE (-1)

/* Lines count from 0. An empty range stands for the place before the line `start`. */
struct line_range {
	size_t start, count;
};

/* Lines of one version that give way to lines of the other. No way of finding hunks is assumed. */
struct pick_hunk {
	struct line_range before, after;
	bool edited; /* `text` comes in place of the lines that would */
	struct buf text;
};

/* What is taken of one change. */
struct pick {
	char *root; /* the change set's `project` */
	char *path, *old_path; /* the second is NULL unless it is a rename */
	struct version before, after; /* as shown */
	bool whole; /* all of it; otherwise only: */
	bool name, mode;
	struct pick_hunk *hunks; /* in the order of the file */
	size_t hunk_count;
};

/* Starts as { 0 }. */
struct picks {
	struct pick *items;
	size_t count;
	/* The review that they are from, or NULL. With it, what was shown can land after the box has moved
	 * on. */
	const struct change_sets *shown;
};
#define cleanup_picks CLEANUP(picks_free)

/* An apply takes the baseline toward the box's version, and a revert goes the other way. */
enum pick_way {
	PICK_FORWARD,
	PICK_BACK
};

/* Adds a pick of that change, with nothing of it taken yet. Of a rename, it wants the new name. */
struct pick *picks_add(struct picks *picks, const struct change_set *set, const struct change *change);
void picks_free(struct picks *picks);

/* The text that the hunks make. Fails if they do not fit the two texts, or each other. */
int pick_text(const struct pick *pick, enum pick_way way, const struct buf *before, const struct buf *after,
	      struct buf *text, struct error *err);
/* The version that it makes, which is put into the objects. Those must have both of the pick's. */
int pick_version(struct objects *objects, const struct pick *pick, enum pick_way way, struct version *version,
		 struct error *err);
/* Where that version belongs. */
const char *pick_target(const struct pick *pick, enum pick_way way);
