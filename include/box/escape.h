/* Text from a box, made harmless for whoever reads it on a terminal. */
#pragma once

#include "box/text.h"

/* Appends text with all but tabs and newlines that could steer a terminal, or hide on one, spelled out. */
void escape_text(struct buf *out, const char *text, size_t length);
/* A name on one line, in C-style quotes if it needs them. The caller frees it. */
char *escape_name(const char *name);
/* A path just as git prints it under core.quotePath=false, for a script that compares the two. The caller
 * frees it. */
char *escape_as_git(const char *path);
/* The first few of them in the same way, with commas, and a count of the rest. The caller frees it. */
char *escape_list(const struct strv *names);
