/* Under core.fileMode=false the executable bit on disk means nothing to git, so each side's index decides. */
#include <stdlib.h>
#include <string.h>

#include "box/fs.h"
#include "parts.h"

#define LARGEST_LISTING (200 * 1000 * 1000)
#define DIFF_INDEX(tree) \
	"diff-index", "--cached", "--raw", "-z", "--no-renames", "--ignore-submodules", tree, "--"

struct modes {
	struct oid tree; /* the snapshot's commit's */
	struct ledger_rows users, boxes; /* where each index differs from that */
};

static void modes_free(struct modes *modes)
{
	ledger_rows_free(&modes->users);
	ledger_rows_free(&modes->boxes);
}

/* ":OLD-MODE MODE OLD-ID ID LETTER", then the path. What is out of order is not git's, and is dropped. */
static void parse_rows(const struct buf *listing, struct ledger_rows *rows)
{
	size_t at = 0;

	for (const char *line, *path;
	     (line = buf_next_field(listing, &at)) && (path = buf_next_field(listing, &at));)
		if (!rows->count || strcmp(rows->items[rows->count - 1].path, path) < 0)
			*array_push(rows->items, rows->count) = (struct ledger_row){
				xstrdup(path),
				{ .mode = (unsigned)strtoul(line + strcspn(line, " "), NULL, 8) }
			};
}

static void read_users(const struct scan *scan, struct modes *modes)
{
	const struct root *root = scan->root;
	const struct sandbox_tree *tree =
		workspace_find_tree(&scan->trees, root, root->trees[TREE_GIT].path ? TREE_GIT : TREE_PROJECT);
	const char *git_dir = path_below(root->git_dir, tree->path);
	cleanup_strv struct strv env = { 0 };
	cleanup_buf struct buf listing = { 0 };
	struct error ignored;

	strv_each (layer, &tree->lowers) {
		cleanup_free char *index = xformat("%s/%s/index", *layer, git_dir ? git_dir : "");

		if (!env.count && fs_exists(index))
			strv_addf(&env, "GIT_INDEX_FILE=%s", index);
	}
	if (env.count &&
	    git_run(&(struct git_call){ .dir = root_path(root),
					.args = GIT_ARGS(DIFF_INDEX(oid_text(&modes->tree).text)),
					.env = &env,
					.output = &listing },
		    &ignored) == 0)
		parse_rows(&listing, &modes->users);
}

/* Returns 1 if the box has an index of its own that can be read. */
static int read_boxes(const struct scan *scan, struct modes *modes, struct error *err)
{
	cleanup_buf struct buf listing = { 0 };
	cleanup_close int output = -1;

	if (scan->git_touched && history_ask(scan, GIT_ARGS("git", DIFF_INDEX(oid_text(&modes->tree).text)),
					     NULL, LARGEST_LISTING, &output, err) < 0)
		return -1;
	if (output < 0)
		return 0;
	if (fs_read_all(output, SIZE_MAX, &listing) < 0)
		return error_sys(err, "cannot read a temporary file");
	parse_rows(&listing, &modes->boxes);
	return 1;
}

/* What an index has for a file, or else `otherwise`. */
static unsigned mode_in(const struct scan *scan, const struct modes *modes, const struct ledger_rows *index,
			const char *path, unsigned otherwise)
{
	const struct ledger_row *row = ledger_rows_find(index, path);
	struct version version = { 0 };
	struct error ignored;

	if (row)
		version = row->version;
	else
		tree_find(scan->set.objects, &modes->tree, path, &version, &ignored);
	return S_ISREG(version.mode) ? version_mode_of(version.mode) : otherwise;
}

/* `git update-index --chmod` leaves no trace on the disk. */
static void add_untouched(struct scan *scan, const struct ledger_rows *index)
{
	array_each (row, index->items, index->count) {
		struct stat st;

		if (tracked_find(&scan->tracked, row->path) != TRACKED ||
		    upper_find(&scan->upper, row->path) || ledger_rows_find(&scan->set.baseline, row->path) ||
		    !S_ISREG(view_mode(scan, row->path)) || stack_find(&scan->snapshot, row->path, &st) < 0)
			continue;
		*array_push(scan->set.changes, scan->set.count) = (struct change){
			.path = xstrdup(row->path),
			.before.mode = version_mode_of(st.st_mode),
			.after.mode = version_mode_of(st.st_mode),
			.before_size = (uint64_t)st.st_size,
			.after_size = (uint64_t)st.st_size,
		};
	}
}

static bool project_ignores_modes(const struct scan *scan)
{
	cleanup_buf struct buf listing = { 0 };
	int trusts_modes;

	git_list_settings(root_path(scan->root), NULL, &listing, &(struct error){ 0 });
	const char *value = git_setting(&listing, "core.filemode");

	return value && git_config_parse_bool(&trusts_modes, value) == 0 && !trusts_modes;
}

int modes_from_index(struct scan *scan, struct error *err)
{
	CLEANUP(modes_free) struct modes modes = { 0 };
	struct error ignored;

	if (!scan->root->git_dir || (!scan->set.count && !scan->git_touched) ||
	    !project_ignores_modes(scan) || scan_committed_tree(scan, &modes.tree, &ignored) < 0)
		return 0;
	scan->set.ignores_modes = true;
	read_users(scan, &modes);
	int has_own = read_boxes(scan, &modes, err);
	const struct ledger_rows *boxes = has_own ? &modes.boxes : &modes.users;

	if (has_own < 0)
		return -1;
	if (has_own) {
		add_untouched(scan, &modes.users);
		add_untouched(scan, &modes.boxes);
	}
	array_each (change, scan->set.changes, scan->set.count) {
		unsigned *before = &change->before.mode, *after = &change->after.mode;

		if (change_is_git_setting(change))
			continue;
		if (S_ISREG(*before) && !change->in_baseline)
			*before = mode_in(scan, &modes, &modes.users, change->path, GIT_FILEMODE_BLOB);
		if (S_ISREG(*after))
			*after = mode_in(scan, &modes, boxes, change->path,
					 S_ISREG(*before) ? *before : GIT_FILEMODE_BLOB);
	}
	return 0;
}
