/* Lists a tree with its stat data. Threads take directories from a shared stack. */
#include <errno.h>
#include <fcntl.h>
#include <linux/magic.h>
#include <pthread.h>
#include <stdlib.h>
#include <string.h>
#include <sys/statfs.h>
#include <time.h>
#include <unistd.h>

#include "box/fs.h"
#include "box/gitdir.h"
#include "box/notice.h"
#include "box/threads.h"
#include "layer.h"

struct child {
	size_t path; /* an offset in the directory's `paths` */
	struct stamp stamp;
	struct dir *dir;
};

struct dir {
	char *path;
	struct stamp *stamp; /* in its parent's `children`, or the root's */
	bool in_git, left_out;
	struct buf paths;
	struct child *children;
	size_t count;
	struct dir *next; /* in the stack */
};

struct scan {
	int root;
	dev_t device; /* the root's */
	const struct snapshot_request *request;
	const struct listing *base;
	int64_t started;
	pthread_mutex_t mutex; /* guards all below */
	pthread_cond_t changed;
	struct dir *waiting;
	size_t unfinished, found;
	struct strv *unreadable;
	struct error *err;
	bool failed;
};

static bool is_object(const char *path)
{
	const char *objects = str_starts(path, "objects/") ? path : strstr(path, "/objects/");
	const char *name = path_base(path);
	size_t digits = strspn(name, "0123456789abcdef");

	if (!objects || strstr(path, "refs/"))
		return false;
	return (digits >= 38 && !name[digits]) ||
	       (str_starts(name, "pack-") && strstr(objects, "objects/pack/"));
}

/* Git's rule for racy times, with the file system's precision guessed from the time itself. */
static bool is_racy(const struct stamp *stamp, int64_t started)
{
	return stamp->ctime > started - (stamp->ctime % SECOND ? SECOND / 20 : 2 * SECOND);
}

static uint32_t flags_of_device(const struct scan *scan, const struct stat *st)
{
	if (st->st_dev == scan->device)
		return 0;
	uint32_t hash = (uint32_t)(st->st_dev * UINT64_C(0x9e3779b97f4a7c15) >> 32) & ENTRY_DEVICE;

	/* Two images that are mounted in turn can share a device and inodes, and times in whole seconds. */
	return (hash ? hash : ENTRY_DEVICE) | (st->st_ctim.tv_nsec ? 0 : ENTRY_RACY);
}

/* Whether it is the entry that cannot be looked at, not its directory: a mount that is dead, or not ours. */
static bool is_closed_mount(int dir, int code)
{
	return code == ENOTCONN || (code == EACCES && faccessat(dir, ".", X_OK, AT_EACCESS) == 0);
}

static int leave_out(struct dir *dir)
{
	dir->stamp->flags &= ~(uint32_t)ENTRY_COMPLETE;
	return 0;
}

static int add_child(const struct scan *scan, struct dir *dir, int fd, const char *name)
{
	size_t start = dir->paths.length;
	struct stat st;

	if (dir->in_git && gitdir_is_litter(name))
		return leave_out(dir);
	if (fstatat(fd, name, &st, AT_SYMLINK_NOFOLLOW) < 0) {
		if (!is_closed_mount(fd, errno))
			return errno == ENOENT ? leave_out(dir) : -1;
		/* It is then reported as any directory that cannot be read. */
		st = (struct stat){ .st_mode = S_IFDIR };
	}
	if (!S_ISREG(st.st_mode) && !S_ISDIR(st.st_mode) && !S_ISLNK(st.st_mode))
		return leave_out(dir);
	buf_puts(&dir->paths, dir->path);
	buf_add(&dir->paths, "/", *dir->path ? 1 : 0);
	buf_put_field(&dir->paths, name);
	const char *path = dir->paths.data + start;

	if (strv_has(scan->request->skip, path))
		return leave_out(dir);
	struct child *child = array_push(dir->children, dir->count);

	child->path = start;
	stamp_from_stat(&child->stamp, &st);
	if (S_ISDIR(st.st_mode)) {
		child->dir = xcalloc(1, sizeof(*child->dir));
		child->dir->path = xstrdup(path);
		child->dir->in_git = dir->in_git || str_equal(name, ".git");
	}
	if (dir->in_git && S_ISREG(st.st_mode) && is_object(path))
		child->stamp.flags = ENTRY_OBJECT;
	else if (is_racy(&child->stamp, scan->started))
		child->stamp.flags = ENTRY_RACY;
	if (!(child->stamp.flags & ENTRY_OBJECT))
		child->stamp.flags |= flags_of_device(scan, &st);
	return 0;
}

