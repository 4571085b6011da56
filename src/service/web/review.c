/* From a request to a review, and the list of the files that it shows. */
#include "review.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

#include "box/digest.h"
#include "box/ops/overview.h"

#define RANKED_DIGITS 12

int review_select(const struct call *call, struct held_review *review, struct error *err)
{
	const struct call select = { .request = json_object_get(call->request, "select") };
	cleanup_strv struct strv keys = { 0 };

	if (select.request && web_check_fields(select.request, "untracked?:b include?:S ref?:s", err) < 0)
		return -1;
	call_texts(&select, "include", &keys);
	strv_each (key, &keys) {
		cleanup_free char *path = web_unkey(*key, err);

		if (!path)
			return -1;
		strv_addf(&review->select.includes, ":(literal)%s", path);
	}
	if (call_text(&select, "ref") && !(review->ref = web_unkey(call_text(&select, "ref"), err)))
		return -1;
	review->select.ref = review->ref;
	review->select.untracked = call_flag(&select, "untracked");
	return 0;
}

static int choose_view(const struct call *call, struct review_request *request, struct error *err)
{
	static const char *const views[][2] = {
		{ "all", "kind:s" },	     { "since", "kind:s" },	      { "commits", "kind:s" },
		{ "turn", "kind:s turn:i" }, { "against", "kind:s other:s" },
	};
	const struct call view = { .request = json_object_get(call->request, "view") };
	const char *kind = call_text(&view, "kind");

	request->since_review = str_equal(kind, "since");
	request->commits = str_equal(kind, "commits");
	request->turn = call_number(&view, "turn", 0);
	request->against = call_text(&view, "other");
	if (str_equal(kind, "turn") && request->turn < 1)
		return error_usage(err, "turns are numbered from 1");
	if (request->select.ref && (request->since_review || request->against))
		return error_usage(err, "another ref of the box is shown only whole, or commit by commit");
	for (size_t i = 0; i < COUNT(views); i++)
		if (str_equal(kind, views[i][0]))
			return web_check_fields(view.request, views[i][1], err);
	return view.request ? error_usage(err, "there is no such view") : 0;
}

static char *id_of(const struct change_set *set, const struct file_diff *diff)
{
	cleanup_buf struct buf text = { 0 };

	buf_put_field(&text, set->project);
	buf_put_field(&text, diff->old_path);
	buf_put_field(&text, diff->new_path);
	buf_printf(&text, "%o %s %o %s", diff->before.mode, version_id(&diff->before).text, diff->after.mode,
		   version_id(&diff->after).text);
	return digest_of(&text);
}

/* The order of a tree: directories first and other roots last, letters in either case, and numbers by their
 * value. */
static char *rank_of(const char *path)
{
	cleanup_buf struct buf rank = { 0 };

	for (const char *at = path; *at; at += *at == '/') {
		const char *end = strchrnul(at, '/');

		buf_puts(&rank, !*end ? "2" : str_starts(at, "../") ? "3" : "1");
		while (at < end) {
			size_t digits = strspn(at, "0123456789");

			for (size_t width = digits; digits && width < RANKED_DIGITS; width++)
				buf_puts(&rank, "0");
			buf_add(&rank, digits ? at : &(char){ (char)tolower((unsigned char)*at) },
				digits ?: 1);
			at += digits ?: 1;
		}
		buf_puts(&rank, "\1");
	}
	buf_puts(&rank, path);
	return xstrdup(buf_text(&rank));
}

static int compare_ranks(const void *one, const void *other)
{
	return strcmp(((const struct shown_file *)one)->rank, ((const struct shown_file *)other)->rank);
}

size_t review_step_end(const struct held_review *review, const struct shown_step *step)
{
	return step + 1 < review->steps + review->step_count ? step[1].first : review->count;
}

static void place_files(struct held_review *review)
{
	if (review->count && !review->by_commit)
		qsort(review->files, review->count, sizeof(*review->files), compare_ranks);
	array_each (step, review->steps, review->count ? review->step_count : 0)
		qsort(review->files + step->first, review_step_end(review, step) - step->first,
		      sizeof(*review->files), compare_ranks);
	review->places = json_object();
	for (size_t i = 0; i < review->count; i++)
		json_object_set_new(review->places, review->files[i].id, json_integer((json_int_t)i));
}

struct lister {
	struct held_review *review;
	const struct change_set *set;
};

static void begin_step(void *context, const struct commit *commit)
{
	const struct lister *lister = context;
	struct held_review *review = lister->review;

	*array_push(review->steps, review->step_count) =
		(struct shown_step){ lister->set, commit, review->count };
}

static int add_file(void *context, struct change *change, const struct file_diff *diff, struct error *err)
{
	const struct lister *lister = context;
	struct held_review *review = lister->review;
	char *path = change_set_name(lister->set, diff->new_path);

	(void)change, (void)err;
	*array_push(review->files, review->count) = (struct shown_file){
		id_of(lister->set, diff), path, rank_of(path), .set = lister->set, .diff = *diff,
	};
	return 0;
}

static int list_files(struct held_review *review, const struct change_set *set, struct error *err)
{
	const struct change_set shown = change_set_shown(set);
	struct lister lister = { review, set };

	if (review->by_commit)
		return show_steps(set, &(struct step_visitor){ begin_step, add_file, NULL, &lister }, err);
	array_each (change, shown.changes, shown.count) {
		const struct file_diff diff = change_diff(change);

		if (change_lands(change) && !change_is_rename_source(change))
			add_file(&lister, change, &diff, err);
	}
	return 0;
}

int review_open(const struct call *call, struct held_review *review, struct error *err)
{
	if (review_select(call, review, err) < 0)
		return -1;
	struct review_request request = { .box = call->box, .select = review->select };

	/* The stamp comes first, so that what is written during the scan makes the review out of date. */
	if (choose_view(call, &request, err) < 0 ||
	    op_look_up(call->session, call->box, &review->box, &review->stamp, err) < 0)
		return -1;
	session_mean(call->session, review->box->name, review->box->id);
	if (op_review(call->session, &request, &review->result, err) < 0)
		return -1;
	review->by_commit = request.commits;
	array_each (set, review->result.sets.items, review->result.sets.count)
		if (!set->left_out && list_files(review, set, err) < 0)
			return -1;
	place_files(review);
	return 0;
}

const struct shown_file *review_file(const struct held_review *review, const char *id, struct error *err)
{
	const json_t *place = id ? json_object_get(review->places, id) : NULL;

	if (place)
		return &review->files[json_integer_value(place)];
	error_usage(err, "this review has no such file");
	return NULL;
}

void held_review_free(struct held_review *review)
{
	array_each (file, review->files, review->count) {
		free(file->id);
		free(file->path);
		free(file->rank);
		json_decref(file->entry);
	}
	free(review->files);
	free(review->steps);
	free(review->ref);
	json_decref(review->places);
	strv_free(&review->select.includes);
	review_result_free(&review->result);
	box_free(&review->box);
}
