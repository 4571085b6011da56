/* What may come next on a command line. All three shells ask this, through box-complete. */
#pragma once

#include "box/text.h"

/*
 * `words` are those after "box", up to the cursor; the last is the one being typed, and may be empty.
 * Adds a line for each candidate for that whole word, with a tab before any description. What a shell
 * lists better itself is asked for by the lines ":files", ":directories" and ":programs".
 */
void complete_words(const struct strv *words, struct strv *lines);
