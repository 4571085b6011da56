/* Files that belong to subordinate ids. */
#include <fcntl.h>
#include <string.h>
#include <unistd.h>

#include "box/fs.h"
#include "box/proc.h"
#include "box/subids.h"
#include "box/walk.h"

static int remove_tree(void *path, struct buf *out, struct error *err)
{
	(void)out;
	return fs_remove_tree(AT_FDCWD, path, err);
}

int subids_remove_tree(const char *path, struct error *err)
{
	if (fs_remove_tree(AT_FDCWD, path, err) == 0)
		return 0;
	if (err->code != EACCES && err->code != EPERM)
		return -1;
	subids_need();
	if (proc_call_as_owner(remove_tree, (void *)path, NULL, err) == 0)
		return 0;
	return *err->hint ? error_hint(err, "%s\nOr delete it with sudo.", err->hint) : -1;
}

struct taking {
	struct subids ids;
	const char *path;
	const struct strv *spared;
	time_t since;
};

static bool is_subordinate(struct id_range range, unsigned id)
{
	return id != range.own && id_is_mapped(range, id);
}

/* Through a handle, as a live box could put another file at the name. A directory is opened to its owner. */
static int take_one(const struct subids *ids, int handle, const struct stat *st)
{
	cleanup_free char *link = xformat("/proc/self/fd/%d", handle);

	if (fchownat(handle, "", is_subordinate(ids->users, st->st_uid) ? ids->users.own : (uid_t)-1,
		     is_subordinate(ids->groups, st->st_gid) ? ids->groups.own : (gid_t)-1,
		     AT_EMPTY_PATH) < 0)
		return -1;
	return S_ISDIR(st->st_mode) && (st->st_mode & S_IRWXU) != S_IRWXU
		       ? chmod(link, (st->st_mode & 07777) | S_IRWXU)
		       : 0;
}

static int take_all(void *context, struct buf *out, struct error *err)
{
	const struct taking *taking = context;
	const struct subids *ids = &taking->ids;
	cleanup_walk struct walk walk = walk_start(AT_FDCWD, taking->path, taking->path, WALK_DEEPEST, 0);
	const struct stat *st = &walk.st;
	size_t count = 0;

	while (walk_next(&walk)) {
		cleanup_close int handle = openat(walk.in->fd, walk.name, O_PATH | O_NOFOLLOW | O_CLOEXEC);

		if (handle < 0 || path_below_any(walk.path, taking->spared) || fstat(handle, &walk.st) < 0 ||
		    (walk.depth && S_ISDIR(st->st_mode) && st->st_dev != walk.in->st.st_dev))
			continue;
		if (st->st_ctime >= taking->since &&
		    (is_subordinate(ids->users, st->st_uid) || is_subordinate(ids->groups, st->st_gid))) {
			if (take_one(ids, handle, st) < 0)
				return error_sys(err, "cannot make you the owner of %s", walk.path);
			count++;
		}
		if (S_ISDIR(st->st_mode))
			walk_enter_handle(&walk, handle);
	}
	buf_add(out, &count, sizeof(count));
	return 0;
}

int subids_take_back(const char *path, const struct strv *spared, time_t since, size_t *count,
		     struct error *err)
{
	struct taking taking = { .path = path, .spared = spared, .since = since };
	cleanup_buf struct buf out = { 0 };

	subids_need();
	if (subids_find(&taking.ids, err) < 0 || proc_call_as_owner(take_all, &taking, &out, err) < 0)
		return -1;
	memcpy(count, out.data, sizeof(*count));
	return 0;
}
