/* What the commands that review a box share. */
#pragma once

#include "box/box_json.h"
#include "box/cmd.h"
#include "box/diff_style.h"
#include "box/ops/list.h"
#include "box/ops/review.h"
#include "box/term.h"

/* The paths after "--", -u and --include, and the directory that they start from. It borrows from `args`. */
struct chosen {
	struct selection_request request;
	char *here;
};
#define cleanup_chosen CLEANUP(chosen_free)
struct chosen args_chosen(const struct args *args);
void chosen_free(struct chosen *chosen);

/* "box apply NAME" with the options that select the same changes. The caller frees it. */
char *apply_command_line(const struct args *args, const struct change_sets *sets, bool untracked);
/* Through git's pager, if standard output is a terminal. Returns whether there is one. */
bool start_pager(const struct args *args, const char *project);

/* What an output borrows to look as the user's `git diff` does. Starts as { 0 }. */
struct patch_look {
	struct diff_style style;
	struct buf colors;
	const char *palette[PAINT_COUNT];
};
#define cleanup_patch_look CLEANUP(patch_look_free)
/* Takes -w, -U, --word-diff and --diff-algorithm. */
int patch_look_parse(const struct args *args, struct patch_look *look, struct error *err);
/* After that, adds the project's git settings, and gives standard output: if `paged`, through the pager. */
struct output patch_look_start(const struct args *args, const char *project, bool paged,
			       struct patch_look *look);
void patch_look_free(struct patch_look *look);

int run_difftool(struct session *session, const struct change_sets *sets, struct error *err);

int print_short_status(const struct args *args, struct error *err);
/* A line for each file that lands, the totals, and what is held. */
int print_overview(const struct change_sets *sets, FILE *stream, struct error *err);
/* "live", or how the last command ended. The caller frees it. */
char *describe_activity(const struct box_summary *box);
/* "2 commits, 4 files, 3 held", "none" or "unknown". The caller frees it. */
char *describe_agent(const struct turns_view *turns);
char *describe_changes(const struct box_summary *box);
