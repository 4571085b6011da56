/* The user's git as a source of hunks: one process, however many texts it compares. */
#pragma once

#include "box/diff_style.h"

/* Starts *differ if it is NULL. */
int differ_compare(struct differ **differ, const struct diff_style *style, bool words,
		   const struct buf *before, const struct buf *after, struct hunks *hunks, struct error *err);
void differ_end(struct differ **differ);
