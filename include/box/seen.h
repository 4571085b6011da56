/* What the user has reviewed since the last apply, and what a landing would bring besides. */
#pragma once

#include "box/change_set.h"

enum look {
	LOOK_NOTHING, /* a review has begun, of which it is not known yet what it will show */
	LOOK_GLANCE, /* no content, or not all of it: this counts only where no patch has left a mark */
	LOOK_PATCH,
};

/* Marks what lands, and the commits, as seen with the project on `branch` ("" if on none). */
int seen_glance(struct store *store, const struct change_set *set, const char *branch, struct error *err);
/* The same with no marks, so that an apply finds all of it unseen that no earlier look has shown. */
int seen_nothing(struct store *store, const struct change_set *set, const char *branch, struct error *err);
/* After one of those, once the whole patch has been shown. It keeps the contents for seen_versions. */
int seen_patch(struct store *store, const struct change_set *set, const char *branch, struct error *err);
/* For each path, the version that a whole patch last showed, if that was a change. */
int seen_versions(struct store *store, const struct change_set *set, struct ledger_rows *rows,
		  struct error *err);
/* Takes back the marks of a look that has failed. */
int seen_retract(struct store *store, const struct change_set *set, enum look look, struct error *err);

/* Which of the box's commits a landing takes words from. */
enum landed_words {
	WORDS_REPLAYED, /* as scan_load_commits has judged them; none if that has not run */
	WORDS_ALL,
};

struct unseen {
	char *branch; /* the project's at the review; NULL if there has been none, and the lists are empty */
	struct strv paths; /* of which no look has shown the version that would land */
	struct strv glanced; /* paths that have changed since a patch, and have had only a glance */
	struct strv unlogged; /* files that came and went, which --log has not shown; even with no review */
	struct strv commits; /* the subjects of those with a new message or author */
};
#define cleanup_unseen CLEANUP(unseen_free)
void unseen_free(struct unseen *unseen);

/* Leaves out the paths in `excused`, which is sorted, and the versions that the `baseline` has. */
int unseen_find(struct store *store, const struct change_set *set, const struct ledger_rows *baseline,
		const struct strv *excused, enum landed_words words, struct unseen *unseen,
		struct error *err);
