/*
 * Such files get the skip-worktree bit in the box's own index. That is seen to at each start, since a sync or
 * the agent may have written the index anew, and the user may have changed what is hidden.
 */
#include "hidden.h"

#include "box/fs.h"
#include "box/workspace.h"

/* In the git directory: the files whose bit is ours, and not the user's. */
#define RECORD "box-hidden"
#define SECONDS 60

static const char script[] =
	"cd \"$1\" && shift || exit\n"
	"git() { command git --literal-pathspecs -c core.hooksPath=/dev/null -c core.fsmonitor= \"$@\"; }\n"
	"record=$(git rev-parse --git-path " RECORD ") || exit\n"
	"{ [ $# = 0 ] || git ls-files -t -- \"$@\"; } >/tmp/listed || exit\n"
	"cut -c3- /tmp/listed >/tmp/hidden\n"
	"if grep -svxFf /tmp/hidden \"$record\" >/tmp/shown; then\n"
	"  git ls-files | grep -xFf /tmp/shown | git update-index --no-skip-worktree --stdin || exit\n"
	"  grep -xFf /tmp/hidden \"$record\" >/tmp/kept && cat /tmp/kept >\"$record\" || rm \"$record\"\n"
	"fi\n"
	"sed -n 's/^H //p' /tmp/listed >/tmp/new\n"
	"[ -s /tmp/new ] || exit 0\n"
	"touch \"$record\" && sort -u -o \"$record\" \"$record\" /tmp/new &&\n"
	"  git update-index --skip-worktree --stdin </tmp/new\n";

static bool has_record(const struct root *root, const struct sandbox_trees *trees)
{
	cleanup_free char *record = path_join(root->git_dir, RECORD);

	array_each (tree, trees->items, trees->count) {
		const char *inside = path_below(record, tree->path);

		if (!inside)
			continue;
		if (fs_exists_in(tree->upper, inside))
			return true;
		strv_each (layer, &tree->lowers)
			if (fs_exists_in(*layer, inside))
				return true;
	}
	return false;
}

static void add_tracked(const struct box *box, const struct root *root, struct strv *paths)
{
	CLEANUP(workspace_tracked_free) struct tracked tracked = { 0 };
	cleanup_strv struct strv masked = { 0 };

	workspace_root_masked(box, root, &masked);
	if (!masked.count || workspace_root_tracked(box, root, &tracked, &(struct error){ 0 }) < 0)
		return;
	strv_each (path, &masked)
		if (tracked_find(&tracked, *path) != NOT_TRACKED || tracked_has_below(&tracked, *path))
			strv_add(paths, *path);
}

static void mark_root(const struct box *box, const struct root *root, const struct sandbox_trees *trees)
{
	cleanup_strv struct strv paths = { 0 }, argv = { 0 };

	add_tracked(box, root, &paths);
	if (!paths.count && !has_record(root, trees))
		return;
	cleanup_free char *run_dir = box_run_dir(box);
	cleanup_close int output = fs_memory_file("", 0);

	strv_split(&argv, "sh -c", " ");
	strv_add(&argv, script);
	strv_add(&argv, "sh");
	strv_add(&argv, root_path(root));
	strv_extend(&argv, &paths);
	const struct sandbox_inspection inspection = {
		.argv = (const char *const *)argv.items,
		.seconds = SECONDS,
		.output_limit = 1 << 20,
		.writable = true,
	};

	if (!sandbox_is_live(run_dir))
		sandbox_inspect(trees, &inspection, output, &(struct error){ 0 });
}

void launch_mark_hidden(const struct box *box, const struct sandbox_trees *trees)
{
	state_each_root (root, &box->state)
		if (root->git_dir)
			mark_root(box, root, trees);
}
