/* Replaces the user's index so that a power cut leaves the old one or the new. */
#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdio.h>
#include <unistd.h>

#include "box/filecopy.h"
#include "box/fs.h"
#include "box/git.h"

int git_index_refuse_locked(const char *lock, struct error *err)
{
	error_set(err, "git is at work in the project: %s exists", lock);
	return error_hint(
		err,
		"Nothing was changed. Try again when it has finished; if no git is running, remove that file.");
}

/* With its time, by which git tells the entries that it must not trust. */
int git_index_copy(const char *git_dir, const char *copy, struct error *err)
{
	cleanup_free char *index = path_join(git_dir, "index");
	struct stat st;

	if (link(index, copy) == 0 || errno == ENOENT)
		return 0;
	cleanup_close int from = open(index, O_RDONLY | O_CLOEXEC);

	if (from < 0 && errno == ENOENT)
		return 0;
	if (from < 0 || fstat(from, &st) < 0)
		return error_sys(err, "cannot copy %s", index);
	st.st_mode = 0666;
	return filecopy_file(from, &st, AT_FDCWD, copy, KEEP_TIMES) < 0
		       ? error_sys(err, "cannot copy %s", index)
		       : 0;
}

/* A split index has most of its entries in a shared file, which git may just have written too. */
static int sync_parts(const char *git_dir, const char *copy)
{
	cleanup_close int dir = open(git_dir, O_PATH | O_DIRECTORY | O_CLOEXEC);
	cleanup_strv struct strv names = { 0 }, parts = { 0 };

	if (dir < 0 || fs_list(dir, "", &names) < 0)
		return -1;
	strv_add(&parts, path_base(copy));
	strv_each (name, &names)
		if (str_starts(*name, "sharedindex."))
			strv_add(&parts, *name);
	return fs_sync_changes(dir, &parts);
}

int git_index_replace(const char *git_dir, const char *copy, struct error *err)
{
	cleanup_free char *index = path_join(git_dir, "index");

	if (fs_exists(copy) && (sync_parts(git_dir, copy) < 0 || rename(copy, index) < 0))
		return error_sys(err, "cannot replace %s", index);
	return 0;
}

static int change_under_lock(const char *git_dir, struct git_call call, struct error *err)
{
	cleanup_free char *copy = path_join(git_dir, "index.box"), *its_lock = xformat("%s.lock", copy);
	cleanup_strv struct strv env = { 0 };

	if (call.env)
		strv_extend(&env, call.env);
	strv_addf(&env, "GIT_INDEX_FILE=%s", copy);
	call.env = &env;
	unlink(copy);
	unlink(its_lock);
	bool failed = git_index_copy(git_dir, copy, err) < 0 || git_run(&call, err) < 0 ||
		      git_index_replace(git_dir, copy, err) < 0;

	unlink(copy);
	return failed ? -1 : 0;
}

static int lock_and_change(const char *git_dir, const struct git_call *call, struct error *err)
{
	cleanup_free char *lock = path_join(git_dir, "index.lock");
	cleanup_close int dir = open(git_dir, O_PATH | O_DIRECTORY | O_CLOEXEC);
	cleanup_close int held = open(lock, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666);

	if (held < 0)
		return errno == EEXIST ? git_index_refuse_locked(lock, err)
				       : error_sys(err, "cannot make %s", lock);
	fd_close(&held);
	int result = change_under_lock(git_dir, *call, err);

	unlink(lock);
	return result == 0 && fs_sync_path(dir, "") < 0 ? error_sys(err, "cannot write in %s", git_dir)
							: result;
}

int git_index_change(const char *git_dir, const struct git_call *call, struct error *err)
{
	sigset_t before;

	proc_defer_interrupts(&before);
	int result = lock_and_change(git_dir, call, err);

	sigprocmask(SIG_SETMASK, &before, NULL);
	return result;
}
