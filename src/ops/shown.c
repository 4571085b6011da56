#include "shown.h"

#include "box/digest.h"

static void put_version(struct buf *text, const struct version *version)
{
	buf_printf(text, "%o %s ", version->mode, version_id(version).text);
}

/* A commit's id covers its words, its author and every version in it. */
static void add_set(struct strv *digests, const struct change_set *set, const char *branch)
{
	cleanup_buf struct buf text = { 0 };

	buf_put_field(&text, set->box);
	buf_put_field(&text, set->project);
	buf_put_field(&text, branch);
	strv_each (id, &set->history.brought)
		buf_printf(&text, "brought %s\n", *id);
	array_each (commit, set->history.commits, set->history.count)
		buf_printf(&text, "commit %s\n", commit->id);
	array_each (change, set->changes, set->count) {
		if (!change_lands(change))
			continue;
		put_version(&text, &change->before);
		put_version(&text, &change->after);
		buf_put_field(&text, change->path);
	}
	strv_add_owned(digests, digest_of(&text));
}

static char *combine(struct strv *digests)
{
	cleanup_buf struct buf text = { 0 };

	strv_sort(digests);
	strv_each (digest, digests)
		buf_puts(&text, *digest);
	return digest_of(&text);
}

char *review_digest(const struct review_result *review)
{
	cleanup_strv struct strv digests = { 0 };

	for (size_t i = 0; i < review->branches.count; i++) {
		const struct change_set *set = &review->sets.items[i];

		if (!set->left_out && change_set_lands(set))
			add_set(&digests, set, review->branches.items[i]);
	}
	return digests.count ? combine(&digests) : NULL;
}

static int refuse(struct error *err)
{
	error_set(err, "what would land, or the branch that it would land on, is not what was shown; "
		       "nothing was changed, so read the diff again");
	err->code = ERROR_STALE;
	return -1;
}

int review_check_shown(const struct review_result *review, const char *shown, struct error *err)
{
	cleanup_free char *digest = review_digest(review);

	return digest && str_equal(digest, shown) ? 0 : refuse(err);
}

static bool agrees(const struct change_set *landing, const struct change_set *shown)
{
	array_each (change, landing->changes, landing->count) {
		const struct change *seen = change_set_find(shown, change->path);

		if (change_lands(change) && seen && !seen->gone &&
		    (!change_lands(seen) || !version_equal(&seen->after, &change->after)))
			return false;
	}
	return str_equal(landing->history.head, shown->history.head);
}

/*
 * A branch may have some of the work already, or lack some that has landed, so its changes are not those of a
 * review. They must be of the same files and commits as one that still has that digest.
 */
static int check_for_branch(const struct apply_job *job, struct error *err)
{
	const struct review_request request = { .box = job->box->name, .select = job->request->select };
	cleanup_review_result struct review_result review = { 0 };

	if (op_review(job->session, &request, &review, err) < 0 ||
	    review_check_shown(&review, job->request->shown, err) < 0)
		return -1;
	array_each (part, job->parts, job->part_count)
		array_each (shown, review.sets.items, review.sets.count)
			if (str_equal(shown->project, part->source.set->project) &&
			    !agrees(part->source.set, shown))
				return refuse(err);
	return 0;
}

int apply_check_shown(const struct apply_job *job, struct error *err)
{
	cleanup_strv struct strv digests = { 0 };

	if (job->request->land.branch)
		return check_for_branch(job, err);
	array_each (part, job->parts, job->part_count)
		add_set(&digests, part->source.set, part->branch);
	cleanup_free char *digest = combine(&digests);

	return str_equal(digest, job->request->shown) ? 0 : refuse(err);
}
