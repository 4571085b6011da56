#include "box/ops/review.h"

#include <string.h>

#include "box/loss.h"
#include "review_turn.h"
#include "shared.h"

#define ASK_BRANCH GIT_ARGS("symbolic-ref", "-q", "HEAD")

/* Git answers these on another core while the box's files are walked. */
static void ask_early(const struct root *root)
{
	git_list_settings_early(root_path(root));
	if (root->git_dir)
		git_ask_early(&(struct git_call){ .dir = root_path(root), .args = ASK_BRANCH });
}

static char *current_branch(const struct root *root)
{
	struct error ignored;
	char *branch = NULL;

	if (root->git_dir)
		git_optional_line(root_path(root), ASK_BRANCH, &branch, &ignored);
	return branch ? branch : xstrdup("");
}

/* Holds its lock, so that the name still means this box when it is scanned. */
static int lock_other(struct session *session, const char *spec, struct box **box, struct error *err)
{
	cleanup_free char *name = xstrndup(spec, strcspn(spec, "@"));

	return session_lock_box(session, name, LOCK_SHARED, box, err);
}

int op_review(struct session *session, const struct review_request *request, struct review_result *result,
	      struct error *err)
{
	cleanup_box struct box *box = NULL, *other_box = NULL;
	cleanup_scans struct scans scans = { 0 };
	struct selection_request select = request->select;
	const char *against = request->against;
	bool compares = against || request->turn;

	if (request->turn && (against || select.ref || request->commits || request->since_review))
		return error_usage(err,
				   "--turn goes with none of --against, --ref, --log and --since-review");
	if (session_lock_box(session, request->box, LOCK_SHARED, &box, err) < 0)
		return -1;
	ask_early(box->state.roots);
	cleanup_free char *other =
		against ? xformat("%s%s", *against == '@' ? box->name : "", against) : NULL;

	select.untracked |= request->turn != 0;
	if ((request->turn && turn_choose(session->store, box, request->turn, &other, err) < 0) ||
	    scans_choose(&scans, session->store, box, &select, err) < 0 ||
	    (against && lock_other(session, other, &other_box, err) < 0))
		return -1;
	array_each (one, scans.items, scans.count)
		one->scan.logs_all = one->scan.remembers = true;
	if ((compares ? scans_open_against(&scans, session->store, box, other, err)
		      : scans_open(&scans, session->store, box, err)) < 0 ||
	    (request->turn && turn_narrow(&scans, session->store, box, other, err) < 0))
		return -1;
	scans_each (one, &scans)
		if ((request->commits && scan_load_commits(&one->scan, err) < 0) ||
		    (request->since_review && scan_since_review(&one->scan, err) < 0))
			return scans_blame(&scans, one, err);
	scans_each (one, &scans)
		if (!request->turn)
			loss_find_other_refs(&one->scan);
	array_each (one, scans.items, compares ? 0 : scans.count)
		strv_add_owned(&result->branches, current_branch(one->root));
	result->sets = scans_take(&scans);
	return 0;
}

void review_result_free(struct review_result *result)
{
	change_sets_free(&result->sets);
	strv_free(&result->branches);
}

int op_review_home(struct session *session, const struct review_home_request *request,
		   struct home_diff *result, struct error *err)
{
	cleanup_box struct box *box = NULL;

	if (session_lock_box(session, request->box, LOCK_SHARED, &box, err) < 0)
		return -1;
	return (request->system ? home_diff_open_system : home_diff_open)(result, session->store, box,
									  &request->paths, err);
}
