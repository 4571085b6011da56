/* The layers that a part of the system gets for one start, and its upper directory. */
#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <unistd.h>

#include "box/filecopy.h"
#include "box/fs.h"
#include "box/system.h"
#include "plan.h"

/* What packages expect in a /var that starts empty. */
static const char *const var_dirs[] = { "var/backups", "var/cache", "var/lib", "var/log/apt", "var/spool" };
static const char *const var_links[][2] = { { "run", "/run" }, { "lock", "/run/lock" } };

/* Whose a file of the host's is cannot be seen from here. It is taken to belong with its directory. */
static void give_owner(const struct subids *ids, const struct stat *dir, struct stat *st)
{
	bool is_users = dir->st_uid == ids->users.own;

	if (!id_is_mapped(ids->users, st->st_uid))
		st->st_uid = is_users ? id_on_host(ids->users, 0) : dir->st_uid;
	if (!id_is_mapped(ids->groups, st->st_gid))
		st->st_gid = is_users ? id_on_host(ids->groups, 0) : dir->st_gid;
}

/* A large file is only a place to mount the real one. The skeleton has those that cannot be read. */
static int copy_entry(int host, int layer, const char *name, struct stat *st)
{
	if (S_ISLNK(st->st_mode))
		return filecopy_link(host, name, st, layer, name) < 0 ? -1 : filecopy_owner(layer, name, st);
	cleanup_close int from =
		S_ISREG(st->st_mode) ? fs_open_beneath(host, name, O_RDONLY | O_NONBLOCK, 0) : -1;

	if (st->st_size > LARGEST_COPY)
		st->st_size = 0;
	return from < 0 ? 0 : filecopy_file(from, st, layer, name, KEEP_MODE | KEEP_TIMES | KEEP_OWNER);
}

/* The masks are there already, and stay. A directory that the skeleton lacks gets a place to be mounted. */
static int add_top_level(int layer, const struct mount_step *step, const struct mounts *mounts,
			 const char *bones, struct error *err)
{
	cleanup_close int host = open(step->target, O_PATH | O_DIRECTORY | O_NOFOLLOW | O_CLOEXEC);
	cleanup_strv struct strv names = { 0 };
	struct stat dir, st;

	if (host < 0 || stat(bones, &dir) < 0 || fs_list(host, "", &names) < 0)
		return error_sys(err, "cannot read %s", step->target);
	strv_each (name, &names) {
		if (fs_exists_in(bones, *name) || fs_stat_beneath(host, *name, &st) < 0)
			continue;
		give_owner(mounts->ids, &dir, &st);
		if ((S_ISDIR(st.st_mode) ? mkdirat(layer, *name, 0755)
					 : copy_entry(host, layer, *name, &st)) < 0 &&
		    errno != EEXIST && errno != ENOENT)
			return error_sys(err, "cannot copy %s/%s", step->target, *name);
	}
	return 0;
}

/* It takes the place of its mask. Where that has no directory, it is left out. */
static int place(int layer, const struct placed_file *file, const struct subids *ids)
{
	cleanup_close int dir = fs_open_parent(layer, file->path), fd = -1;
	const char *name = path_base(file->path);

	if (dir < 0)
		return fs_is_absent(errno) ? 0 : -1;
	unlinkat(dir, name, 0);
	if (file->is_link ? symlinkat(file->text, dir, name) < 0
			  : (fd = fs_open_beneath(dir, name, O_WRONLY | O_CREAT | O_EXCL, 0644)) < 0 ||
				    fs_write_all(fd, file->text, strlen(file->text)) < 0)
		return -1;
	return fchownat(dir, name, id_on_host(ids->users, 0), id_on_host(ids->groups, 0),
			AT_SYMLINK_NOFOLLOW);
}

int layer_of_system(const char *name, const struct mount_step *step, const struct mounts *mounts,
		    struct error *err)
{
	cleanup_free char *bones = path_join(mounts->skeleton, step->target + 1);
	cleanup_strv struct strv lowers = { 0 };

	if (step->source)
		strv_add(&lowers, bones);
	if (step->source && !step->split)
		strv_add(&lowers, step->source);
	cleanup_close int layer = layer_of_masks(name, step, &lowers, err);

	if (layer < 0 || layer_add_stand_ins(name, step, err) < 0)
		return -1;
	array_each (file, step->placed, step->placed_count)
		if (place(layer, file, mounts->ids) < 0)
			return error_sys(err, "cannot make %s/%s", step->target, file->path);
	for (size_t i = 0; !step->source && str_equal(step->target, "/var") && i < COUNT(var_links); i++)
		if (symlinkat(var_links[i][1], layer, var_links[i][0]) < 0)
			return error_sys(err, "cannot make /var/%s", var_links[i][0]);
	return step->split && add_top_level(layer, step, mounts, bones, err) < 0 ? -1 : fd_take(&layer);
}

/* The box sees these in place of the skeleton's, so each that is new gets that one's owner and mode. */
static int make_upper(int upper, const char *path, const struct mounts *mounts)
{
	cleanup_free char *within = path_join(path, ".");

	path_each_dir (dir, within) {
		cleanup_free char *bone = path_join(mounts->skeleton, dir);
		cleanup_close int parent = fs_open_parent(upper, dir);
		const char *name = path_base(dir);
		struct stat st;

		if (parent < 0)
			return -1;
		if (mkdirat(parent, name, 0755) == 0 && stat(bone, &st) == 0 &&
		    (filecopy_owner(parent, name, &st) < 0 || filecopy_looks(parent, name, &st) < 0))
			return -1;
	}
	return fs_open_beneath(upper, path, O_PATH | O_DIRECTORY, 0);
}

int system_open_upper(int system, const struct mount_step *step, const struct mounts *mounts)
{
	cleanup_close int upper = fs_mkdirs_beneath(system, SYSTEM_UPPER, 0700);

	/* It stands for "/", and programs such as systemd-tmpfiles trust no path unless that is root's. */
	if (upper >= 0 && !step->target[1] &&
	    (fchown(upper, id_on_host(mounts->ids->users, 0), id_on_host(mounts->ids->groups, 0)) < 0 ||
	     fchmod(upper, 0755) < 0))
		return -1;
	/* One that the box has replaced stays as it is. */
	array_each (dir, var_dirs, !step->source && str_equal(step->target, "/var") ? COUNT(var_dirs) : 0) {
		int made = make_upper(upper, *dir, mounts);

		fd_close(&made);
	}
	return upper < 0 ? -1 : make_upper(upper, step->target + 1, mounts);
}