/* Network and FUSE file systems do not all move a directory's times when its names change. */
static bool keeps_dir_times(int dir)
{
	struct statfs fs;

	return fstatfs(dir, &fs) == 0 && (fs.f_type == EXT4_SUPER_MAGIC || fs.f_type == XFS_SUPER_MAGIC ||
					  fs.f_type == BTRFS_SUPER_MAGIC || fs.f_type == TMPFS_MAGIC);
}

/* Such as the /proc of a chroot. What these list is the kernel's state, and no one's files. */
static bool is_kernel_view(int dir)
{
	static const unsigned long types[] = { PROC_SUPER_MAGIC,   SYSFS_MAGIC,		DEVPTS_SUPER_MAGIC,
					       CGROUP_SUPER_MAGIC, CGROUP2_SUPER_MAGIC, DEBUGFS_MAGIC,
					       TRACEFS_MAGIC,	   SECURITYFS_MAGIC };
	struct statfs fs;

	if (fstatfs(dir, &fs) < 0)
		return false;
	array_each (type, types, COUNT(types))
		if ((unsigned long)fs.f_type == *type)
			return true;
	return false;
}

/* The base's entry for the directory, if its names there can still be trusted. */
static const struct entry *find_unchanged(const struct scan *scan, const struct dir *dir, int fd)
{
	const struct entry *old = listing_find(scan->base, dir->path);

	if (!old || (old->stamp.flags & (ENTRY_COMPLETE | ENTRY_RACY)) != ENTRY_COMPLETE ||
	    !stamp_same_device(&old->stamp, dir->stamp) || !keeps_dir_times(fd))
		return NULL;
	return old->stamp.inode == dir->stamp->inode && old->stamp.ctime == dir->stamp->ctime &&
			       old->stamp.mtime == dir->stamp->mtime
		       ? old
		       : NULL;
}

static int add_known_children(const struct scan *scan, struct dir *dir, int fd, const struct entry *old)
{
	const struct entry *end = listing_skip(scan->base, old);

	for (const struct entry *child = old + 1; child < end; child = listing_skip(scan->base, child))
		if (add_child(scan, dir, fd, path_base(child->path)) < 0)
			return -1;
	return 0;
}

static int read_dir(const struct scan *scan, struct dir *dir)
{
	cleanup_close int fd = fs_open_beneath(scan->root, dir->path, O_PATH | O_DIRECTORY, 0);
	const struct entry *old = find_unchanged(scan, dir, fd);
	cleanup_strv struct strv names = { 0 };

	if (!old && fd >= 0 && (dir->stamp->flags & ENTRY_DEVICE) && is_kernel_view(fd))
		return 0;
	if (fd < 0 || (!old && fs_list(fd, "", &names) < 0))
		return -1;
	dir->stamp->flags |= ENTRY_COMPLETE;
	if (old)
		return add_known_children(scan, dir, fd, old);
	/* People keep a bare repository's work trees inside it; they are not part of it. */
	dir->left_out = scan->request->is_git_dir && *dir->path && strv_has_sorted(&names, ".git");
	for (size_t i = 0; i < names.count && !dir->left_out; i++)
		if (add_child(scan, dir, fd, names.items[i]) < 0)
			return -1;
	return 0;
}

