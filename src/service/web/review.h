/* A review that a child holds, so that all that the page asks for later is of the same instant. */
#pragma once

#include "box/ops/review.h"
#include "box/show.h"
#include "calls.h"

/* The page gets no file's hunks that are past either of these, and in one answer four times as much. */
#define LARGEST_HUNKS (8 << 20)
#define MOST_ROWS 250000

struct shown_file {
	char *id, *path;
	char *rank; /* the files are in the order of these */
	const struct change_set *set;
	struct file_diff diff;
	json_t *entry; /* in the list. NULL until review_count_file, which sets the rest too. */
	size_t rows, bytes; /* of its hunks */
	bool too_large;
};

/* The files from `first` on are those of one commit, or for NULL of a root's uncommitted work. */
struct shown_step {
	const struct change_set *set;
	const struct commit *commit;
	size_t first;
};

/* Starts as { 0 }. */
struct held_review {
	struct box *box;
	uint64_t stamp;
	struct selection_request select;
	char *ref;
	bool by_commit;
	struct review_result result;
	struct shown_file *files;
	size_t count;
	json_t *places; /* a file's id: its index */
	struct shown_step *steps;
	size_t step_count;
};
#define cleanup_held_review CLEANUP(held_review_free)

/* Reads the request's `select` into review->select. */
int review_select(const struct call *call, struct held_review *review, struct error *err);
/* Does that, and makes the review of the request's `view`. */
int review_open(const struct call *call, struct held_review *review, struct error *err);
size_t review_step_end(const struct held_review *review, const struct shown_step *step);
/* Fails for an id that it does not have. */
const struct shown_file *review_file(const struct held_review *review, const char *id, struct error *err);
void held_review_free(struct held_review *review);

typedef int review_function(const struct call *call, struct held_review *review, struct error *err);
/* With the request's `partial`, a long list is cut to what the first screen needs. */
review_function review_describe;
review_function review_hunks, review_lines, review_image;
review_function review_viewed, review_reviewed, review_comment;

/* Compares the file's versions, unless that has been done. */
int review_count_file(const struct held_review *review, struct shown_file *file, struct error *err);
/* Adds its id and its hunks. */
int review_add_hunks(const struct shown_file *file, json_t *files, struct error *err);

/* The type of the image that a file's name promises, or NULL. */
const char *image_type(const char *path);
/* Whether the request's `side` is "old"; -1 if it is not "new" either. */
int side_is_old(const struct call *call, struct error *err);
/* Adds lines of the request's `side` of the file, from 1, each as the page shows it. */
int review_read_lines(const struct call *call, const struct shown_file *file, int64_t from, int64_t count,
		      json_t *lines, struct error *err);
