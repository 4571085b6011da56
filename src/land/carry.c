/*
 * A landing aimed at a fresh box, for sync and import. The box is not recorded yet, so its upper directory
 * is written by hand and needs no journal.
 */
#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <unistd.h>

#include "box/fs.h"
#include "box/proc.h"
#include "box/term.h"
#include "carry.h"

static void carry_free(struct carry *carry)
{
	plan_free(&carry->plan);
	sandbox_trees_free(&carry->trees);
	fd_close(&carry->upper);
}

/* What is not worth merging, or too large to: the box's copy simply stays the box's. */
static bool is_copied_whole(const struct change *change)
{
	return !change->loaded && !change->gone && change->rule && !change_stays_behind(change);
}

static bool project_has_changed(const struct carry *carry, const struct change *change)
{
	struct stat old, now;
	bool had = stack_find(&carry->review->snapshot, change->path, &old) >= 0;
	bool has = stack_find(&carry->plan.disk, change->path, &now) >= 0;

	return had != has ||
	       (has && (old.st_size != now.st_size || old.st_mtim.tv_sec != now.st_mtim.tv_sec ||
			old.st_mtim.tv_nsec != now.st_mtim.tv_nsec));
}

static int choose_items(struct carry *carry, struct error *err)
{
	array_each (change, carry->review->changes, carry->review->count) {
		const struct rule *rule = change->rule;
		bool stays_behind = rule && change_stays_behind(change);
		bool is_installed = rule && rule->is_cache && rule->fact != FACT_IGNORED;

		if (stays_behind && !rule->is_cache && !change->gone)
			term_warn("%s is not carried over: %s", change->path, rule->text);
		if (stays_behind)
			continue;
		if (!change->loaded && !is_installed && project_has_changed(carry, change) &&
		    review_load(carry->review, change, err) < 0)
			return -1;
		if (change->loaded && !change->gone)
			array_push(carry->plan.items, carry->plan.count)->change = change;
	}
	return 0;
}

static int open_parent(const struct carry *carry, const char *path)
{
	cleanup_free char *dir = path_dir(path);

	return stack_mirror_dirs(&carry->plan.disk, carry->upper, dir);
}

/* Clears what an earlier step has put at the path, and returns its directory. */
static int clear(const struct carry *carry, const char *path)
{
	cleanup_close int dir = open_parent(carry, path);
	struct error ignored;

	return dir < 0 || fs_remove_tree(dir, path_base(path), &ignored) < 0 ? -1 : fd_take(&dir);
}

static int hide(const struct carry *carry, const char *path, struct error *err)
{
	cleanup_close int dir = clear(carry, path);

	return dir < 0 || mknodat(dir, path_base(path), S_IFCHR, 0) < 0
		       ? error_sys(err, "cannot remove %s", path)
		       : 0;
}

static int make_dir(const struct carry *carry, const char *path, struct error *err)
{
	cleanup_close int dir = clear(carry, path);

	return dir < 0 || mkdirat(dir, path_base(path), 0777 & ~carry->mask) < 0
		       ? error_sys(err, "cannot make %s", path)
		       : 0;
}

static int write_version(const struct carry *carry, const char *path, const struct version *version,
			 struct error *err)
{
	cleanup_buf struct buf content = { 0 };

	if (version_read(carry->plan.objects, version, &content, err) < 0)
		return -1;
	cleanup_close int dir = clear(carry, path), fd = -1;
	mode_t mode = (version->mode & S_IXUSR ? 0777 : 0666) & ~carry->mask;

	if (dir < 0 ||
	    (S_ISLNK(version->mode)
		     ? symlinkat(buf_text(&content), dir, path_base(path)) < 0
		     : (fd = fs_open_beneath(dir, path_base(path), O_WRONLY | O_CREAT | O_EXCL, mode)) < 0 ||
			       fs_write_all(fd, content.data, content.length) < 0))
		return error_sys(err, "cannot write %s", path);
	return 0;
}

static int write_plan(const struct carry *carry, struct error *err)
{
	const struct plan *plan = &carry->plan;

	array_each (item, plan->items, plan->count)
		if (item_changes_disk(item) && !item->disk.merged.mode &&
		    hide(carry, item->change->path, err) < 0)
			return -1;
	for (size_t i = plan->emptied.count; i-- > 0;)
		if (hide(carry, plan->emptied.items[i], err) < 0)
			return -1;
	strv_each (dir, &plan->needed)
		if (make_dir(carry, *dir, err) < 0)
			return -1;
	array_each (item, plan->items, plan->count)
		if (item_changes_disk(item) && item->disk.merged.mode &&
		    write_version(carry, item->change->path, &item->disk.merged, err) < 0)
			return -1;
	return 0;
}

