/*
 * Changes the project's index, through the user's git, which knows every format. We hold index.lock
 * ourselves, with the landing's id in it, so that recovery can tell it from anyone else's.
 */
#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#include "box/fs.h"
#include "checkout.h"

static char *own_file(const struct landing *landing, const char *suffix)
{
	return xformat("%s/index.box-%s%s", landing->git_dir, landing->id, suffix);
}

int checkout_check_quiet(const struct repo *repo, struct error *err)
{
	cleanup_free char *lock = path_join(repo->git_dir, "index.lock");
	const char *operation = repo_operation(repo);

	if (!operation)
		return fs_exists(lock) ? git_index_refuse_locked(lock, err) : 0;
	error_set(err, "a %s is in progress in the project",
		  str_equal(operation, "am") ? "'git am'" : operation);
	return error_hint(err, "Nothing was changed. Finish it, or run 'git %s --abort', and try again.",
			  operation);
}

static int take_lock(const struct landing *landing, struct error *err)
{
	cleanup_free char *mark = own_file(landing, ".mark"),
			  *lock = path_join(landing->git_dir, "index.lock");
	cleanup_close int fd = open(mark, O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, 0666);

	if (fd < 0 || fs_write_all(fd, landing->id, strlen(landing->id)) < 0 || fsync(fd) < 0)
		return error_sys(err, "cannot write in %s", landing->git_dir);
	if (fs_rename_new(AT_FDCWD, mark, AT_FDCWD, lock) < 0)
		return errno == EEXIST ? git_index_refuse_locked(lock, err)
				       : error_sys(err, "cannot make %s", lock);
	return 0;
}

void index_clean_up(const struct landing *landing)
{
	static const char *const suffixes[] = { "", ".lock", ".mark" };
	cleanup_buf struct buf holder = { 0 };

	if (!landing->git_dir)
		return;
	array_each (suffix, suffixes, COUNT(suffixes)) {
		cleanup_free char *path = own_file(landing, *suffix);

		unlink(path);
	}
	cleanup_free char *lock = path_join(landing->git_dir, "index.lock"),
			  *tree = own_file(landing, ".tree");
	struct error ignored;

	fs_remove_tree(AT_FDCWD, tree, &ignored);
	checkout_keep_owner(landing->git_dir);
	if (!str_equal(landing->git_dir, landing->common_dir))
		checkout_keep_owner(landing->common_dir);
	cleanup_close int fd = open(lock, O_RDONLY | O_CLOEXEC);

	if (fd >= 0 && fs_read_all(fd, ID_SIZE, &holder) == 0 && str_equal(buf_text(&holder), landing->id))
		unlink(lock);
}

static bool entry_is(const struct ledger_row *row, const struct version *version)
{
	if (!row || !version->mode)
		return !row && !version->mode;
	const unsigned ignored = MODE_SKIP_WORKTREE | MODE_ASSUME_UNCHANGED;

	return version_equal(&(struct version){ row->version.mode | ignored, row->version.id },
			     &(struct version){ version->mode | ignored, version->id });
}

/* The input for each of git's commands. */
struct updates {
	struct buf entries, intents, assumed, sparse;
};

static void updates_free(struct updates *updates)
{
	buf_free(&updates->entries);
	buf_free(&updates->intents);
	buf_free(&updates->assumed);
	buf_free(&updates->sparse);
}

/* Only `git add -N` makes such an entry, and only of a file that exists: it gets a work tree of stand-ins. */
static int add_stand_in(const struct landing *landing, const char *path, unsigned mode, struct error *err)
{
	cleanup_free char *tree = own_file(landing, ".tree"), *file = path_join(tree, path),
			  *dir = path_dir(file);

	if (fs_mkdirs(dir, 0700, err) < 0)
		return -1;
	if (S_ISLNK(mode))
		return symlink(".", file) < 0 ? error_sys(err, "cannot make %s", file) : 0;
	return fs_write_file(AT_FDCWD, file, "", 0, mode & 0700, err);
}

static int add_update(const struct move *move, const struct step *step, const struct ledger_row *row,
		      struct updates *updates, struct error *err)
{
	const struct version *from = move_from(move, step), *to = move_to(move, step);
	bool intent = to->mode & MODE_INTENT_TO_ADD;
	/* A new entry has no bits. It gets those that the old one has now, and an undo those of before too.
	 */
	unsigned bits = to->mode ? to->mode | (row ? row->version.mode : 0) : 0;

	buf_printf(&updates->entries, "%o %s\t%s%c", intent ? 0 : to->mode & ~MODE_INDEX_BITS,
		   version_id(to->mode ? to : from).text, step->path, '\0');
	if (bits & MODE_ASSUME_UNCHANGED)
		buf_put_field(&updates->assumed, step->path);
	if (bits & MODE_SKIP_WORKTREE)
		buf_put_field(&updates->sparse, step->path);
	if (!intent)
		return 0;
	buf_put_field(&updates->intents, step->path);
	return add_stand_in(move->landing, step->path, to->mode, err);
}

/* Git would silently drop a staged file that is where a new entry needs a directory, or the other way round.
 */
