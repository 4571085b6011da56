/* Tells from stat data that nothing has changed, so that what was worked out before still holds. */
#pragma once

#include "box/records.h"

/* Starts as { 0 }. It is taken before the work that it stands for. */
struct fingerprint {
	struct buf facts;
	bool unsure; /* something could not be read, or could change again and keep its times */
	bool without_dir_times; /* which move when a box is only mounted */
	int64_t began;
};
#define cleanup_fingerprint CLEANUP(fingerprint_free)
void fingerprint_free(struct fingerprint *print);

/* NULL counts as "". */
void fingerprint_add_text(struct fingerprint *print, const char *text);
void fingerprint_add_number(struct fingerprint *print, uint64_t number);
/* One file, through links. It may be absent. */
void fingerprint_add_file(struct fingerprint *print, const char *path);
/* All that is at `name` in `dir`, down to the entries of the directories at depth `deepest`. */
void fingerprint_add_tree(struct fingerprint *print, const char *dir, const char *name, unsigned deepest);
/* The programs that work the answer out: this one, and the user's git. */
void fingerprint_add_programs(struct fingerprint *print);
/* All that a box has written in its present. It is unsure of a live box. */
void fingerprint_add_box(struct fingerprint *print, const struct box *box);
/* A digest that the box cannot make to collide, for the caller to free; NULL if it is unsure. */
char *fingerprint_key(const struct fingerprint *print);

/* Whether `file` holds a whole answer under this key. A NULL key finds nothing. */
bool memo_read(const char *file, const char *key, struct buf *answer);
/* Waits for no disk, and may fail unnoticed. A NULL key writes nothing. */
void memo_write(const char *file, const char *key, const struct buf *answer);
