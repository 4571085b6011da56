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

int apply_check_shown(const struct apply_job *job, struct error *err)
{
	cleanup_strv struct strv digests = { 0 };

	array_each (part, job->parts, job->part_count)
		add_set(&digests, part->source.set, part->branch);
	cleanup_free char *digest = combine(&digests);

	if (str_equal(digest, job->request->shown))
		return 0;
	return error_set(err, "what would land, or the branch that it would land on, is not what was shown; "
			      "nothing was changed, so read the diff again");
}
