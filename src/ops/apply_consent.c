/* What an apply asks before it lands anything. */
#include "apply_job.h"
#include "box/escape.h"
#include "box/fs.h"
#include "box/seen.h"
#include "shown.h"

bool apply_may_ask(const struct apply_job *job)
{
	return session_can_ask(job->session) && !job->request->yes && !job->request->land.dry_run;
}

static void list_untracked(const struct change_set *set, struct strv *paths)
{
	array_each (change, set->changes, set->count)
		if (change_is_held(change) && change->rule->fact == FACT_UNTRACKED &&
		    !change_is_rename_source(change))
			strv_add(paths, change->path);
}

/* What was shown is all that may land, so nothing is offered on top of it. */
static bool offers_untracked(const struct apply_job *job)
{
	return apply_may_ask(job) && !job->request->shown;
}

/* The names of untracked files. Deletions come apart, as they are of the user's own files. */
struct untracked {
	struct strv written, deleted;
};
#define cleanup_untracked CLEANUP(untracked_free)

static void untracked_free(struct untracked *names)
{
	strv_free(&names->written);
	strv_free(&names->deleted);
}

static void untracked_add(struct untracked *names, const struct change_set *set)
{
	cleanup_strv struct strv paths = { 0 };

	list_untracked(set, &paths);
	strv_each (path, &paths)
		strv_add_owned(change_set_find(set, *path)->after.mode ? &names->written : &names->deleted,
			       change_set_name(set, *path));
}

static char *untracked_text(const struct untracked *names)
{
	cleanup_free char *first = escape_list(&names->written), *second = escape_list(&names->deleted);

	if (!names->deleted.count)
		return names->written.count ? mem_take(&first) : NULL;
	return xformat("%s%sthe deletion of your %s", first, names->written.count ? "; and " : "", second);
}

char *apply_name_unoffered(const struct apply_job *job)
{
	cleanup_untracked struct untracked names = { 0 };

	scans_each (one, &job->scans)
		if (one->may_offer && !offers_untracked(job))
			untracked_add(&names, &one->scan.set);
	return untracked_text(&names);
}

static int offer_untracked(const struct apply_job *job, struct root_scan *one, struct error *err)
{
	struct change_set *set = &one->scan.set;
	cleanup_strv struct strv paths = { 0 };
	cleanup_untracked struct untracked names = { 0 };

	list_untracked(set, &paths);
	if (!paths.count)
		return 0;
	untracked_add(&names, set);
	cleanup_free char *list = untracked_text(&names);
	cleanup_free char *text = xformat("Not added to git in the box: %s\nLand %s too?", list,
					  paths.count == 1 ? "it" : "them");
	int answer = session_ask(job->session,
				 &(struct question){ QUESTION_LAND_UNTRACKED, set->box, text,
						     &(struct change_sets){ set, 1 }, &paths },
				 err);

	if (answer != ANSWER_YES)
		return answer < 0 ? -1 : 0;
	one->selection.untracked = one->said_yes = true;
	return scan_select(&one->scan, &one->selection, err);
}

int apply_offer_untracked(struct apply_job *job, struct error *err)
{
	scans_each (one, &job->scans)
		if (one->may_offer && offers_untracked(job) && offer_untracked(job, one, err) < 0)
			return -1;
	return 0;
}

/* The untracked files to which the user has just said yes. */
static void list_offered(const struct root_scan *one, struct strv *paths)
{
	array_each (change, one->scan.set.changes, one->said_yes ? one->scan.set.count : 0)
		if (facts_have(&change->facts, FACT_UNTRACKED) ||
		    (change->pair && facts_have(&change->pair->facts, FACT_UNTRACKED)))
			strv_add(paths, change->path);
}

/* To choose is to have seen, except where whole files can be ticked without being read. */
static void list_picked(const struct apply_request *request, const struct change_set *set, struct strv *paths)
{
	const struct picks *picks = request->picks;

	if (!picks)
		return;
	array_each (change, set->changes, request->shown_in_part ? 0 : set->count)
		strv_add(paths, change->path);
	array_each (pick, picks->items, picks->count) {
		if (pick->whole || !str_equal(pick->root, set->project))
			continue;
		strv_add(paths, pick->path);
		if (pick->old_path)
			strv_add(paths, pick->old_path);
	}
}

static void add_objection(struct buf *text, const char *before, const struct strv *list, const char *after)
{
	cleanup_free char *names = escape_list(list);

	if (list->count)
		buf_printf(text, "%s%s%s%s", text->length ? "\n     " : "", before, names, after);
}

static void add_paths(struct buf *text, const char *before, const struct change_set *set,
		      const struct strv *paths, const char *after)
{
	cleanup_strv struct strv names = { 0 };

	strv_each (path, paths)
		strv_add_owned(&names, change_set_name(set, *path));
	add_objection(text, before, &names, after);
}

