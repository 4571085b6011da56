/*
 * Changes the project's files. All new contents are written to a staging directory first, so a full
 * disk shows before anything has changed; then each is renamed into place. No link is followed.
 * Only a file that is itself a mount point is written in place.
 */
#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/param.h>
#include <unistd.h>

#include "box/fs.h"
#include "box/notice.h"
#include "checkout.h"
#include "closer.h"
#include "stage.h"

enum holding {
	HOLDS_FROM,
	HOLDS_TO,
	HOLDS_OTHER
};

struct mover {
	const struct move *move;
	int root;
	bool recovering; /* an earlier move of this landing may have been cut off */
	char **staged; /* for each step, the path of its new content, or NULL */
	char *dir, *stage_path; /* the directory last staged for, and its stage, */
	int stage; /* which is open */
	struct strv changed_dirs;
	struct closer replaced;
};

void mover_close(struct mover **opened)
{
	struct mover *mover = *opened;

	if (!mover)
		return;
	closer_end(&mover->replaced);
	fd_close(&mover->root);
	fd_close(&mover->stage);
	array_each (path, mover->staged, mover->move->landing->step_count)
		free(*path);
	free(mover->staged);
	free(mover->dir);
	free(mover->stage_path);
	strv_free(&mover->changed_dirs);
	mem_free_pointer(opened);
}

void files_clean_up(const struct landing *landing)
{
	stage_remove_all(landing);
}

static bool is_dir_step(const struct step *step)
{
	return S_ISDIR(step->before.mode) || S_ISDIR(step->after.mode);
}

/* 1 if the path has this version. A directory is no file, and has steps of its own. */
static int has_version(const struct mover *mover, const char *path, const struct version *version,
		       struct error *err)
{
	cleanup_buf struct buf expected = { 0 }, actual = { 0 };
	struct stat st;

	if (fs_stat_beneath(mover->root, path, &st) < 0)
		return fs_is_absent(errno) ? !version->mode : error_sys(err, "cannot read %s", path);
	if (!version->mode || S_ISDIR(st.st_mode))
		return !version->mode && S_ISDIR(st.st_mode);
	if ((st.st_mode ^ version->mode) & (S_ISREG(st.st_mode) ? S_IFMT | S_IXUSR : S_IFMT))
		return 0;
	if (ledger_get_blob(mover->move->store, version, &expected, err) < 0)
		return -1;
	if ((size_t)st.st_size != expected.length)
		return 0;
	if (fs_read_beneath(mover->root, path, expected.length, &actual) < 0)
		return errno == EFBIG || fs_is_absent(errno) ? 0 : error_sys(err, "cannot read %s", path);
	return buf_equal(&expected, &actual);
}

static bool is_written_in_place(const struct mover *mover, const struct step *step)
{
	return S_ISREG(step->before.mode) && S_ISREG(step->after.mode) &&
	       stage_is_mount_point(mover->root, step->path);
}

static int is_half_written(const struct mover *mover, const struct step *step, struct error *err)
{
	cleanup_buf struct buf before = { 0 }, after = { 0 }, actual = { 0 };

	if (!mover->recovering || !is_written_in_place(mover, step))
		return 0;
	if (ledger_get_blob(mover->move->store, &step->before, &before, err) < 0 ||
	    ledger_get_blob(mover->move->store, &step->after, &after, err) < 0)
		return -1;
	return fs_read_beneath(mover->root, step->path, MAX(before.length, after.length), &actual) == 0 &&
	       stage_is_half_written(&actual, &before, &after);
}

static int look(const struct mover *mover, const struct step *step, struct error *err)
{
	int from = has_version(mover, step->path, move_from(mover->move, step), err);
	int to = from == 0 ? has_version(mover, step->path, move_to(mover->move, step), err) : 0;

	if (from == 0 && to == 0)
		from = is_half_written(mover, step, err);
	return from < 0 || to < 0 ? -1 : from ? HOLDS_FROM : to ? HOLDS_TO : HOLDS_OTHER;
}

/* A file keeps its owner and group, and a new one gets its directory's, where we may give them. */
static void inherit_owner(int root, const char *path, int dir, const char *name)
{
	cleanup_free char *above = path_dir(path);
	struct stat st;
	bool exists = fs_stat_beneath(root, path, &st) == 0;

	if (!exists && *path && fs_stat_beneath(root, above, &st) < 0) {
		inherit_owner(root, above, dir, name);
		return;
	}
	if (geteuid() != 0 && (st.st_gid == getegid() || (!exists && !(st.st_mode & S_ISGID))))
		return;
	if (fchownat(dir, name, geteuid() == 0 ? st.st_uid : (uid_t)-1, st.st_gid, AT_SYMLINK_NOFOLLOW) < 0)
		return;
}

