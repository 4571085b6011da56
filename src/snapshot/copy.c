/* Copies a listing into a new layer: directories first, then files on several threads. */
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <pthread.h>
#include <stdatomic.h>
#include <string.h>
#include <unistd.h>

#include "box/filecopy.h"
#include "box/fs.h"
#include "box/notice.h"
#include "box/threads.h"
#include "layer.h"

/* Neighbours go to one thread, so that threads seldom wait for the same directory's lock. */
#define BATCH 256
/* For the progress bar: making a file costs about as much as copying this many bytes. */
#define FILE_COST 32768

struct copy {
	int source, target;
	struct listing *listing;
	const struct layer *older;
	uint64_t total;
	atomic_size_t next;
	atomic_uint_fast64_t done;
	atomic_bool failed;
	pthread_mutex_t mutex; /* guards the two below */
	struct strv *unreadable;
	struct error *err;
};

static void take_times(struct stat *st, const struct stamp *stamp)
{
	int64_t nanoseconds = (stamp->mtime % 1000000000 + 1000000000) % 1000000000;

	st->st_atim = (struct timespec){ .tv_nsec = UTIME_OMIT };
	st->st_mtim = (struct timespec){ .tv_sec = (stamp->mtime - nanoseconds) / 1000000000,
					 .tv_nsec = nanoseconds };
}

static bool same_target(int a, int b, const char *path)
{
	cleanup_buf struct buf first = { 0 }, second = { 0 };

	return fs_read_beneath(a, path, PATH_MAX, &first) == 0 &&
	       fs_read_beneath(b, path, PATH_MAX, &second) == 0 && buf_equal(&first, &second);
}

bool layer_has(const struct layer *layer, const struct entry *old, int source, const struct entry *now)
{
	if (!old || !stamp_equal(&old->stamp, &now->stamp))
		return false;
	if (!S_ISREG(old->stamp.mode) && !S_ISLNK(old->stamp.mode))
		return true;
	if (!stamp_same_device(&old->stamp, &now->stamp))
		return false;
	if (!(old->stamp.flags & ENTRY_RACY))
		return true;
	return (S_ISLNK(old->stamp.mode) ? same_target : fs_same_content)(layer->files, source, now->path);
}

/* A file of another owner is copied instead: overlayfs could not copy it up in the box. */
static bool link_object(int from, const struct entry *entry, int dir, const char *name)
{
	struct stat st;

	return fstatat(from, entry->path, &st, AT_SYMLINK_NOFOLLOW) == 0 && st.st_uid == geteuid() &&
	       st.st_gid == getegid() && linkat(from, entry->path, dir, name, 0) == 0;
}

/* The copy has the mode and time that the scan saw, as the manifest does. */
int copy_entry(int source, const struct entry *entry, int dir, const char *name)
{
	struct stat st = { 0 };

	if (S_ISLNK(entry->stamp.mode)) {
		take_times(&st, &entry->stamp);
		return filecopy_link(source, entry->path, &st, dir, name);
	}
	if ((entry->stamp.flags & ENTRY_OBJECT) && link_object(source, entry, dir, name))
		return 0;
	cleanup_close int from = fs_open_beneath(source, entry->path, O_RDONLY | O_NONBLOCK, 0);

	if (from < 0 || fstat(from, &st) < 0)
		return -1;
	st.st_mode = entry->stamp.mode | S_IRUSR;
	take_times(&st, &entry->stamp);
	return filecopy_file(from, &st, dir, name, KEEP_TIMES) < 0 ? -1 : st.st_size != entry->stamp.size;
}

static int place(const struct copy *copy, const struct entry *entry, int dir)
{
	const char *name = path_base(entry->path);

	if (!entry->stamp.mode)
		return mknodat(dir, name, S_IFCHR, 0);
	for (const struct layer *layer = copy->older; layer < copy->older + 2; layer++)
		if (layer_has(layer, listing_find(&layer->listing, entry->path), copy->source, entry) &&
		    linkat(layer->files, entry->path, dir, name, 0) == 0)
			return 0;
	return copy_entry(copy->source, entry, dir, name);
}

