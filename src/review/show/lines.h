/* The lines of a patch, coloured and made harmless. */
#pragma once

#include "box/diff_style.h"
#include "box/output.h"

/* `origin` goes first, unless it is 0. */
void lines_put(const struct output *out, enum paint paint, char origin, const char *text, size_t length);
void lines_put_hunks(const struct output *out, const struct hunks *hunks);
/* Hunks from hunks_find_words. */
void lines_put_words(const struct output *out, const struct hunks *hunks, enum word_diff how);
