/* Asks the box's git what it tracks and has committed. */
#include <errno.h>
#include <stdlib.h>
#include <string.h>

#include "box/fingerprint.h"
#include "box/fs.h"
#include "lineage.h"

#define LARGEST_LISTING (200 * 1000 * 1000)
/* Past this many written paths, to see that none has changed takes longer than to ask again. */
#define MOST_PATHS_WATCHED 20000

/*
 * Its arguments: the snapshot's commit, the most commits, and the revision and stash to list in place of
 * HEAD. Its input: more commits to list, and with a ^ those to stop at.
 */
static const char listing_script[] =
	"lines= more=$(cat) || exit\n"
	"head=$(git rev-parse \"${3:-HEAD}^{commit}\" ${4:+\"$4^{commit}\"} --symbolic-full-name \"${3:-HEAD}\" --) ||\n"
	"	{ head=; git rev-parse -q --verify HEAD >/dev/null; case $?${3:+ref} in 1 | [01]ref) ;; *) exit 128 ;; esac; }\n"
	"printf '\\001head\\0%s\\0' \"$head\"\n"
	"if [ -z \"$3\" ]; then\n"
	"	git diff-index --cached --raw -z --no-renames --ignore-submodules=none \\\n"
	"		\"${1:-$(git hash-object -t tree /dev/null)}\" -- || exit\n"
	"	if [ -e \"$GIT_DIR/info/sparse-checkout\" ]; then\n"
	"		sparse=$(git config --bool --default=false core.sparseCheckout) || exit\n"
	"		[ $sparse = false ] || { printf '\\001sparse\\0' && git ls-files -z -t; } || exit\n"
	"	fi\n"
	"fi\n"
	"most=$2 stash=$4 snapshot=$1; set -f; set -- $head\n"
	"if [ \"$1\" ] && [ \"$1$stash $more\" != \"$snapshot ^$snapshot\" ]; then\n"
	"	lines=$(printf '%s\\n' \"$1\" ${stash:+\"$2\"} $more |\n"
	"		git rev-list --ignore-missing --topo-order --reverse --parents --max-count=\"$most\" --stdin) || exit 0\n"
	"fi\n"
	"if [ \"$lines\" ]; then\n"
	"	printf '\\001objects\\0'\n"
	"	echo \"$lines\" | while read -r id parents; do echo $id; done | git cat-file --batch || exit 0\n"
	"	echo \"$lines\" | while read -r id parent others; do echo $id $parent; done |\n"
	"		git diff-tree --stdin --always --root -r -z --raw -M -l1000 --ignore-submodules=none \\\n"
	"			--no-show-signature --format='%x01commit%x00%H' || exit 0\n"
	"fi\n"
	"printf '\\001end\\0'\n";

struct listing {
	struct buf text;
	bool answered;
	char *file, *key; /* under which it is still to be remembered */
};

static void listing_free(struct listing *listing)
{
	buf_free(&listing->text);
	free(listing->file);
	free(listing->key);
}

/* The box's git sees only the box, so the same question gets the same answer until that is written to. */
static char *key_of(const struct scan *scan, const char *const *argv, const struct buf *input)
{
	cleanup_fingerprint struct fingerprint print = { 0 };

	if (!scan->remembers || scan->compares_boxes || scan->root != scan->box->state.roots ||
	    scan->upper.count > MOST_PATHS_WATCHED)
		return NULL;
	for (; *argv; argv++)
		fingerprint_add_text(&print, *argv);
	fingerprint_add_text(&print, buf_text(input));
	array_each (tree, scan->trees.items, scan->trees.count)
		strv_each (lower, &tree->lowers)
			fingerprint_add_text(&print, *lower);
	fingerprint_add_programs(&print);
	fingerprint_add_box(&print, scan->box);
	return fingerprint_key(&print);
}

