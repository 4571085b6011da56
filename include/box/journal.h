/* Carries out a landing, forward or back, so that a crash at any point leaves it whole or absent. */
#pragma once

#include "box/ledger.h"

/* Takes the project's lock, and finishes a landing there that a crash has cut off. Returns the lock. */
int journal_lock_project(struct store *store, const char *project, struct error *err);
/* The same for every project that needs it, with a warning where it fails. */
int journal_recover(struct store *store, struct error *err);
/* Carries out a landing that has just been recorded. If that fails, the project is put back. */
int journal_apply(struct store *store, const struct landing *landing, int lock, struct error *err);
/* Takes back the box's last landing, and leaves it in `landing`. 1: the user had, but for the baseline. */
int journal_undo(struct store *store, const struct box *box, struct landing *landing, struct error *err);
