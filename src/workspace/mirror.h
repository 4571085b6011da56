/* A copy of an upper directory, which each pass brings up to date at the cost of what has changed. */
#pragma once

#include "stamps.h"

#define MIRROR_DEEPEST 200

/* What the copy has of one entry. */
struct mirrored {
	char *name;
	mode_t mode; /* 0 unless the copy has it */
	struct file_stamp stamp;
	bool sure; /* the copy is right for as long as the stamp is */
	struct mirrored *entries; /* sorted */
	size_t count;
};

struct mirror {
	char *from, *to;
	char *like; /* an earlier copy, whose equal files are linked; or NULL */
	char *like_stamps, *stamps; /* the files that have its stamps, and that get this copy's; or NULL */
	bool is_git_dir;

	struct stamps known;
	struct mirrored top;
};

struct mirrors {
	struct mirror *items;
	size_t count;
};
#define cleanup_mirrors CLEANUP(mirrors_free)

struct mirror_pass {
	bool live; /* the box has processes: git's locks and temporary files are theirs, and are left out */
	bool racing; /* they are not paused: what cannot be read is left to the next pass */

	bool changed; /* something was not known to be as the last pass left it */
	bool in_use; /* something can change without a sign */
	bool git_at_work;
};

/* For a process that may read the user's files whatever their modes. */
int mirror_update(struct mirror *mirror, struct mirror_pass *pass, struct error *err);
int mirror_save_stamps(const struct mirror *mirror, struct error *err);
void mirrors_free(struct mirrors *mirrors);
