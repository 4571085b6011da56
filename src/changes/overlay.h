/* Reads an upper directory and its layers as overlayfs would, by stat data alone. */
#pragma once

#include "box/scan.h"

struct overlay {
	const struct upper *upper;
	const struct stack *lower;
	bool (*prune)(const char *path);
	const char *only; /* if set, candidates are wanted only below this directory */
};

/* What is in the upper directory, and what it hides: a directory made anew hides all that was there. */
int overlay_candidates(const struct overlay *overlay, struct strv *paths, struct error *err);
/* Whether the lower layers have nothing in the path's directory, as with all of a new node_modules. */
bool overlay_is_in_new_dir(const struct overlay *overlay, const char *path, struct buf *last_new);
/* The mode is 0 where there is nothing. */
struct stat overlay_stat(const struct overlay *overlay, const char *path);
struct stat overlay_lower_stat(const struct stack *lower, const char *path);
/* As git sees it: 0 for a directory too. */
unsigned overlay_file_mode(const struct stat *st);
