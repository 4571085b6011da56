/* The answers that git_hold_answers keeps. */
#pragma once

#include "box/git.h"

/* Appends what the same run has printed before and returns its status, or returns -1. */
int held_recall(const struct strv *argv, const struct strv *env, struct buf *output, struct buf *errors);
void held_keep(const struct strv *argv, const struct strv *env, int status, const struct buf *output,
	       const struct buf *errors);
/* Starts git, whose answer held_recall then waits for. */
void held_ask_early(const struct strv *argv, const struct strv *env);
