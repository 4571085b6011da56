/*
 * The home's upper directory and a root's are of one kind, so the one's part can become the other. But the
 * home lay over the live files: where the host has changed one since the box wrote it, the box's version
 * would now pass for an edit that takes the host's back.
 */
#include "adopt.h"

#include <fcntl.h>
#include <sys/xattr.h>

#include "box/escape.h"
#include "box/fs.h"
#include "box/proc.h"
#include "box/subids.h"
#include "state.h"

#define DEEPEST 200

struct adoption {
	const char *upper; /* the home's */
	const char *part; /* the tree's place in the home */
	const char *host;
	const char *git_dir; /* in the tree, or NULL */
	bool over_host; /* the home showed the host's files */
};

static bool is_before(const struct statx_timestamp *time, const struct timespec *other)
{
	return time->tv_sec != other->tv_sec ? time->tv_sec < other->tv_sec : time->tv_nsec <= other->tv_nsec;
}

/* Overlayfs marks the file that it has copied from the layer below. */
static bool is_copied_up(const struct walk *walk)
{
	cleanup_close int fd =
		S_ISREG(walk->st.st_mode) ? fs_open_beneath(walk->in->fd, walk->name, O_RDONLY, 0) : -1;

	return fd >= 0 && fgetxattr(fd, "user.overlay.origin", NULL, 0) >= 0;
}

/*
 * No later than when the box stopped seeing the host's version. A file that took another's place may be the
 * last of many, so for that only its directory can tell.
 */
static int first_written(const struct walk *walk, struct statx_timestamp *time)
{
	struct statx own, dir;

	if (statx(walk->in->fd, walk->name, AT_SYMLINK_NOFOLLOW, STATX_BTIME | STATX_CTIME, &own) < 0 ||
	    statx(walk->in->fd, "", AT_EMPTY_PATH, STATX_BTIME, &dir) < 0)
		return -1;
	*time = !(own.stx_mask & STATX_BTIME) ? own.stx_ctime
		: is_copied_up(walk)	      ? own.stx_btime
					      : dir.stx_btime;
	return 0;
}

/* Adds the host's files at or below `path` that have changed since. Those that the box has too are fine. */
static void find_newer(int upper, int host, const char *path, const struct statx_timestamp *since,
		       struct strv *stale)
{
	cleanup_close int parent = fs_open_parent(host, path);
	cleanup_walk struct walk walk = walk_start(parent, path_base(path), path, DEEPEST, 0);

	while (walk_next(&walk) && walk_stat(&walk) == 0) {
		if (S_ISDIR(walk.st.st_mode))
			walk_enter(&walk);
		else if (is_before(since, &walk.st.st_ctim) && !fs_same_content(upper, host, walk.path))
			strv_add(stale, walk.path);
	}
}

/* A copy with no original. One that the box has only renamed is that too, but its two times differ. */
static bool host_has_removed(const struct walk *walk, int host, const struct statx_timestamp *since)
{
	cleanup_free char *dir = path_dir(walk->path);
	struct stat st;

	return fs_stat_beneath(host, walk->path, &st) < 0 && is_copied_up(walk) &&
	       walk->st.st_mtim.tv_sec == walk->st.st_ctim.tv_sec &&
	       walk->st.st_mtim.tv_nsec == walk->st.st_ctim.tv_nsec &&
	       (fs_stat_beneath(host, dir, &st) < 0 || is_before(since, &st.st_mtim));
}

/* The git directory is left out: none of it lands, and the host's git rewrites its index at every look. */
static int find_stale(const struct adoption *adoption, int upper, struct strv *stale, struct error *err)
{
	cleanup_close int host = open(adoption->host, O_PATH | O_DIRECTORY | O_CLOEXEC);
	cleanup_walk struct walk walk = walk_start(upper, "", "", DEEPEST, 0);
	struct statx_timestamp since = { 0 };
	struct stat st;

	while (walk_next(&walk)) {
		if (str_equal(walk.path, adoption->git_dir))
			continue;
		if (walk_stat(&walk) < 0 || (S_ISDIR(walk.st.st_mode) && walk_enter(&walk) < 0) ||
		    (walk.depth && first_written(&walk, &since) < 0))
			return error_sys(err, "cannot read %s in the box", walk.path);
		bool merges = S_ISDIR(walk.st.st_mode) && !fs_is_opaque(walk.inside->fd) &&
			      (fs_stat_beneath(host, walk.path, &st) < 0 || S_ISDIR(st.st_mode));

		if (!walk.depth || merges)
			continue;
		if (host_has_removed(&walk, host, &since))
			strv_add(stale, walk.path);
		find_newer(upper, host, walk.path, &since, stale);
	}
	return 0;
}

static int refuse_other(const struct adoption *adoption, struct error *err)
{
	error_set(err, "the box has removed ~/%s, or has another of that name", adoption->part);
	return error_hint(
		err,
		"Nothing was changed. Take what you need from it with 'box cp', and start over with 'box reset'.");
}

/* `out` stays empty if there is nothing to adopt. */
static int examine(void *context, struct buf *out, struct error *err)
{
	const struct adoption *adoption = context;
	cleanup_strv struct strv names = { 0 }, stale = { 0 };
	bool replaced = false;
	cleanup_close int upper = upper_open_dir(adoption->upper, adoption->part, &replaced);

	if (upper < 0 ? !fs_is_absent(errno) : fs_list(upper, "", &names) < 0)
		return error_sys(err, "cannot read ~/%s in the box", adoption->part);
	if (names.count && (replaced || !adoption->over_host))
		return refuse_other(adoption, err);
	if (!names.count)
		return 0;
	if (find_stale(adoption, upper, &stale, err) < 0)
		return -1;
	buf_puts(out, adoption->part);
	if (!stale.count)
		return 0;
	strv_sort(&stale);
	cleanup_free char *list = escape_list(&stale);

	error_set(err, "you have changed %s there since the box wrote to %s", list,
		  stale.count == 1 ? "it" : "them");
	return error_hint(
		err,
		"Nothing was changed. Give the box's version another name there, bring in yours with 'box cp', and try again. Merge the two afterwards.");
}

int root_adopt(struct draft *draft, const struct root *root, struct error *err)
{
	const struct box *box = draft->box;
	cleanup_free char *home = fs_home(err), *home_dir = box_home_dir(box),
			  *upper = sandbox_home_upper(home_dir);

	if (!home)
		return -1;
	root_each_tree (tree, root) {
		struct adoption adoption = { upper, path_below(tree->path, home), tree->path,
					     root_git_dir_in(root, tree->path),
					     box->options.home == HOME_OVERLAY };
		cleanup_buf struct buf found = { 0 };

		if (!adoption.part || !fs_exists(upper))
			continue;
		if (proc_call_as_owner(examine, &adoption, &found, err) < 0)
			return -1;
		cleanup_free char *from = path_join(upper, adoption.part),
				  *to = tree_dir(box, root, tree, "upper");

		if (found.length && upper_copy(from, to, err) < 0)
			return -1;
		if (found.length)
			strv_add(&draft->adopted, from);
	}
	return 0;
}

void draft_clear_adopted(const struct draft *draft)
{
	struct error ignored;

	strv_each (dir, &draft->adopted)
		subids_remove_tree(*dir, &ignored);
}
