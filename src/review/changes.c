/* Finds the paths at which a box's view may differ from its baseline. Nothing is read but stat data. */
#include <errno.h>
#include <stdlib.h>
#include <string.h>

#include "box/fs.h"
#include "parts.h"

/* An upper directory over its layers. */
struct overlay {
	const struct upper *upper;
	const struct stack *lower;
	bool (*prune)(const char *path);
};

/* Whether the lower layers have nothing in the path's directory, as with all of a new node_modules. */
static bool is_in_new_dir(const struct overlay *overlay, const char *path, struct buf *last_new)
{
	struct stat st;

	if (last_new->length && path_below(path, last_new->data))
		return true;
	cleanup_free char *dir = path_dir(path);

	if (stack_find(overlay->lower, dir, &st) >= 0)
		return false;
	buf_clear(last_new);
	buf_puts(last_new, dir);
	return true;
}

/* In a git directory. */
static bool is_objects_dir(const char *path)
{
	return str_equal(path_base(path), "objects");
}

bool path_is_git_objects(const char *path)
{
	return str_starts(path, ".git/") && is_objects_dir(path);
}

static int add_lower_files(const struct overlay *overlay, const char *dir, struct strv *paths,
			   struct error *err)
{
	cleanup_strv struct strv names = { 0 };
	struct stat st;

	if (overlay->prune(dir))
		return 0;
	if (stack_list(overlay->lower, dir, &names) < 0)
		return error_sys(err, "cannot read %s in the snapshot", dir);
	strv_each (name, &names) {
		cleanup_free char *path = path_join(dir, *name);

		if (stack_find(overlay->lower, path, &st) < 0)
			continue;
		if (!S_ISDIR(st.st_mode))
			strv_add(paths, path);
		else if (add_lower_files(overlay, path, paths, err) < 0)
			return -1;
	}
	return 0;
}

/* What is in the upper directory, and what it hides: a directory made anew hides all that was there. */
static int find_candidates(const struct overlay *overlay, struct strv *paths, struct error *err)
{
	cleanup_buf struct buf last_new = { 0 };

	array_each (entry, overlay->upper->entries, overlay->upper->count) {
		bool merged = S_ISDIR(entry->mode) && !entry->opaque;
		struct stat st;

		if (!S_ISDIR(entry->mode) || entry->too_deep)
			strv_add(paths, entry->path);
		if (is_in_new_dir(overlay, entry->path, &last_new) ||
		    upper_covers(overlay->upper, entry->path) ||
		    stack_find(overlay->lower, entry->path, &st) < 0)
			continue;
		if (!S_ISDIR(st.st_mode))
			strv_add(paths, entry->path);
		else if (!merged && !entry->too_deep && add_lower_files(overlay, entry->path, paths, err) < 0)
			return -1;
	}
	return 0;
}

/* The mode is 0 where there is nothing. */
static struct stat lower_stat(const struct stack *lower, const char *path)
{
	struct stat st;

	return stack_find(lower, path, &st) < 0 ? (struct stat){ 0 } : st;
}

static struct stat view_stat(const struct overlay *overlay, const char *path)
{
	const struct upper_entry *entry = upper_find(overlay->upper, path);

	if (entry)
		return (struct stat){ .st_mode = entry->whiteout ? 0 : entry->mode,
				      .st_size = (off_t)entry->size };
	return upper_covers(overlay->upper, path) ? (struct stat){ 0 } : lower_stat(overlay->lower, path);
}

unsigned view_mode(const struct review *review, const char *path)
{
	return view_stat(&(struct overlay){ &review->upper, &review->snapshot, NULL }, path).st_mode;
}

static unsigned file_mode(const struct stat *st)
{
	return S_ISDIR(st->st_mode) ? 0 : version_mode_of(st->st_mode);
}

static void add_change(struct review *review, const struct overlay *overlay, const char *path, bool is_new)
{
	const struct ledger_row *row = ledger_rows_find(&review->baseline, path);
	const struct upper_entry *entry = upper_find(overlay->upper, path);
	struct stat old = is_new ? (struct stat){ 0 } : lower_stat(overlay->lower, path),
		    now = view_stat(overlay, path);
	struct change change = {
		.before = row ? version_from_text((unsigned)row->version.mode, row->version.id)
			      : (struct version){ .mode = file_mode(&old) },
		.after.mode = entry && entry->too_deep ? GIT_FILEMODE_TREE : file_mode(&now),
		.before_size = row ? 0 : (uint64_t)old.st_size,
		.after_size = (uint64_t)now.st_size,
		.in_baseline = row != NULL,
	};

	if ((!change.before.mode && !change.after.mode) || change.before.mode == GIT_FILEMODE_COMMIT)
		return;
	if (change.after.mode == GIT_FILEMODE_TREE)
		facts_add(&change.facts, FACT_TOO_DEEP, 0);
	else if (change.after.mode && !version_has_blob(&change.after))
		facts_add(&change.facts, FACT_SPECIAL, 0);
	else if (S_ISREG(now.st_mode) && (now.st_mode & (S_ISUID | S_ISGID)))
		facts_add(&change.facts, FACT_SETUID, 0);
	change.path = xstrdup(path);
	*array_push(review->changes, review->count) = change;
}