static int stage_file(struct mover *mover, const struct step *step, const char *name, struct error *err)
{
	const struct version *to = move_to(mover->move, step);
	cleanup_buf struct buf content = { 0 };
	cleanup_close int fd = -1;

	if (ledger_get_blob(mover->move->store, to, &content, err) < 0)
		return -1;
	if (S_ISLNK(to->mode)
		    ? symlinkat(buf_text(&content), mover->stage, name) < 0
		    : (fd = openat(mover->stage, name, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0600)) < 0 ||
			      fs_write_all(fd, content.data, content.length) < 0)
		return error_sys(err, "cannot write %s", step->path);
	inherit_owner(mover->root, step->path, mover->stage, name);
	/* Some file systems have no modes to set. */
	if (fd >= 0 && fchmod(fd, to->mode & 07777) < 0 && errno != EPERM && errno != EOPNOTSUPP)
		return error_sys(err, "cannot write %s", step->path);
	return 0;
}

static int open_stage(struct mover *mover, const char *path, struct error *err)
{
	const struct landing *landing = mover->move->landing;
	cleanup_free char *dir = path_dir(path);

	if (str_equal(dir, mover->dir))
		return 0;
	free(mover->dir);
	free(mover->stage_path);
	fd_close(&mover->stage);
	mover->stage_path = stage_for(mover->root, landing, dir);
	mover->dir = mem_take(&dir);
	mover->stage = fs_mkdirs_beneath(mover->root, mover->stage_path, 0700);
	if (mover->stage >= 0)
		return 0;
	int code = errno;
	cleanup_free char *holder = path_dir(mover->stage_path), *full = path_join(landing->project, holder);

	errno = code;
	return error_sys(err, "cannot write in %s", full);
}

static int refuse_mount_point(const char *path, struct error *err)
{
	error_set(err, "%s is a mount point, which cannot become another kind of file", path);
	return error_hint(err, "Nothing was changed. Unmount it, and try again.");
}

static int stage_all(struct mover *mover, struct error *err)
{
	const struct landing *landing = mover->move->landing;
	cleanup_strv struct strv paths = { 0 };

	mover->staged = xcalloc(landing->step_count + 1, sizeof(*mover->staged));
	array_each (step, landing->steps, landing->step_count) {
		if (step->kind != STEP_FILE || is_dir_step(step) || !move_to(mover->move, step)->mode)
			continue;
		/* On the way back after a failure, most have not moved, and the disk may be full. */
		int holding = mover->recovering ? look(mover, step, err) : HOLDS_FROM;

		if (holding < 0)
			return -1;
		if (holding != HOLDS_FROM || is_written_in_place(mover, step))
			continue;
		if (!mover->recovering && stage_is_mount_point(mover->root, step->path) &&
		    has_version(mover, step->path, move_to(mover->move, step), err) == 0)
			return refuse_mount_point(step->path, err);
		cleanup_free char *name = xformat("%td", step - landing->steps);

		if (open_stage(mover, step->path, err) < 0 || stage_file(mover, step, name, err) < 0)
			return -1;
		mover->staged[step - landing->steps] = path_join(mover->stage_path, name);
		strv_add(&paths, mover->staged[step - landing->steps]);
	}
	return fs_sync_paths(mover->root, &paths) < 0 ? error_sys(err, "cannot write in %s", landing->project)
						      : 0;
}

static int move_dir(const struct mover *mover, const struct step *step, struct error *err)
{
	const struct version *to = move_to(mover->move, step);
	cleanup_close int parent = fs_open_parent(mover->root, step->path);
	const char *name = path_base(step->path);

	/* One that is not empty has something of the user's in it, and stays. */
	if (!to->mode) {
		if (parent >= 0 && unlinkat(parent, name, AT_REMOVEDIR) < 0 && errno == ENOSPC)
			return error_sys(err, "cannot remove %s", step->path);
		return 0;
	}
	if (parent >= 0 && mkdirat(parent, name, to->mode & 01777) == 0) {
		cleanup_free char *above = path_dir(step->path);

		if (geteuid() == 0)
			inherit_owner(mover->root, above, parent, name);
		return 0;
	}
	return errno == EEXIST || fs_is_absent(errno) ? 0 : error_sys(err, "cannot make %s", step->path);
}