/* Whether something of the project's that is no directory stands above the path, or a directory at it. */
static bool is_blocked(const struct carry *carry, const char *path, bool as_dir)
{
	cleanup_free char *dir = path_dir(path);
	struct stat st;

	if (fs_stat_beneath(carry->upper, path, &st) == 0 || stack_find(&carry->plan.disk, path, &st) >= 0)
		return fs_is_whiteout(&st) ? false : S_ISDIR(st.st_mode) != as_dir;
	return *dir && is_blocked(carry, dir, true);
}

/* Where a blocked path goes instead: the name that clashes gets "~box", much as in git's merges. */
static char *way_around(const struct carry *carry, const char *path)
{
	size_t length = strlen(path);
	struct stat st;

	path_each_dir (dir, path)
		if (strlen(dir) < length && is_blocked(carry, dir, true))
			length = strlen(dir);
	for (cleanup_free char *name = xstrndup(path, length);;) {
		cleanup_free char *taken = name;

		name = xformat("%s~box", taken);
		if (stack_find(&carry->plan.disk, name, &st) < 0 && !review_find(carry->review, name))
			return xformat("%s%s", name, path + length);
	}
}

static void note_blocked(struct buf *notes, const char *path, const char *aside)
{
	buf_printf(notes,
		   "%s has a file, link or directory of the project's in its way; the box's is now %s%c",
		   path, aside, '\0');
}

static int write_blocked(const struct carry *carry, const struct change *change, struct buf *notes,
			 struct error *err)
{
	cleanup_free char *aside = way_around(carry, change->path);

	note_blocked(notes, change->path, aside);
	return write_version(carry, aside, &change->after, err);
}

static int copy_whole(const struct carry *carry, const struct change *change, struct buf *notes,
		      struct error *err)
{
	struct stat st;

	if (!change->after.mode) {
		bool there = stack_find(&carry->plan.disk, change->path, &st) >= 0 && !S_ISDIR(st.st_mode);

		return there && hide(carry, change->path, err) < 0 && !fs_is_absent(err->code) ? -1 : 0;
	}
	cleanup_free char *aside =
		is_blocked(carry, change->path, false) ? way_around(carry, change->path) : NULL;
	const char *path = aside ? aside : change->path;
	cleanup_close int from = fs_open_parent(carry->review->upper.root, change->path),
			  to = clear(carry, path);

	if (aside)
		note_blocked(notes, change->path, aside);
	if (from < 0 || to < 0 || upper_copy_entry(from, path_base(change->path), to, path_base(path)) < 0)
		return error_sys(err, "cannot copy %s", change->path);
	return 0;
}

static int write_files(void *context, struct buf *notes, struct error *err)
{
	const struct carry *carry = context;

	if (write_plan(carry, err) < 0)
		return -1;
	array_each (item, carry->plan.items, carry->plan.count)
		if (item->blocked && write_blocked(carry, item->change, notes, err) < 0)
			return -1;
	array_each (change, carry->review->changes, carry->review->count)
		if (is_copied_whole(change) && copy_whole(carry, change, notes, err) < 0)
			return -1;
	return 0;
}

int land_carry(struct review *review, struct draft *draft, struct strv *conflicts, struct error *err)
{
	CLEANUP(carry_free)
	struct carry carry = {
		.review = review,
		.draft = draft,
		.plan = { .review = review, .objects = review->objects, .mark_conflicts = true },
		.upper = -1,
		.mask = umask(0),
	};
	cleanup_buf struct buf notes = { 0 };
	size_t at = 0;

	umask(carry.mask);
	if (workspace_state_trees(draft->store, draft->box, &draft->state, &carry.trees, err) < 0 ||
	    stack_open(&carry.plan.disk, &carry.trees.items[TREE_PROJECT].lowers, err) < 0)
		return -1;
	carry.upper = open(carry.trees.items[TREE_PROJECT].upper, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
	if (choose_items(&carry, err) < 0 || plan_disk(&carry.plan, err) < 0 ||
	    proc_call_as_owner(write_files, &carry, &notes, err) < 0)
		return -1;
	array_each (item, carry.plan.items, carry.plan.count)
		if (item->conflict && !item->blocked)
			strv_addf(conflicts, "%s %s", item->change->path, item->conflict);
	for (const char *note; (note = buf_next_field(&notes, &at));)
		strv_add(conflicts, note);
	if (draft->state.git_dir && carry.plan.count && carry_into_git(&carry, err) < 0)
		return -1;
	return draft_sync(draft, err);
}