static int find_clashes(const struct move *move, const struct strv *paths, struct strv *clashing,
			struct error *err)
{
	cleanup_strv struct strv added = { 0 };

	array_each (step, move->landing->steps, move->landing->step_count)
		if (step->kind == STEP_INDEX && !move_from(move, step)->mode)
			strv_add(&added, step->path);
	strv_sort(&added);
	if (index_find_clashes(move->landing->project, &added, paths, clashing, err) < 0)
		return -1;
	if (!clashing->count || move->left)
		return 0;
	error_set(err, "%s has a file or directory that you have staged in its way", clashing->items[0]);
	return error_hint(err, "Nothing was changed. Commit or unstage that, and try again.");
}

/* An index that is still the one that the plan has read need not be read again. */
static int read_entries(const struct move *move, const struct strv *paths, struct ledger_rows *rows,
			struct error *err)
{
	const struct landing *landing = move->landing;
	cleanup_free char *stamp = landing->index_stamp && !move->left ? index_stamp(landing->git_dir) : NULL;

	if (!stamp || !str_equal(stamp, landing->index_stamp))
		return index_read(landing->project, paths, rows, err);
	array_each (step, landing->steps, landing->step_count)
		if (step->kind == STEP_INDEX && step->before.mode)
			*array_push(rows->items, rows->count) =
				(struct ledger_row){ xstrdup(step->path), step->before };
	return 0;
}

static int find_updates(const struct move *move, const struct strv *paths, struct updates *updates,
			struct error *err)
{
	const struct landing *landing = move->landing;
	cleanup_rows struct ledger_rows rows = { 0 };
	cleanup_strv struct strv clashing = { 0 };

	if (read_entries(move, paths, &rows, err) < 0 || find_clashes(move, paths, &clashing, err) < 0)
		return -1;
	array_each (step, landing->steps, landing->step_count) {
		const struct ledger_row *row = ledger_rows_find(&rows, step->path);

		if (step->kind != STEP_INDEX || entry_is(row, move_to(move, step)))
			continue;
		bool expected =
			entry_is(row, move_from(move, step)) && !strv_has_sorted(&clashing, step->path);

		if ((expected ? add_update(move, step, row, updates, err)
			      : move_leave(move, step->path, err)) < 0)
			return -1;
	}
	return 0;
}

static int run_updates(const struct move *move, const char *copy, const struct updates *updates,
		       struct error *err)
{
	cleanup_free char *tree = own_file(move->landing, ".tree"),
			  *stand_ins = xformat("--work-tree=%s", tree),
			  *git_dir = xformat("--git-dir=%s", move->landing->git_dir);
	cleanup_strv struct strv env = { 0 };
	/* Skip-worktree is last: in a sparse checkout, git clears it as it reads the entry of a file that
	 * exists. */
	const struct git_call calls[] = {
		{ .args = GIT_ARGS("update-index", "-z", "--index-info"), .input = &updates->entries },
		{ .args = GIT_ARGS("-c", "core.sparseCheckout=false", "-c", "core.fileMode=true",
				   "--literal-pathspecs", git_dir, stand_ins, "add", "--intent-to-add",
				   "--force", "--pathspec-from-file=-", "--pathspec-file-nul"),
		  .input = &updates->intents,
		  .dir = tree },
		{ .args = GIT_ARGS("update-index", "-z", "--assume-unchanged", "--stdin"),
		  .input = &updates->assumed },
		{ .args = GIT_ARGS("update-index", "-z", "--skip-worktree", "--stdin"),
		  .input = &updates->sparse },
	};

	strv_addf(&env, "GIT_INDEX_FILE=%s", copy);
	array_each (planned, calls, COUNT(calls)) {
		struct git_call call = *planned;

		call.dir = call.dir ? call.dir : move->landing->project;
		call.env = &env;
		call.lock = move->lock;
		if (call.input->length && git_run(&call, err) < 0)
			return -1;
	}
	return 0;
}

int index_prepare(const struct move *move, struct error *err)
{
	const struct landing *landing = move->landing;
	CLEANUP(updates_free) struct updates updates = { 0 };
	cleanup_strv struct strv paths = { 0 };

	array_each (step, landing->steps, landing->step_count)
		if (step->kind == STEP_INDEX)
			strv_add(&paths, step->path);
	strv_sort(&paths);
	if (!paths.count)
		return 0;
	if (take_lock(landing, err) < 0 || find_updates(move, &paths, &updates, err) < 0)
		return -1;
	if (!updates.entries.length)
		return 0;
	cleanup_free char *copy = own_file(landing, "");

	return git_index_copy(landing->git_dir, copy, err) < 0 ? -1 : run_updates(move, copy, &updates, err);
}

int index_install(const struct landing *landing, struct error *err)
{
	if (!landing->git_dir)
		return 0;
	cleanup_free char *copy = own_file(landing, "");
	cleanup_close int dir = open(landing->git_dir, O_PATH | O_DIRECTORY | O_CLOEXEC);

	if (git_index_replace(landing->git_dir, copy, err) < 0)
		return -1;
	index_clean_up(landing);
	return fs_sync_path(dir, "") < 0 ? error_sys(err, "cannot write in %s", landing->git_dir) : 0;
}
