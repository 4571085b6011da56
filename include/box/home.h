/* What a box has changed in its home directory, or in its system. None of it can land, so it is only shown.
 */
#pragma once

#include "box/show.h"
#include "box/system.h"

/* A change that is told in a line instead of a patch. */
struct home_note {
	const char *key, *text;
};

struct home_change {
	char *path; /* below the home; a directory's ends with a slash */
	const char *status; /* as change_status gives it */
	const struct home_note *note; /* NULL if it is in `patches` */
	size_t files; /* in a directory that is folded */
};

struct home_diff {
	char *home; /* "/" for the system */
	bool is_system;
	struct package_changes packages; /* of the system, unless paths are given */
	struct home_change *changes; /* sorted by path */
	size_t count;
	struct change_set patches; /* only its box, project, objects and changes */
};
#define cleanup_home_diff CLEANUP(home_diff_close)

/* Against the live home. `paths` limit it; they are absolute, or start at "~" or at the home. */
int home_diff_open(struct home_diff *diff, struct store *store, const struct box *box,
		   const struct strv *paths, struct error *err);
/* The same for what --root has written, against the live host. `paths` start at "/". */
int home_diff_open_system(struct home_diff *diff, struct store *store, const struct box *box,
			  const struct strv *paths, struct error *err);
/* Takes FORMAT_PATCH, FORMAT_STAT or FORMAT_NAME_STATUS. */
int home_diff_print(const struct home_diff *diff, enum diff_format format, const struct output *out,
		    struct error *err);
json_t *home_diff_json(const struct home_diff *diff);
void home_diff_close(struct home_diff *diff);
