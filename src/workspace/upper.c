/* Copies of an upper directory, for checkpoints and forks. The box is idle, so nothing moves meanwhile. */
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <string.h>
#include <sys/xattr.h>
#include <unistd.h>

#include "box/fs.h"
#include "box/proc.h"
#include "box/workspace.h"

#define DEEPEST 200

struct copy {
	const char *from, *to, *like;
};

/* Without "opaque", a directory that was removed and made again would get its old files back. */
static int copy_attributes(int from, int to, const struct stat *st)
{
	char names[4096], value[4096];
	ssize_t length = flistxattr(from, names, sizeof(names));

	if (length < 0 && errno != ENOTSUP && errno != ERANGE)
		return -1;
	if (S_ISDIR(st->st_mode) && fs_is_opaque(from) && fsetxattr(to, "user.overlay.opaque", "y", 1, 0) < 0)
		return -1;
	for (const char *name = names; name < names + length; name += strlen(name) + 1) {
		/* The others of overlayfs describe one mount of this very directory. */
		bool wanted = str_starts(name, "user.") && (!str_starts(name, "user.overlay.") ||
							    str_starts(name, "user.overlay.overlay."));
		ssize_t size = wanted ? fgetxattr(from, name, value, sizeof(value)) : -1;

		if (size >= 0 && fsetxattr(to, name, value, (size_t)size, 0) < 0)
			return -1;
	}
	if (fchmod(to, st->st_mode & 07777) < 0)
		return -1;
	return futimens(to, (struct timespec[]){ st->st_atim, st->st_mtim });
}

int upper_copy_entry(int from, const char *name, int to, const char *new_name)
{
	cleanup_buf struct buf target = { 0 };
	struct stat st;

	if (fstatat(from, name, &st, AT_SYMLINK_NOFOLLOW) < 0)
		return -1;
	if (S_ISLNK(st.st_mode))
		return fs_read_beneath(from, name, PATH_MAX, &target) < 0
			       ? -1
			       : symlinkat(buf_text(&target), to, new_name);
	if (!S_ISREG(st.st_mode))
		return mknodat(to, new_name, st.st_mode, 0);
	cleanup_close int source = fs_open_beneath(from, name, O_RDONLY | O_NONBLOCK, 0);
	cleanup_close int copy =
		source < 0 ? -1 : fs_open_beneath(to, new_name, O_WRONLY | O_CREAT | O_EXCL, 0600);

	return copy < 0 || fs_copy_data(source, copy, &st) < 0 ? -1 : copy_attributes(source, copy, &st);
}

/* An agent can set times as it likes, so the bytes are compared too. */
static bool link_if_same(int from, int like, int to, const char *name, const struct stat *st)
{
	struct stat old;

	return like >= 0 && S_ISREG(st->st_mode) && st->st_blocks * 512 >= st->st_size &&
	       fstatat(like, name, &old, AT_SYMLINK_NOFOLLOW) == 0 && old.st_mode == st->st_mode &&
	       old.st_size == st->st_size && old.st_mtim.tv_sec == st->st_mtim.tv_sec &&
	       old.st_mtim.tv_nsec == st->st_mtim.tv_nsec && fs_same_content(from, like, name) &&
	       linkat(like, name, to, name, 0) == 0;
}

static int copy_dir(int from, int like, int to, const char *path, int depth, struct error *err)
{
	cleanup_strv struct strv names = { 0 };
	struct stat st;

	if (depth > DEEPEST) {
		error_set(err, "%.100s... has directories more than %d deep", path, DEEPEST);
		return error_hint(err, "Remove them in the box, then try again.");
	}
	if (from < 0 || to < 0 || fs_list(from, "", &names) < 0)
		return error_sys(err, "cannot copy %s", path);
	strv_each (name, &names) {
		cleanup_free char *child = path_join(path, *name);

		if (fstatat(from, *name, &st, AT_SYMLINK_NOFOLLOW) < 0)
			return error_sys(err, "cannot copy %s", child);
		if (!S_ISDIR(st.st_mode)) {
			if (!link_if_same(from, like, to, *name, &st) &&
			    upper_copy_entry(from, *name, to, *name) < 0)
				return error_sys(err, "cannot copy %s", child);
			continue;
		}
		cleanup_close int older =
			like < 0 ? -1 : fs_open_beneath(like, *name, O_RDONLY | O_DIRECTORY, 0);
		cleanup_close int source = fs_open_beneath(from, *name, O_RDONLY | O_DIRECTORY, 0);
		cleanup_close int target = source < 0 ? -1 : fs_mkdirs_beneath(to, *name, 0700);

		if (copy_dir(source, older, target, child, depth + 1, err) < 0)
			return -1;
	}
	return fstat(from, &st) < 0 || copy_attributes(from, to, &st) < 0
		       ? error_sys(err, "cannot copy %s", path)
		       : 0;
}

static int copy_tree(void *context, struct buf *out, struct error *err)
{
	const struct copy *copy = context;

	(void)out;
	umask(0);
	if (fs_mkdirs(copy->to, 0700, err) < 0)
		return -1;
	cleanup_close int like = copy->like ? open(copy->like, O_RDONLY | O_DIRECTORY | O_CLOEXEC) : -1;
	cleanup_close int to = open(copy->to, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
	cleanup_close int from = open(copy->from, O_RDONLY | O_DIRECTORY | O_CLOEXEC);

	return copy_dir(from, like, to, "", 0, err);
}

int upper_copy(const char *from, const char *to, const char *like, struct error *err)
{
	return proc_call_as_owner(copy_tree, &(struct copy){ from, to, like }, NULL, err);
}
