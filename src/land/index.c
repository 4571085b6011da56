/*
 * Changes the project's index, through the user's git, which knows every format. We hold index.lock
 * ourselves, with the landing's id in it, so that recovery can tell it from anyone else's.
 */
#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "box/fs.h"
#include "checkout.h"

/* Git compares each entry with each pathspec, so past this it is quicker to list them all. */
#define MOST_PATHSPECS 100

int index_read(const char *project, const struct strv *paths, struct ledger_rows *rows, struct error *err)
{
	cleanup_buf struct buf listing = { 0 };
	size_t at = 0;

	if (!paths->count)
		return 0;
	if (git_run(&(struct git_call){ .dir = project,
					.args = GIT_ARGS("--literal-pathspecs", "ls-files", "-z", "-t",
							 "--stage", "--"),
					.more_args = paths->count <= MOST_PATHSPECS ? paths : NULL,
					.output = &listing },
		    err) < 0)
		return -1;
	/* "TAG MODE ID STAGE\tPATH" */
	for (const char *line; (line = buf_next_field(&listing, &at));) {
		const char *tab = strchr(line, '\t');
		char *id;

		if (!tab || !strv_has_sorted(paths, tab + 1) ||
		    (rows->count && str_equal(rows->items[rows->count - 1].path, tab + 1)))
			continue;
		struct ledger_row *row = array_push(rows->items, rows->count);
		int mode = (int)strtol(line + 2, &id, 8);

		row->path = xstrdup(tab + 1);
		row->version.mode = tab[-1] != '0' ? -1 : *line == 'S' ? mode | MODE_SKIP_WORKTREE : mode;
		snprintf(row->version.id, sizeof(row->version.id), "%s", id + 1);
	}
	return 0;
}

static char *own_file(const struct landing *landing, const char *suffix)
{
	return xformat("%s/index.box-%s%s", landing->git_dir, landing->id, suffix);
}

static int refuse_locked(const char *lock, struct error *err)
{
	error_set(err, "git is at work in the project: %s exists", lock);
	return error_hint(
		err,
		"Nothing was changed. Try again when it has finished; if no git is running, remove that file.");
}

int checkout_check_quiet(const struct repo *repo, struct error *err)
{
	cleanup_free char *lock = path_join(repo->git_dir, "index.lock");
	const char *operation = repo_operation(repo);

	if (!operation)
		return fs_exists(lock) ? refuse_locked(lock, err) : 0;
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
		return errno == EEXIST ? refuse_locked(lock, err) : error_sys(err, "cannot make %s", lock);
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
	cleanup_free char *lock = path_join(landing->git_dir, "index.lock");
	cleanup_close int fd = open(lock, O_RDONLY | O_CLOEXEC);

	if (fd >= 0 && fs_read_all(fd, ID_SIZE, &holder) == 0 && str_equal(buf_text(&holder), landing->id))
		unlink(lock);
}

/* With its time, by which git tells the entries that it must not trust. */
static int copy_index(const struct landing *landing, const char *copy, struct error *err)
{
	cleanup_free char *index = path_join(landing->git_dir, "index");
	struct stat st;

	if (link(index, copy) == 0 || errno == ENOENT)
		return 0;
	cleanup_close int from = open(index, O_RDONLY | O_CLOEXEC);
	cleanup_close int to = from < 0 ? -1 : open(copy, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666);

	if (from < 0 && errno == ENOENT)
		return 0;
	if (to < 0 || fstat(from, &st) < 0 || fs_copy_data(from, to, &st) < 0 ||
	    futimens(to, (struct timespec[]){ st.st_atim, st.st_mtim }) < 0)
		return error_sys(err, "cannot copy %s", index);
	return 0;
}

static bool entry_is(const struct ledger_row *row, const struct ledger_version *version)
{
	if (!row || !version->mode)
		return !row && !version->mode;
	return !((row->version.mode ^ version->mode) & ~MODE_SKIP_WORKTREE) &&
	       str_equal(row->version.id, version->id);
}

struct updates {
	struct buf entries, sparse;
};

static void updates_free(struct updates *updates)
{
	buf_free(&updates->entries);
	buf_free(&updates->sparse);
}

static int find_updates(const struct move *move, const struct strv *paths, struct updates *updates,
			struct error *err)
{
	const struct landing *landing = move->landing;
	cleanup_rows struct ledger_rows rows = { 0 };

	if (index_read(landing->project, paths, &rows, err) < 0)
		return -1;
	array_each (step, landing->steps, landing->step_count) {
		const struct ledger_row *row = ledger_rows_find(&rows, step->path);
		const struct ledger_version *from = move_from(move, step), *to = move_to(move, step);

		if (step->kind != STEP_INDEX || entry_is(row, to))
			continue;
		if (!entry_is(row, from)) {
			if (move_leave(move, step->path, err) < 0)
				return -1;
			continue;
		}
		buf_printf(&updates->entries, "%o %s\t%s%c", (unsigned)to->mode & ~MODE_SKIP_WORKTREE,
			   to->mode ? to->id : from->id, step->path, '\0');
		if (to->mode & MODE_SKIP_WORKTREE)
			buf_put_field(&updates->sparse, step->path);
	}
	return 0;
}

int index_prepare(const struct move *move, struct error *err)
{
	const struct landing *landing = move->landing;
	CLEANUP(updates_free) struct updates updates = { 0 };
	cleanup_strv struct strv paths = { 0 }, env = { 0 };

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
	struct git_call call = {
		.dir = landing->project, .env = &env, .input = &updates.entries, .lock = move->lock
	};

	strv_addf(&env, "GIT_INDEX_FILE=%s", copy);
	call.args = GIT_ARGS("update-index", "-z", "--index-info");
	if (copy_index(landing, copy, err) < 0 || git_run(&call, err) < 0)
		return -1;
	call.args = GIT_ARGS("update-index", "-z", "--skip-worktree", "--stdin");
	call.input = &updates.sparse;
	return updates.sparse.length ? git_run(&call, err) : 0;
}

int index_install(const struct landing *landing, struct error *err)
{
	if (!landing->git_dir)
		return 0;
	cleanup_free char *copy = own_file(landing, ""), *index = path_join(landing->git_dir, "index");

	if (fs_exists(copy) && rename(copy, index) < 0)
		return error_sys(err, "cannot replace %s", index);
	index_clean_up(landing);
	return 0;
}
