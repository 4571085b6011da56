/*
 * Git syncs a ref's new content but not the rename that puts it in place, so a power cut would take back a
 * commit that it has reported. Before 2.36 it syncs no content either. Init makes up for both, before it
 * attends to anything else.
 */
#include <fcntl.h>
#include <fnmatch.h>
#include <linux/magic.h>
#include <sys/vfs.h>
#include <unistd.h>

#include "../kernel.h"
#include "box/fs.h"
#include "box/proc.h"
#include "init.h"

#define LOCK_PATIENCE_MS 500
#define LOCK_POLL_US 200
#define DEEPEST_REF 16

bool commit_is_ref_lock(const char *path)
{
	static const char *const patterns[] = { "*refs/heads/*.lock", "*refs/tags/*.lock", "*refs/stash.lock",
						"*reftable/tables.list.lock" };

	array_each (pattern, patterns, COUNT(patterns))
		if (fnmatch(*pattern, path, 0) == 0)
			return true;
	return str_equal(path_base(path), "HEAD.lock");
}

bool commit_is_draft(const char *path)
{
	static const char *const patterns[] = { "*objects/*/tmp_obj_??????", "*sharedindex_??????" };
	const char *name = path_base(path);

	array_each (pattern, patterns, COUNT(patterns))
		if (fnmatch(*pattern, path, 0) == 0)
			return true;
	return str_equal(name, "index.lock") || str_equal(name, "packed-refs.new") ||
	       commit_is_ref_lock(path);
}

static bool is_on_overlay(int dir)
{
	struct statfs system;

	return fstatfs(dir, &system) == 0 && system.f_type == OVERLAYFS_SUPER_MAGIC;
}

void commit_sync_draft(int dir, const char *name)
{
	struct stat st;

	if (!is_on_overlay(dir) || fs_stat_beneath(dir, name, &st) < 0 || !S_ISREG(st.st_mode))
		return;
	cleanup_close int fd = fs_open_beneath(dir, name, O_RDONLY | O_NONBLOCK, 0);

	if (fd >= 0)
		fsync(fd);
}

static void await_removal(int dir, const char *name, int64_t deadline)
{
	struct stat st;

	while (fs_stat_beneath(dir, name, &st) == 0 && proc_now_ms() < deadline)
		usleep(LOCK_POLL_US);
}

/* The git directory's own lock on HEAD goes just after the ref's, and would stop git if it came back. */
static void sync_up_to_git_dir(int dir, int depth, int64_t deadline)
{
	struct stat st;
	bool is_git_dir = fs_stat_beneath(dir, "HEAD", &st) == 0;
	cleanup_close int above = is_git_dir ? -1 : sys_open_path(dir, "..", O_DIRECTORY, RESOLVE_NO_XDEV);

	if (is_git_dir)
		await_removal(dir, "HEAD.lock", deadline);
	else if (above >= 0 && depth < DEEPEST_REF)
		sync_up_to_git_dir(above, depth + 1, deadline);
	fs_sync_path(dir, "");
}

void commit_sync(int dir, const char *lock)
{
	int64_t deadline = proc_now_ms() + LOCK_PATIENCE_MS;

	if (!is_on_overlay(dir))
		return;
	await_removal(dir, lock, deadline);
	sync_up_to_git_dir(dir, 0, deadline);
}