/* A file that has gone since the scan, or cannot be read, is left out. Anything else ends the copy. */
static void give_up_on(struct copy *copy, struct entry *entry, int dir)
{
	int code = errno;
	bool object_gone = fs_is_absent(code) && (entry->stamp.flags & ENTRY_OBJECT);

	pthread_mutex_lock(&copy->mutex);
	entry->stamp.size = -1;
	if (code == EACCES)
		strv_add(copy->unreadable, entry->path);
	if (dir >= 0 && !object_gone && (code == EACCES || fs_is_absent(code)))
		code = (entry->stamp.flags & ENTRY_COVERS) &&
				       mknodat(dir, path_base(entry->path), S_IFCHR, 0) < 0
			       ? errno
			       : 0;
	if (code && !atomic_exchange(&copy->failed, true)) {
		errno = code;
		error_sys(copy->err, "cannot copy %s", entry->path);
		if (object_gone)
			copy->err->code = EAGAIN;
	}
	pthread_mutex_unlock(&copy->mutex);
}

static void work(void *context, unsigned number)
{
	struct copy *copy = context;
	cleanup_free char *open_path = NULL;
	cleanup_close int dir = -1;

	for (size_t i = 0, end = 0; !copy->failed && !snapshot_signal; i++) {
		if (i == end) {
			i = atomic_fetch_add(&copy->next, BATCH);
			end = i + BATCH;
		}
		if (i >= copy->listing->count)
			break;
		struct entry *entry = &copy->listing->entries[i];

		if (S_ISDIR(entry->stamp.mode))
			continue;
		cleanup_free char *parent = path_dir(entry->path);

		if (!str_equal(parent, open_path)) {
			fd_close(&dir);
			mem_free_pointer(&open_path);
			dir = fs_open_beneath(copy->target, parent, O_PATH | O_DIRECTORY, 0);
			open_path = mem_take(&parent);
		}
		copy->done += (uint64_t)entry->stamp.size + FILE_COST;
		int placed = dir < 0 ? -1 : place(copy, entry, dir);

		if (placed < 0)
			give_up_on(copy, entry, dir);
		else if (placed > 0)
			entry->stamp.flags |= ENTRY_RACY;
		if (number == 0)
			notice_progress("Snapshot", copy->done, copy->total);
	}
}

/* Last, since adding a file moves a directory's time, and a read-only one takes no more. */
static int finish_dirs(const struct listing *listing, int target, struct error *err)
{
	for (size_t i = listing->count; i-- > 0;) {
		const struct entry *entry = &listing->entries[i];
		const char *path = *entry->path ? entry->path : ".";

		if (!S_ISDIR(entry->stamp.mode))
			continue;
		struct stat st = { .st_mode = (entry->stamp.mode & 01777) | S_IRUSR | S_IXUSR };

		take_times(&st, &entry->stamp);
		if (filecopy_looks(target, path, &st) < 0)
			return error_sys(err, "cannot copy %s", path);
	}
	return 0;
}

int copy_entries(int source, struct listing *listing, const struct layer older[2], int target,
		 struct strv *unreadable, struct error *err)
{
	struct copy copy = {
		.source = source,
		.target = target,
		.listing = listing,
		.older = older,
		.mutex = PTHREAD_MUTEX_INITIALIZER,
		.unreadable = unreadable,
		.err = err,
	};

	array_each (entry, listing->entries, listing->count) {
		if (!S_ISDIR(entry->stamp.mode))
			copy.total += (uint64_t)entry->stamp.size + FILE_COST;
		else if (*entry->path && mkdirat(target, entry->path, 0700) < 0)
			return error_sys(err, "cannot copy %s", entry->path);
	}
	mode_t mask = umask(0);

	threads_run(work, &copy);
	umask(mask);
	notice_progress_end();
	if (snapshot_signal)
		return error_set(err, "interrupted");
	return copy.failed ? -1 : finish_dirs(listing, target, err);
}