static int recall_or_ask(const struct scan *scan, const char *const *argv, const struct buf *input,
			 struct listing *listing, struct error *err)
{
	cleanup_free char *key = key_of(scan, argv, input), *dir = box_root_dir(scan->box, scan->root);
	cleanup_close int output = -1;

	listing->file = path_join(dir, ROOT_LISTING_FILE);
	listing->answered = memo_read(listing->file, key, &listing->text);
	if (listing->answered)
		return 0;
	listing->key = mem_take(&key);
	if (history_ask(scan, argv, input, LARGEST_LISTING, &output, err) < 0)
		return -1;
	listing->answered = output >= 0;
	if (listing->answered && fs_read_all(output, SIZE_MAX, &listing->text) < 0)
		return error_sys(err, "cannot read a temporary file");
	return 0;
}

/* A stash is reviewed as uncommitted work on the commit that it was made on. */
static int ask_for_listing(struct scan *scan, const struct known *known, struct listing *listing,
			   struct error *err)
{
	const char *snapshot = scan->root->head, *tip = scan->set.tip,
		   *ref = scan->set.ref ? scan->set.ref : "";
	bool is_stash = str_equal(ref, "stash") || str_starts(ref, "stash@{");
	cleanup_free char *most = xformat("%d", LIMIT_COMMITS + 1),
			  *revision = xformat("%s%s", ref, is_stash ? "^1" : "");
	cleanup_buf struct buf more = { 0 };

	if (snapshot)
		buf_printf(&more, "^%s\n", snapshot);
	if (tip && !str_equal(tip, snapshot))
		buf_printf(&more, "%s\n", tip);
	array_each (landing, scan->landings.items, scan->set.ref ? scan->landings.count : 0)
		if (landing->commits.count && landing->tip_branch)
			buf_printf(&more, "%s\n", landing->commits.items[landing->commits.count - 1]);
	strv_each (id, &known->ids)
		buf_printf(&more, "^%s\n", *id);
	return recall_or_ask(scan,
			     GIT_ARGS("sh", "-c", listing_script, "sh", snapshot ? snapshot : "", most,
				      revision, is_stash ? ref : ""),
			     &more, listing, err);
}

static int refuse_ref(const struct scan *scan, struct error *err)
{
	error_set(err, "the box has no branch, tag or stash called '%s'", scan->set.ref);
	err->code = ESRCH;
	return error_hint(err, "'box status %s' names those that hold work.", scan->set.box);
}

int history_read(struct scan *scan, struct error *err)
{
	const struct root *root = scan->root;
	struct history *history = &scan->set.history;
	const char *ref = scan->set.ref;
	cleanup_known struct known known = { 0 };
	CLEANUP(listing_free) struct listing listing = { 0 };

	if (ref && (!root->git_dir || !*ref || *ref == '-' || *ref == '^' || strstr(ref, "..")))
		return refuse_ref(scan, err);
	if (!root->git_dir || (!scan->git_touched && !ref)) {
		history->head = xstrdup_or_null(root->head);
		history->branch = xstrdup_or_null(root->branch);
		return 0;
	}
	if (!scan->compares_boxes)
		known_read(scan, &known);
	if (ask_for_listing(scan, &known, &listing, err) < 0 || (!listing.answered && ref))
		return -1;
	if (!listing.answered) {
		history->unreadable = true;
		history->trouble = xformat("its git repository cannot be read (%s)", err->message);
		return 0;
	}
	history_parse(history, scan->set.objects, &listing.text);
	/* Git says the same of a branch with no commits as of one that it has failed to read. */
	if (!history->trouble && history->head)
		memo_write(listing.file, listing.key, &listing.text);
	if (ref && !history->head)
		return refuse_ref(scan, err);
	cleanup_free char *dir = path_join(root->common_dir, "objects");

	/* The box can be reviewed even if the project has gone. */
	objects_add_dir(scan->set.objects, dir, &(struct error){ 0 });
	return scan->compares_boxes ? 0 : bases_settle(scan, &known, err);
}
