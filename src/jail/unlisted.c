/*
 * An untracked file is excluded, by a list that only the jail sees. A tracked one gets the skip-worktree bit.
 * The index is the user's own, so those bits are first noted in box's state: if the jail is killed, the next
 * one in that repository takes them back.
 */
#include "unlisted.h"

#include <fcntl.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <sys/file.h>
#include <unistd.h>

#include "box/fs.h"
#include "box/git.h"
#include "box/notice.h"

static void add_pattern(const char *path, struct buf *patterns)
{
	buf_puts(patterns, "\n/");
	for (; *path; path++)
		buf_printf(patterns, "%s%c", strchr("\\*?[ ", *path) ? "\\" : "",
			   strchr("\r\n", *path) ? '?' : *path);
}

/* An earlier jail may have put a link there, so none is followed. */
static int exclude(struct unlisted *unlisted, const struct scratch *scratch, const struct repo *repo,
		   const struct buf *patterns, struct error *err)
{
	cleanup_close int top = open(repo->common_dir, O_PATH | O_DIRECTORY | O_CLOEXEC);
	cleanup_close int dir = fs_mkdirs_beneath(top, "info", 0777);
	cleanup_close int own =
		dir < 0 ? -1 : fs_open_beneath(dir, "exclude", O_RDONLY | O_CREAT | O_NONBLOCK, 0666);
	cleanup_buf struct buf text = { 0 };

	if (own < 0 || fs_read_all(own, SECRET_LARGEST_FILE, &text) < 0)
		return 0;
	struct sandbox_bind *bind = array_push(unlisted->binds, unlisted->bind_count);

	bind->source = xformat("%s/exclude-%zu", scratch->temp.dir, unlisted->bind_count);
	bind->target = path_join(repo->common_dir, "info/exclude");
	buf_printf(&text, "%s\n", patterns->data);
	return fs_write_file(AT_FDCWD, bind->source, text.data, text.length, 0600, err);
}

/* With no `paths`, the call only reads. */
static int index_git(const struct unlisted_tree *tree, const char *const *args, const struct buf *paths,
		     struct buf *output, struct error *err)
{
	cleanup_strv struct strv env = { 0 };
	const struct git_call call = {
		.dir = tree->dir, .args = args, .env = &env, .input = paths, .output = output
	};

	strv_addf(&env, "GIT_DIR=%s", tree->git_dir);
	strv_addf(&env, "GIT_WORK_TREE=%s", tree->dir);
	return paths ? git_index_change(tree->git_dir, &call, err) : git_run(&call, err);
}

static int mark(const struct unlisted_tree *tree, const struct buf *paths, struct error *err)
{
	if (fs_write_all(tree->record, paths->data, paths->length) < 0 || fsync(tree->record) < 0)
		return error_sys(err, "cannot note which tracked files are hidden");
	return index_git(tree, GIT_ARGS("update-index", "-z", "--skip-worktree", "--stdin"), paths, NULL,
			 err);
}

/* `ours` gets the tracked files that have no such bit yet. Returns whether any is tracked. */
static bool sort_out(const struct buf *listed, struct buf *ours, struct buf *patterns)
{
	bool any = false;
	size_t offset = 0;

	for (const char *entry; (entry = buf_next_field(listed, &offset));) {
		any |= *entry != '?';
		if (*entry == 'H')
			buf_put_field(ours, entry + strlen("H "));
		else if (*entry == '?')
			add_pattern(entry + strlen("? "), patterns);
	}
	return any;
}

