/* The user's editor, for the command line. */
#pragma once

#include "box/error.h"

/* Opens the file in the editor that git would use in `project`, and waits for it. Fails if that does. */
int term_edit_file(const char *project, const char *path, struct error *err);