static int confirm(const struct apply_job *job, struct error *err)
{
	struct change_sets sets = scans_peek(&job->scans);
	int answer = session_ask(
		job->session,
		&(struct question){ QUESTION_LAND_UNSEEN, job->box->name, "Land it?", &sets, NULL }, err);

	mem_free_pointer(&sets.items);
	if (answer == ANSWER_NO)
		return error_set(err, "you said no; nothing was changed");
	return answer < 0 ? -1 : 0;
}

struct objections {
	struct buf text;
	bool unreviewed, needs_log;
};

static void objections_free(struct objections *objections)
{
	buf_free(&objections->text);
}

/* A review of the box that did not name the submodule has shown none of it. */
static int object_to_submodule(const struct apply_job *job, const struct apply_part *part, struct buf *text,
			       struct error *err)
{
	cleanup_rows struct ledger_rows rows = { 0 };
	cleanup_free char *branch = NULL;
	cleanup_strv struct strv names = { 0 };

	if (ledger_review(job->session->store, part->source.root->outer, &branch, &rows, err) < 0)
		return -1;
	if (branch)
		strv_add(&names, part->source.set->place);
	add_objection(text, "your last 'box diff' did not show the work in the submodule ", &names, "");
	return 0;
}

static int object(const struct apply_job *job, const struct apply_part *part, struct objections *objections,
		  struct error *err)
{
	/* Unless it is given a message, a squash lists the subjects of the box's commits. */
	enum landed_words words =
		job->request->land.squash && !job->request->land.message ? WORDS_ALL : WORDS_REPLAYED;
	const struct change_set *set = part->source.set;
	cleanup_unseen struct unseen unseen = { 0 };
	cleanup_strv struct strv offered = { 0 };
	cleanup_free char *place =
		job->scans.count > 1 ? fs_abbreviate(set->project) : xstrdup("the project");
	struct buf *text = &objections->text;

	list_offered(part->root, &offered);
	list_picked(job->request, set, &offered);
	strv_sort(&offered);
	if (unseen_find(job->session->store, set, &part->baseline, &offered, words, &unseen, err) < 0)
		return -1;
	const char *expected = unseen.branch ? unseen.branch : part->source.root->branch;

	add_paths(text, "your last 'box diff' did not show what would land in ", set, &unseen.paths, "");
	add_paths(text, "the last whole patch did not show what would land in ", set, &unseen.glanced,
		  "; a summary or a part of a patch does not replace it");
	add_paths(text, "--exact would land files that came and went, which you have not seen: ", set,
		  &unseen.unlogged, "");
	add_objection(text, "a commit's message or author is new since your review: ", &unseen.commits, "");
	if (!job->request->land.branch && !str_equal(expected ? expected : "", part->branch) &&
	    (unseen.branch || apply_may_ask(job)))
		buf_printf(text, "%s%s was on %s, and is now on %s", text->length ? "\n     " : "", place,
			   ref_display_name(expected), ref_display_name(part->branch));
	/* Picks are a review of their own, but not of the commits' words. */
	if (job->request->picks && words != WORDS_ALL)
		return 0;
	if (!unseen.branch && part->source.root->inside && object_to_submodule(job, part, text, err) < 0)
		return -1;
	objections->unreviewed |= !unseen.branch;
	objections->needs_log |= unseen.commits.count || unseen.unlogged.count;
	return 0;
}

int apply_guard(const struct apply_job *job, struct error *err)
{
	CLEANUP(objections_free) struct objections objections = { 0 };

	if (job->request->shown && apply_check_shown(job, err) < 0)
		return -1;
	if (job->request->shown && !job->request->shown_in_part && !job->request->land.branch)
		return 0;
	/* A dry run fails where the apply would, unless that could ask. */
	if (job->request->yes || (job->request->land.dry_run && session_can_ask(job->session)))
		return 0;
	array_each (part, job->parts, job->part_count)
		if (object(job, part, &objections, err) < 0)
			return -1;
	if (!objections.text.length)
		return objections.unreviewed && apply_may_ask(job) ? confirm(job, err) : 0;
	error_set(err, "%s", objections.text.data);
	if (!apply_may_ask(job))
		return error_hint(
			err, "Nothing was changed. Run 'box diff %s%s' with the same options, or add -y.%s",
			job->box->name, objections.needs_log ? " --log" : "",
			job->request->land.branch && !job->request->land.squash
				? "\nIf that is not enough, an earlier apply has left out versions that the box's commits have.\n"
				  "--squash leaves them out here too."
				: "");
	notice_error(err);
	return confirm(job, err);
}