int unlisted_add(struct unlisted *unlisted, const struct scratch *scratch, const char *dir,
		 const struct strv *hidden, struct error *err)
{
	cleanup_free char *records = path_join(scratch->box_home, "jail-marks");
	cleanup_free char *record = xformat("%s/%016" PRIx64, records, str_hash(dir));
	cleanup_buf struct buf listed = { 0 }, ours = { 0 }, patterns = { 0 };
	cleanup_strv struct strv paths = { 0 };
	cleanup_repo struct repo repo = { 0 };
	struct stat st;

	strv_each (path, hidden)
		if (path_below(*path, dir) && !str_equal(*path, dir) && !strstr(*path, "/.git/"))
			strv_add(&paths, path_below(*path, dir));
	bool is_left = stat(record, &st) == 0 && st.st_size;
	const struct git_call list = {
		.dir = dir,
		.args = GIT_ARGS("--literal-pathspecs", "ls-files", "-zt", "--cached", "--others",
				 "--exclude-standard", "--"),
		.more_args = &paths,
		.output = &listed,
	};

	/* Where git cannot tell, it cannot stage anything either. */
	if ((paths.count && git_run(&list, &(struct error){ 0 }) < 0) || (!listed.length && !is_left) ||
	    repo_open(dir, &repo, &(struct error){ 0 }) <= 0)
		return 0;
	bool has_tracked = sort_out(&listed, &ours, &patterns);

	if (patterns.length && exclude(unlisted, scratch, &repo, &patterns, err) < 0)
		return -1;
	if (!has_tracked && !is_left)
		return 0;
	struct unlisted_tree *tree = array_push(unlisted->trees, unlisted->count);

	*tree = (struct unlisted_tree){ xstrdup(dir), xstrdup(repo.git_dir), -1 };
	if (fs_mkdirs(records, 0700, err) < 0)
		return -1;
	tree->record = open(record, O_RDWR | O_CREAT | O_APPEND | O_CLOEXEC, 0600);
	if (tree->record < 0 || flock(tree->record, LOCK_SH) < 0)
		return error_sys(err, "cannot open %s", record);
	return ours.length ? mark(tree, &ours, err) : 0;
}

/* Git stops at a path that has left the index. */
static int unmark(const struct unlisted_tree *tree, struct error *err)
{
	cleanup_buf struct buf noted = { 0 }, listed = { 0 }, still = { 0 };
	cleanup_strv struct strv ours = { 0 };
	size_t offset = 0;

	if (lseek(tree->record, 0, SEEK_SET) < 0 || fs_read_all(tree->record, SIZE_MAX, &noted) < 0)
		return error_sys(err, "cannot read their list");
	for (const char *path; (path = buf_next_field(&noted, &offset));)
		strv_add(&ours, path);
	strv_sort(&ours);
	if (index_git(tree, GIT_ARGS("ls-files", "-zt"), NULL, &listed, err) < 0)
		return -1;
	offset = 0;
	for (const char *entry; (entry = buf_next_field(&listed, &offset));)
		if (*entry == 'S' && strv_has_sorted(&ours, entry + strlen("S ")))
			buf_put_field(&still, entry + strlen("S "));
	if (still.length && index_git(tree, GIT_ARGS("update-index", "-z", "--no-skip-worktree", "--stdin"),
				      &still, NULL, err) < 0)
		return -1;
	return ftruncate(tree->record, 0) < 0 ? error_sys(err, "cannot empty their list") : 0;
}

void unlisted_end(const struct unlisted *unlisted)
{
	array_each (tree, unlisted->trees, unlisted->count) {
		struct error err = { 0 };

		/* Of two jails that end at once, the second gets the lock. */
		if (flock(tree->record, LOCK_UN) < 0 || flock(tree->record, LOCK_EX | LOCK_NB) < 0 ||
		    unmark(tree, &err) == 0)
			continue;
		error_wrap(&err, "git still passes over the tracked files that were hidden in %s", tree->dir);
		error_hint(&err, "Run 'box jail -- true' there to try again.");
		notice_error(&err);
	}
}

void unlisted_free(struct unlisted *unlisted)
{
	array_each (tree, unlisted->trees, unlisted->count) {
		free(tree->dir);
		free(tree->git_dir);
		fd_close(&tree->record);
	}
	array_each (bind, unlisted->binds, unlisted->bind_count) {
		free(bind->source);
		free(bind->target);
	}
	free(unlisted->trees);
	free(unlisted->binds);
}