static int write_in_place(const struct mover *mover, const struct step *step, struct error *err)
{
	const struct version *to = move_to(mover->move, step);
	cleanup_buf struct buf content = { 0 };

	if (ledger_get_blob(mover->move->store, to, &content, err) < 0)
		return -1;
	if (stage_write_in_place(mover->root, step->path, &content, to->mode) < 0)
		return error_sys(err, "cannot write %s", step->path);
	return 0;
}

/* As git does, this leaves a file that is a mount point, which is then untracked. */
static int remove_file(int parent, const char *path)
{
	if (!stage_is_mount_point(parent, path_base(path)))
		return unlinkat(parent, path_base(path), 0);
	notice_warn("left %s in the project: it is a mount point, which cannot be removed", path);
	return 0;
}

static int rename_staged(struct mover *mover, const struct step *step, int parent)
{
	const char *staged = mover->staged[step - mover->move->landing->steps], *name = path_base(step->path);
	cleanup_close int stage = staged ? fs_open_parent(mover->root, staged) : -1;

	/* It has changed since it was found to need no new content. */
	if (!staged)
		errno = ENOENT;
	if (stage < 0)
		return -1;
	if (!move_from(mover->move, step)->mode)
		return fs_rename_new(stage, path_base(staged), parent, name);
	int old = fs_open_beneath(parent, name, O_PATH, 0);
	int result = renameat(stage, path_base(staged), parent, name);

	closer_add(&mover->replaced, old);
	return result;
}

static int move_file(struct mover *mover, const struct step *step, struct error *err)
{
	cleanup_free char *dir = path_dir(step->path);
	int holding = look(mover, step, err), result;

	if (holding != HOLDS_FROM)
		return holding == HOLDS_OTHER ? move_leave(mover->move, step->path, err)
		       : holding < 0	      ? -1
					      : 0;
	if (is_written_in_place(mover, step))
		return write_in_place(mover, step, err);
	cleanup_close int parent = fs_mkdirs_beneath(mover->root, dir, 0777);

	if (parent < 0)
		result = -1;
	else if (!move_to(mover->move, step)->mode)
		result = remove_file(parent, step->path);
	else
		result = rename_staged(mover, step, parent);
	if (result < 0 && (errno == EEXIST || fs_is_absent(errno)))
		return move_leave(mover->move, step->path, err);
	strv_add(&mover->changed_dirs, dir);
	return result < 0 ? error_sys(err, "cannot write %s", step->path) : 0;
}

static int mover_open(const struct move *move, struct mover **mover, struct error *err)
{
	*mover = xcalloc(1, sizeof(**mover));
	**mover = (struct mover){ .move = move, .stage = -1, .replaced = CLOSER_START };
	(*mover)->root = open(move->landing->project, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
	return (*mover)->root < 0 ? error_sys(err, "cannot open %s", move->landing->project) : 0;
}

int files_stage(const struct move *move, struct mover **mover, struct error *err)
{
	if (mover_open(move, mover, err) < 0)
		return -1;
	(*mover)->recovering = move->left;
	return stage_all(*mover, err);
}

int files_install(struct mover *mover, struct error *err)
{
	const struct move *move = mover->move;
	const struct landing *landing = move->landing;

	for (size_t i = 0; i < landing->step_count; i++) {
		const struct step *step = &landing->steps[move->landed ? i : landing->step_count - 1 - i];

		if (step->kind == STEP_FILE && is_dir_step(step))
			strv_add(&mover->changed_dirs, step->path);
		if (step->kind == STEP_FILE &&
		    (is_dir_step(step) ? move_dir(mover, step, err) : move_file(mover, step, err)) < 0)
			return -1;
	}
	closer_end(&mover->replaced);
	files_clean_up(landing);
	strv_sort(&mover->changed_dirs);
	return fs_sync_changes(mover->root, &mover->changed_dirs) < 0
		       ? error_sys(err, "cannot write in %s", landing->project)
		       : 0;
}

int files_move(const struct move *move, struct error *err)
{
	cleanup_mover struct mover *mover = NULL;

	return files_stage(move, &mover, err) < 0 ? -1 : files_install(mover, err);
}

int files_check(const struct move *move, struct error *err)
{
	cleanup_mover struct mover *mover = NULL;

	if (mover_open(move, &mover, err) < 0)
		return -1;
	array_each (step, move->landing->steps, move->landing->step_count) {
		int holding =
			step->kind == STEP_FILE && !is_dir_step(step) ? look(mover, step, err) : HOLDS_FROM;

		if (holding < 0 || (holding == HOLDS_OTHER && move_leave(move, step->path, err) < 0))
			return -1;
	}
	return 0;
}
