/* How two texts are compared, as git's options of the same names say it. */
#pragma once

#include "box/change_set.h"

enum diff_algorithm {
	ALGORITHM_MYERS,
	ALGORITHM_MINIMAL,
	ALGORITHM_PATIENCE,
	ALGORITHM_HISTOGRAM,
};

enum word_diff {
	WORDS_NONE,
	WORDS_PLAIN,
	WORDS_COLOR,
	WORDS_PORCELAIN,
};

#define USUAL_CONTEXT 3

/* It owns what it points to. */
struct diff_style {
	unsigned context, between_hunks;
	enum diff_algorithm algorithm;
	bool ignores_space, no_indent_heuristic;
	enum word_diff words;
	char *word_regex; /* or NULL */
	/* For what libgit2 cannot do, the user's git is started once, in a directory of this store. */
	struct store *store;
	struct differ *by_lines, *by_words;
};
#define cleanup_diff_style CLEANUP(diff_style_free)
void diff_style_free(struct diff_style *style);

/* -1 for a name that git does not know either. */
int diff_algorithm_named(const char *name);

/* As hunks_find, which a `style` of NULL stands for. */
int hunks_find_as(struct diff_style *style, const struct buf *before, const struct buf *after,
		  struct hunks *hunks, struct error *err);
/* Each "line" of these hunks is a run of words with a newline added, or '~' where a line of the file ends. */
int hunks_find_words(struct diff_style *style, const struct buf *before, const struct buf *after,
		     struct hunks *hunks, struct error *err);
/* Whether the lines that the hunks neither add nor remove are the same in both texts, to the byte. */
bool hunks_are_whole(const struct hunks *hunks, const struct buf *before, const struct buf *after);
/*
 * Whether a word diff leaves nothing out: it has all of the old text but for white space, and each line that
 * it gives with no mark was there before, to the byte.
 */
bool words_are_whole(const struct hunks *words, const struct buf *before);
