/* Answers in a dialogue, from a terminal or a pipe. No byte past an answer is read. */
#pragma once

#include "box/text.h"

/*
 * Reads a line, less the space around it; or with `single_key`, on a terminal, one key, for which one that
 * sends several bytes counts as an empty line. Returns 1, or 0 at the end of input. A terminal that has gone
 * is a failure.
 */
int term_read_answer(bool single_key, struct buf *answer, struct error *err);
