/* From the landings that hold a state's work to its baseline. */
#pragma once

#include "parts.h"

/* Sets the set's baseline and tip, from those landings that the project still has. */
int landed_load(struct scan *scan, struct error *err);
/* Whether the path stayed in the box when its commits landed. */
bool landed_left_out(const struct landed *landing, const char *path);

/* The baseline's version after a committed change, with the user's edits kept if they can be. 1 if its blob
 * is not at hand. */
int baseline_follow(struct scan *scan, const struct tree_change *change, struct version *version,
		    struct error *err);

/* Moves *base on by the changes from it that both `one` and `other` have, and `except` has not. */
int overlap_advance(struct objects *objects, struct version *base, const struct version *one,
		    const struct version *other, const struct version *except, struct error *err);
/* 1 if `other` differs from `base` at, or next to, a place where `one` does. */
int overlap_meets(struct objects *objects, const struct version *base, const struct version *one,
		  const struct version *other, struct error *err);

/* A file that cannot be read counts as none: that shows work, and never hides any. */
int traces_read(struct scan *scan, const struct stack *stack, const char *path, struct version *version,
		struct error *err);
/* The directories whose stack is what the box sees. */
void traces_box_dirs(const struct scan *scan, struct strv *dirs);
/* Keeps of a landing what the files in `dirs`, a stack, bear out. */
int traces_confirm(struct scan *scan, const struct strv *dirs, struct landed *landed, struct error *err);
/* 1 if the project's branches have had all of a landing's changes since the snapshot. */
int traces_all_committed(struct scan *scan, const struct landed *landed, struct error *err);
/*
 * Empties a landing of `list` that made no commit, if nothing of it is in the files in `dirs` or has been
 * committed since. Whoever keeps or rewrites a part of it has decided about the rest.
 */
int traces_drop_discarded(struct scan *scan, const struct strv *dirs, const struct landed_list *list,
			  struct landed *landed, struct error *err);
