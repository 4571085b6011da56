/*
 * Asks the box's git, in confinement, what it tracks and has committed. It answers in text, and with
 * blobs that are hashed here: no tree, pack or config of the box's is ever parsed outside a sandbox.
 */
#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "box/fs.h"
#include "parts.h"

#define GIT_MEMORY (4ULL << 30)
#define LARGEST_LISTING (200 * 1000 * 1000)
#define LARGEST_REF_LISTING (16 << 20)

/* Its arguments: the snapshot's commit, the tip, the most commits, and whether sparse paths matter. */
static const char listing_script[] =
	"head=$(git rev-parse -q --verify HEAD) || [ $? = 1 ] || exit\n"
	"printf '\\001head\\0%s\\0' \"$head\"\n"
	"git diff-index --cached --raw -z --no-renames --ignore-submodules=none \\\n"
	"	\"${1:-$(git hash-object -t tree /dev/null)}\" -- || exit\n"
	"if [ \"$4\" ] && [ \"$(git config --bool core.sparseCheckout)\" = true ]; then\n"
	"	printf '\\001sparse\\0'; git ls-files -z -t | grep -az '^S '\n"
	"fi\n"
	"printf '\\001log\\0'\n"
	"if [ \"$head\" ] && [ \"$head\" != \"$2\" ]; then\n"
	"	ids=$(git rev-list --reverse --max-count=\"$3\" \"$head\" ${2:+\"^$2\"} --) || exit 0\n"
	"	[ -z \"$ids\" ] || echo \"$ids\" | git diff-tree --stdin --always --root -r -z --raw --no-renames \\\n"
	"		--ignore-submodules=none --encoding=UTF-8 --date=raw \\\n"
	"		--format='%x01commit%x00%H%x00%P%x00%an%x00%ae%x00%ad%x00%B' || exit 0\n"
	"fi\n"
	"printf '\\001end\\0'\n";

/* Sets *output, at its start, if the program ended well. */
static int ask(const struct review *review, const char *const *argv, const struct buf *input, size_t limit,
	       int *output, struct error *err)
{
	cleanup_strv struct strv env = { 0 };
	cleanup_close int file = open(store_home(review->store), O_TMPFILE | O_RDWR | O_CLOEXEC, 0600);

	if (file < 0)
		return error_sys(err, "cannot write a temporary file in %s", store_home(review->store));
	strv_addf(&env, "GIT_DIR=%s", review->state->git_dir);
	strv_addf(&env, "GIT_WORK_TREE=%s", review->box->project);
	strv_split(
		&env,
		"GIT_CONFIG_NOSYSTEM=1 GIT_NO_REPLACE_OBJECTS=1 GIT_NO_LAZY_FETCH=1 GIT_OPTIONAL_LOCKS=0 LC_ALL=C "
		"GIT_CONFIG_COUNT=1 GIT_CONFIG_KEY_0=core.fsmonitor GIT_CONFIG_VALUE_0=false",
		" ");
	const struct sandbox_inspection inspection = {
		.argv = argv,
		.input = input,
		.env = env,
		.seconds = LIMIT_GIT_SECONDS,
		.memory = GIT_MEMORY,
		.output_limit = limit,
	};
	int status = sandbox_inspect(&review->trees, &inspection, file, err);

	if (status < 0 && err->code != ETIMEDOUT && err->code != EFBIG)
		return error_wrap(err, "cannot read the box's git repository");
	if (status > 0)
		error_set(err, "git ended with status %d", status);
	if (status == 0 && lseek(file, 0, SEEK_SET) == 0)
		*output = fd_take(&file);
	return 0;
}

int history_read(struct review *review, const char *tip, struct error *err)
{
	const struct state *state = review->state;
	struct history *history = &review->history;
	cleanup_free char *most = xformat("%d", LIMIT_COMMITS + 1);
	cleanup_buf struct buf text = { 0 };
	cleanup_close int output = -1;
	bool deletes = false;

	if (!state->git_dir || !review->git_touched) {
		history->head = xstrdup_or_null(state->head);
		return 0;
	}
	array_each (change, review->changes, review->count)
		deletes |= !change->after.mode;
	if (ask(review,
		GIT_ARGS("sh", "-c", listing_script, "sh", state->head ? state->head : "", tip ? tip : "",
			 most, deletes ? "yes" : ""),
		NULL, LARGEST_LISTING, &output, err) < 0)
		return -1;
	if (output < 0) {
		history->unreadable = true;
		history->trouble = xformat("its git repository cannot be read (%s)", err->message);
		return 0;
	}
	if (fs_read_all(output, SIZE_MAX, &text) < 0)
		return error_sys(err, "cannot read a temporary file");
	history_parse(history, &text, tip);
	return 0;
}