/* With the mutex held. */
static void finish_dir(struct scan *scan, struct dir *dir, int code)
{
	if ((code == EACCES || code == ENOTCONN) && *dir->path) {
		strv_add(scan->unreadable, dir->path);
	} else if (code && !(fs_is_absent(code) && *dir->path) && !scan->failed) {
		errno = code;
		error_sys(scan->err, "cannot read %s", *dir->path ? dir->path : "the directory");
		scan->failed = true;
	}
	dir->left_out |= code != 0;
	array_each (child, dir->children, dir->count) {
		if (child->dir) {
			child->dir->stamp = &child->stamp;
			child->dir->next = scan->waiting;
			scan->waiting = child->dir;
			scan->unfinished++;
		}
	}
	scan->found += dir->count;
	scan->unfinished--;
	pthread_cond_broadcast(&scan->changed);
}

static void work(void *context, unsigned number)
{
	struct scan *scan = context;

	pthread_mutex_lock(&scan->mutex);
	while (scan->unfinished) {
		struct dir *dir = scan->waiting;

		if (!dir) {
			pthread_cond_wait(&scan->changed, &scan->mutex);
			continue;
		}
		scan->waiting = dir->next;
		if (number == 0)
			notice_progress("Scanning", scan->found, 0);
		pthread_mutex_unlock(&scan->mutex);
		int code = snapshot_signal ? EINTR : read_dir(scan, dir) < 0 ? errno : 0;

		pthread_mutex_lock(&scan->mutex);
		finish_dir(scan, dir, code);
	}
	pthread_mutex_unlock(&scan->mutex);
}

/* Moves the directory's contents into the listing, unless they are not wanted, and frees it. */
static void flatten(struct dir *dir, bool wanted, struct listing *listing)
{
	struct entry *own = &listing->entries[listing->count - 1];

	array_each (child, dir->children, dir->count) {
		bool keep = wanted && !(child->dir && child->dir->left_out);

		if (wanted && !keep)
			own->stamp.flags &= ~(uint32_t)ENTRY_COMPLETE;
		if (keep)
			listing->entries[listing->count++] =
				(struct entry){ dir->paths.data + child->path, child->stamp };
		if (child->dir)
			flatten(child->dir, keep, listing);
	}
	strv_add_owned(&listing->blocks, buf_take(&dir->paths));
	free(dir->children);
	free(dir->path);
	free(dir);
}

int scan_tree(int root, const struct snapshot_request *request, const struct listing *base,
	      struct listing *listing, struct strv *unreadable, struct error *err)
{
	struct timespec now;
	struct stat st;

	if (fstat(root, &st) < 0 || clock_gettime(CLOCK_REALTIME, &now) < 0)
		return error_sys(err, "cannot read the directory");
	struct dir *top = xcalloc(1, sizeof(*top));
	struct scan scan = {
		.root = root,
		.device = st.st_dev,
		.request = request,
		.base = base,
		.started = now.tv_sec * SECOND + now.tv_nsec,
		.mutex = PTHREAD_MUTEX_INITIALIZER,
		.changed = PTHREAD_COND_INITIALIZER,
		.waiting = top,
		.unfinished = 1,
		.unreadable = unreadable,
		.err = err,
	};
	struct stamp stamp;

	stamp_from_stat(&stamp, &st);
	stamp.flags = is_racy(&stamp, scan.started) ? ENTRY_RACY : 0;
	top->stamp = &stamp;
	top->path = xstrdup("");
	top->in_git = request->is_git_dir;
	threads_run(work, &scan);
	notice_progress_end();
	listing->entries = xcalloc(scan.found + 1, sizeof(*listing->entries));
	listing->entries[0] = (struct entry){ "", stamp };
	listing->count = 1;
	flatten(top, true, listing);
	return scan.failed ? -1 : 0;
}