/* Where the project's own git directory is in it, or NULL. */
static const char *git_dir_in_project(const struct review *review)
{
	return review->state->common_dir ? path_below(review->state->common_dir, review->box->project) : NULL;
}

int changes_collect(struct review *review, struct error *err)
{
	const struct overlay overlay = { &review->upper, &review->snapshot, path_is_git_objects };
	const char *git_dir = git_dir_in_project(review);
	cleanup_strv struct strv paths = { 0 };
	cleanup_buf struct buf last_new = { 0 };

	if (find_candidates(&overlay, &paths, err) < 0)
		return -1;
	/* A new file that has landed and is then deleted leaves no trace in the upper directory. */
	array_each (row, review->baseline.items, review->baseline.count)
		strv_add(&paths, row->path);
	strv_sort(&paths);
	strv_each (path, &paths)
		if (!git_dir || !path_below(*path, git_dir) || str_equal(*path, git_dir))
			add_change(review, &overlay, *path, is_in_new_dir(&overlay, *path, &last_new));
	return 0;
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

static int list_git_changes(struct review *review, const struct overlay *overlay, const char *git_dir,
			    struct error *err)
{
	cleanup_strv struct strv paths = { 0 };

	if (find_candidates(overlay, &paths, err) < 0)
		return -1;
	strv_sort(&paths);
	strv_each (path, &paths) {
		const char *inside = path_below(*path, git_dir);
		enum fact kind = inside ? git_file_kind(inside) : FACT_IN_GIT;
		struct stat old, now;

		review->git_touched |= inside != NULL;
		if (kind == FACT_IN_GIT)
			continue;
		int layer = stack_find(overlay->lower, *path, &old);

		now = view_stat(overlay, *path);
		if (layer < 0 ? !now.st_mode
			      : file_mode(&old) == file_mode(&now) &&
					fs_same_content(layer, overlay->upper->root, *path))
			continue;
		struct change *change = array_push(review->changes, review->count);

		change->path = path_join(".git", inside);
		change->before.mode = layer < 0 ? 0 : file_mode(&old);
		change->after.mode = file_mode(&now);
		facts_add(&change->facts, kind, 0);
	}
	return 0;
}

int changes_in_git_dir(struct review *review, struct error *err)
{
	const char *git_dir = git_dir_in_project(review);
	cleanup_upper struct upper upper = { 0 };
	cleanup_stack struct stack lower = { 0 };

	if (git_dir) {
		review->git_touched = upper_find(&review->upper, git_dir) != NULL;
		if (!review->git_touched)
			return 0;
		return list_git_changes(
			review, &(struct overlay){ &review->upper, &review->snapshot, path_is_git_objects },
			git_dir, err);
	}
	if (review->trees.count <= TREE_GIT)
		return 0;
	const struct sandbox_tree *tree = &review->trees.items[TREE_GIT];

	if (upper_open(&upper, tree->upper, is_objects_dir, err) < 0 ||
	    stack_open(&lower, &tree->lowers, err) < 0)
		return -1;
	return list_git_changes(review, &(struct overlay){ &upper, &lower, is_objects_dir }, "", err);
}

static bool is_plain_path(const char *path)
{
	cleanup_free char *normal = path_normalize(path);

	return *path && *path != '/' && str_equal(normal, path) && !path_below(path, "..") &&
	       strlen(path) <= LIMIT_PATH_LENGTH;
}

void changes_add_submodules(struct review *review)
{
	cleanup_strv struct strv taken = { 0 };

	array_each (change, review->changes, review->history.submodule_count ? review->count : 0)
		strv_add(&taken, change->path);
	array_each (entry, review->history.submodules, review->history.submodule_count) {
		const struct ledger_row *row = ledger_rows_find(&review->baseline, entry->path);
		struct version before =
			row ? version_from_text((unsigned)row->version.mode, row->version.id) : entry->before;

		/* This is the one kind of path that comes from the box's index, not from its files. */
		if (!is_plain_path(entry->path) || strv_has_sorted(&taken, entry->path) ||
		    version_has_blob(&before) || version_has_blob(&entry->after) ||
		    version_equal(&before, &entry->after))
			continue;
		struct change *change = array_push(review->changes, review->count);

		*change = (struct change){ .path = xstrdup(entry->path),
					   .before = before,
					   .after = entry->after };
		change->loaded = true;
		change->in_baseline = row != NULL;
		facts_add(&change->facts, FACT_SUBMODULE, 0);
	}
}

static int compare_changes(const void *a, const void *b)
{
	return strcmp(((const struct change *)a)->path, ((const struct change *)b)->path);
}

void changes_settle(struct review *review)
{
	size_t kept = 0;

	array_sort(review->changes, review->count, sizeof(*review->changes), compare_changes);
	array_each (change, review->changes, review->count) {
		if (!change->gone && !(kept && str_equal(review->changes[kept - 1].path, change->path))) {
			review->changes[kept++] = *change;
			continue;
		}
		free(change->path);
		free(change->encoding);
	}
	review->count = kept;
}

struct change *review_find(const struct review *review, const char *path)
{
	return array_find(&(struct change){ .path = (char *)path }, review->changes, review->count,
			  sizeof(*review->changes), compare_changes);
}