/* `git cat-file --batch` prints "ID blob SIZE\n", the bytes and "\n" for each, or "ID missing\n". */
static int take_blobs(struct review *review, FILE *answers, struct error *err)
{
	char header[128];

	while (fgets(header, sizeof(header), answers)) {
		const char *last = strrchr(header, ' ');
		cleanup_buf struct buf blob = { 0 };
		git_oid id;

		if (!last || str_equal(last, " missing\n"))
			continue;
		unsigned long long size = strtoull(last, NULL, 10);

		if (size > LIMIT_GIT_OUTPUT)
			break;
		if (size > LIMIT_FILE_SIZE) {
			fseeko(answers, (off_t)size + 1, SEEK_CUR);
			continue;
		}
		if (fread(buf_reserve(&blob, size + 1), 1, size + 1, answers) != size + 1)
			break;
		if (objects_put(review->objects, GIT_OBJECT_BLOB, blob.data, size, &id, err) < 0)
			return -1;
	}
	return 0;
}

static int fetch_blobs(struct review *review, struct error *err)
{
	cleanup_buf struct buf wanted = { 0 };
	cleanup_close int output = -1;

	array_each (commit, review->history.commits, review->history.count)
		array_each (entry, commit->entries, commit->entry_count)
			if (entry->usable && version_has_blob(&entry->after) &&
			    !objects_is_private(review->objects, &entry->after.id))
				buf_printf(&wanted, "%s\n", git_oid_tostr_s(&entry->after.id));
	if (!wanted.length)
		return 0;
	if (ask(review, GIT_ARGS("git", "cat-file", "--batch"), &wanted, LIMIT_GIT_OUTPUT, &output, err) < 0)
		return -1;
	if (output < 0) {
		review->history.trouble =
			xformat("the files in its commits cannot be read (%s)", err->message);
		return 0;
	}
	FILE *answers = fdopen(output, "r");

	if (!answers)
		return error_sys(err, "cannot read a temporary file");
	fd_take(&output);
	int result = take_blobs(review, answers, err);

	fclose(answers);
	return result;
}

/* The same verdict as for the final state, on the version that a commit has. */
static int judge_entry(struct review *review, struct commit_entry *entry, struct error *err)
{
	static const enum fact of_content[] = { FACT_LINK_LEADS_OUT, FACT_CONFLICT_MARKERS,
						FACT_KEEPS_CONTENT, FACT_BINARY };
	const struct change *change = review_find(review, entry->path);
	cleanup_buf struct buf before = { 0 }, after = { 0 };
	struct facts facts = change->facts;

	if (!entry->after.mode || version_equal(&entry->after, &change->after))
		return 0;
	if (!version_has_blob(&entry->after) || !objects_is_private(review->objects, &entry->after.id)) {
		entry->usable =
			entry->after.mode == GIT_FILEMODE_COMMIT && facts_have(&facts, FACT_SUBMODULE);
		return 0;
	}
	if (version_read(review->objects, &change->before, &before, err) < 0 ||
	    version_read(review->objects, &entry->after, &after, err) < 0)
		return -1;
	array_each (fact, of_content, COUNT(of_content))
		facts_remove(&facts, *fact);
	/* The final state has settled whether the path is tracked. */
	facts_remove(&facts, FACT_UNTRACKED);
	content_judge(review, entry->path, entry->after.mode, &before, &after, &facts);
	entry->usable = !verdict_judge(entry->path, &facts, &review->selection);
	return 0;
}

int review_load_commits(struct review *review, struct error *err)
{
	struct history *history = &review->history;

	array_each (commit, history->commits, history->count) {
		array_each (entry, commit->entries, commit->entry_count) {
			const struct change *change = review_find(review, entry->path);

			entry->usable = !history->trouble && change && change_lands(change);
		}
	}
	if (fetch_blobs(review, err) < 0)
		return -1;
	array_each (commit, history->commits, history->count) {
		array_each (entry, commit->entries, commit->entry_count) {
			entry->usable &= !history->trouble;
			if (entry->usable && judge_entry(review, entry, err) < 0)
				return -1;
		}
	}
	return 0;
}

/* `lines` are "ID NAME". Git answers "commit" or "ID missing" for each, and one that it cannot answer counts.
 */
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
		if (i >= answers.count || !str_equal(answers.items[i], "commit"))
			strv_add(refs, names.items[i]);
}

int review_stray_refs(struct review *review, struct strv *refs, struct error *err)
{
	cleanup_buf struct buf text = { 0 };
	cleanup_strv struct strv lines = { 0 };
	cleanup_close int output = -1;

	if (!review->git_touched || !review->state->git_dir || review->history.unreadable)
		return 0;
	/* Nothing is merged into an unborn HEAD, and git refuses to be asked. */
	if (ask(review,
		GIT_ARGS("git", "for-each-ref", "--format=%(objectname) %(refname:short)", "refs/heads",
			 "refs/stash", review->history.head ? "--no-merged=HEAD" : NULL),
		NULL, LARGEST_REF_LISTING, &output, err) < 0)
		return -1;
	if (output >= 0 && fs_read_all(output, SIZE_MAX, &text) == 0)
		strv_split(&lines, buf_text(&text), "\n");
	else
		strv_add(refs, "(git cannot list the branches)");
	add_missing(review, &lines, refs);
	return 0;
}
