/* Finds what a box has done to the hooks and config in its git directory. */
#include <fnmatch.h>
#include <string.h>

#include "box/fs.h"
#include "overlay.h"
#include "parts.h"

/* In a git directory. */
static bool is_objects_dir(const char *path)
{
	return str_equal(path_base(path), "objects");
}

bool path_is_git_objects(const char *path)
{
	return str_starts(path, ".git/") && is_objects_dir(path);
}

/* FACT_IN_GIT for git's own bookkeeping, which is not listed. */
static enum fact git_file_kind(const char *path)
{
	static const char *const settings[] = { "config", "config.worktree", "commondir", "attributes" };

	if (str_starts(path, "refs/") || strstr(path, "/refs/"))
		return FACT_IN_GIT;
	if (path_below(path, "hooks") || strstr(path, "/hooks/"))
		return FACT_GIT_HOOK;
	array_each (name, settings, COUNT(settings))
		if (str_equal(path_base(path), *name))
			return FACT_GIT_CONFIG;
	return FACT_IN_GIT;
}

bool change_is_git_setting(const struct change *change)
{
	return facts_have(&change->facts, FACT_GIT_HOOK) || facts_have(&change->facts, FACT_GIT_CONFIG);
}

/* Empty unless the box has written the file. */
static void read_written(const struct overlay *overlay, const char *dir, const char *name,
			 struct buf *content)
{
	cleanup_free char *path = path_join(dir, name);
	const struct upper_entry *entry = upper_find(overlay->upper, path);
	struct error ignored;

	if (entry && S_ISREG(entry->mode) &&
	    upper_read(overlay->upper, path, LIMIT_FILE_SIZE, content, &ignored) < 0)
		buf_clear(content);
	buf_chomp(content);
}

static bool has_left_detached_head(const struct overlay *overlay, const char *own_dir)
{
	static const char moving[] = "\tcheckout: moving from ";
	cleanup_buf struct buf log = { 0 };

	read_written(overlay, own_dir, "logs/HEAD", &log);
	const char *end = buf_text(&log) + log.length;

	for (const char *at = buf_text(&log);
	     (at = memmem(at, (size_t)(end - at), moving, strlen(moving)));) {
		at += strlen(moving);
		if (strspn(at, "0123456789abcdef") >= 40)
			return true;
	}
	return false;
}

/* Whether a file of the git directory can keep commits that the current branch lacks. */
static bool is_other_ref(const char *path, const char *branch, const char *own_dir)
{
	if (path_below(path, "refs"))
		return !str_equal(path, branch) && !path_below(path, "refs/remotes");
	if (path_below(path, "worktrees"))
		return !*own_dir || !path_below(path, own_dir);
	return str_equal(path, "packed-refs") || path_below(path, "reftable");
}

/* Most boxes only commit on one branch. This tells so without starting git. */
static bool has_written_other_refs(const struct root *root, const struct overlay *overlay,
				   const char *git_dir)
{
	const char *below = path_below(root->git_dir, root->common_dir), *own = below ? below : "";
	cleanup_free char *own_dir = path_join(git_dir, own);
	cleanup_buf struct buf head = { 0 };
	const char *branch = root->branch;

	read_written(overlay, own_dir, "HEAD", &head);
	if (head.length)
		branch = str_starts(head.data, "ref: ") ? head.data + strlen("ref: ") : NULL;
	array_each (entry, overlay->upper->entries, overlay->upper->count) {
		const char *inside = path_below(entry->path, git_dir);

		if (inside && S_ISREG(entry->mode) && !entry->whiteout && is_other_ref(inside, branch, own))
			return true;
	}
	return head.length && has_left_detached_head(overlay, own_dir);
}

static int list_git_changes(struct scan *scan, const struct overlay *overlay, const char *git_dir,
			    struct error *err)
{
	cleanup_strv struct strv paths = { 0 };

	if (overlay_candidates(overlay, &paths, err) < 0)
		return -1;
	strv_sort(&paths);
	scan->refs_written = has_written_other_refs(scan->root, overlay, git_dir);
	strv_each (path, &paths) {
		const char *inside = path_below(*path, git_dir);
		enum fact kind = inside ? git_file_kind(inside) : FACT_IN_GIT;
		struct stat old, now;

		scan->git_touched |= inside != NULL;
		scan->excludes_written |= str_equal(inside, "info/exclude");
		if (inside && fnmatch("worktrees/*/gitdir", inside, FNM_PATHNAME) == 0 &&
		    stack_find(overlay->lower, *path, &old) < 0 && overlay_stat(overlay, *path).st_mode) {
			cleanup_free char *dir = path_dir(inside);

			strv_add(&scan->work_trees, path_base(dir));
		}
		if (kind == FACT_IN_GIT)
			continue;
		int layer = stack_find(overlay->lower, *path, &old);

		now = overlay_stat(overlay, *path);
		if (layer < 0 ? !now.st_mode
			      : overlay_file_mode(&old) == overlay_file_mode(&now) &&
					fs_same_content(layer, overlay->upper->root, *path))
			continue;
		struct change *change = array_push(scan->set.changes, scan->set.count);

		change->path = path_join(".git", inside);
		change->before.mode = layer < 0 ? 0 : overlay_file_mode(&old);
		change->after.mode = overlay_file_mode(&now);
		facts_add(&change->facts, kind, 0);
	}
	return 0;
}

int changes_in_git_dir(struct scan *scan, struct error *err)
{
	const char *git_dir = root_git_dir_in(scan->root, root_path(scan->root));
	cleanup_upper struct upper upper = { 0 };
	cleanup_stack struct stack lower = { 0 };

	if (git_dir) {
		scan->git_touched = upper_find(&scan->upper, git_dir) != NULL;
		if (!scan->git_touched)
			return 0;
		return list_git_changes(
			scan,
			&(struct overlay){ &scan->upper, &scan->snapshot, path_is_git_objects, git_dir },
			git_dir, err);
	}
	const struct sandbox_tree *tree = workspace_find_tree(&scan->trees, scan->root, TREE_GIT);

	if (!tree)
		return 0;
	if (upper_open(&upper, tree->upper, is_objects_dir, err) < 0 ||
	    stack_open(&lower, &tree->lowers, err) < 0)
		return -1;
	return list_git_changes(scan, &(struct overlay){ &upper, &lower, is_objects_dir, NULL }, "", err);
}
