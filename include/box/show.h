/* A change set as text or JSON. */
#pragma once

#include "box/change_set.h"
#include "box/json.h"
#include "box/output.h"

struct line_counts {
	size_t added, removed;
	bool binary;
	bool partly_shown; /* the style has hidden a change */
};

/* Valid for git apply, except on a screen, where control characters are spelled out. Adds to `counts`. */
int show_patch(const struct output *out, struct objects *objects, const struct file_diff *diff,
	       struct line_counts *counts, struct error *err);
/* The parts of that: the lines before the first hunk, and a line with its origin, or '@' for a hunk's first.
 */
void show_patch_header(const struct output *out, const struct file_diff *diff, bool differs, bool binary);
void show_hunk_line(const struct output *out, char origin, const char *text, size_t length);
/* Counts the lines as show_patch would, and prints nothing. */
int show_count(const struct output *out, struct objects *objects, const struct file_diff *diff,
	       struct line_counts *counts, struct error *err);

/* What a patch compares of one file. Starts as { 0 }. */
struct file_texts {
	struct buf before, after;
	bool differs, binary;
	bool revealed; /* text has taken a binary's place, and counts as all new */
};
#define cleanup_file_texts CLEANUP(file_texts_free)

/* Only a `screen` has anything revealed. */
int file_texts_read(struct objects *objects, const struct file_diff *diff, bool screen,
		    struct file_texts *texts, struct error *err);
void file_texts_free(struct file_texts *texts);
/* Whether it changes nothing but the content. */
bool file_diff_is_edit(const struct file_diff *diff);
/* Whether it can be shown or counted on any thread, and ahead of its turn. `style` may be NULL. */
bool file_diff_suits_thread(const struct objects *objects, const struct file_diff *diff,
			    const struct diff_style *style);

enum diff_format {
	FORMAT_NONE,
	FORMAT_PATCH,
	FORMAT_STAT,
	FORMAT_NAME_STATUS,
	FORMAT_NAME_ONLY,
	FORMAT_LOG
};

/*
 * Prints what lands, counts its lines, and notes in each change whether it was `partly_shown`. FORMAT_LOG
 * needs scan_load_commits.
 */
int show_changes(const struct change_set *set, enum diff_format format, const struct output *out,
		 struct line_counts *total, struct error *err);

/* The work as FORMAT_LOG has it: each commit that shows anything, then for NULL the uncommitted rest. */
struct step_visitor {
	void (*begin)(void *context, const struct commit *commit);
	int (*file)(void *context, struct change *change, const struct file_diff *diff, struct error *err);
	void (*end_commit)(void *context); /* may be NULL */
	void *context;
};
int show_steps(const struct change_set *set, const struct step_visitor *visitor, struct error *err);

/* The totals, then the flagged and held paths. */
void show_summary(const struct change_set *set, const struct line_counts *total, const struct output *out);
/* As the JSON calls it. */
const char *other_kind_name(enum other_kind kind);
json_t *show_json(const struct change_set *set);
/* The same as show_changes, as plain text in memory. `text` must be empty. */
int show_into(const struct change_set *set, enum diff_format format, struct buf *text, struct error *err);
/* Writes read-only copies of both versions of what lands, for a difftool. */
int show_copies(const struct change_set *set, const char *before, const char *after, struct error *err);

/* A path of a set behind out->dir, escaped. The caller frees it. */
char *show_path(const struct output *out, const char *path);
/* For each root in turn. `totals` has an element for each. */
int show_all_changes(const struct change_sets *sets, enum diff_format format, const struct output *out,
		     struct line_counts *totals, struct error *err);
void show_all_summaries(const struct change_sets *sets, const struct line_counts *totals,
			const struct output *out);
/* The project's fields, and `roots` with those of each. */
json_t *show_all_json(const struct change_sets *sets);
