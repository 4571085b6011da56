/* Finds the branches, tags, work trees and stash that only the box has. */
#include <string.h>

#include "box/fs.h"
#include "parts.h"

#define LARGEST_REF_LISTING (16 << 20)

/* Nothing is merged into an unborn HEAD, and git refuses to be asked. For tags it would walk all history. */
static const char listing_script[] =
	"git for-each-ref --format='%(objectname) %(refname:short)' refs/heads refs/stash ${1:+--no-merged=HEAD} &&\n"
	"git for-each-ref --format='%(objectname) %(refname:lstrip=1)' refs/tags\n";

/* `lines` are "ID NAME". Git answers with a type or "ID missing"; with no answer, one counts as missing. */
static void add_missing(const struct review *review, const struct strv *lines, struct strv *refs)
{
	cleanup_buf struct buf ids = { 0 }, text = { 0 };
	cleanup_strv struct strv names = { 0 }, answers = { 0 };
	struct error ignored;

	strv_each (line, lines) {
		size_t digits = strspn(*line, "0123456789abcdef");
		cleanup_free char *id = xstrndup(*line, digits);

		if (!digits || (*line)[digits] != ' ' || str_equal(id, review->state->tip))
			continue;
		buf_printf(&ids, "%s\n", id);
		strv_add(&names, *line + digits + 1);
	}
	if (names.count &&
	    git_run(&(struct git_call){ .dir = review->box->project,
					.args = GIT_ARGS("cat-file", "--batch-check=%(objecttype)"),
					.input = &ids,
					.output = &text },
		    &ignored) == 0)
		strv_split(&answers, buf_text(&text), "\n");
	for (size_t i = 0; i < names.count; i++)
		if (i >= answers.count || strchr(answers.items[i], ' '))
			strv_add(refs, names.items[i]);
}

int review_stray_refs(struct review *review, struct strv *refs, struct error *err)
{
	cleanup_buf struct buf text = { 0 };
	cleanup_strv struct strv lines = { 0 };
	cleanup_close int output = -1;

	if (!review->git_touched || !review->state->git_dir || review->history.unreadable)
		return 0;
	if (history_ask(review, GIT_ARGS("sh", "-c", listing_script, "sh", review->history.head ? "yes" : ""),
			NULL, LARGEST_REF_LISTING, &output, err) < 0)
		return -1;
	if (output >= 0 && fs_read_all(output, SIZE_MAX, &text) == 0)
		strv_split(&lines, buf_text(&text), "\n");
	else
		strv_add(refs, "(git cannot list the branches)");
	add_missing(review, &lines, refs);
	strv_each (name, &review->work_trees)
		strv_addf(refs, "worktrees/%s", *name);
	return 0;
}
