/* Checks the layers that release 0.1 had not yet got onto the disk when the machine went down. */
#include <fcntl.h>
#include <unistd.h>

#include "box/fs.h"
#include "box/notice.h"
#include "box/proc.h"
#include "layer.h"

struct check {
	const struct store *store;
	const struct tree *tree;
};

static bool looks_whole(int files, const struct entry *entry)
{
	struct stat st;

	if (fs_stat_beneath(files, entry->path, &st) < 0)
		return entry->stamp.size < 0;
	if (!entry->stamp.mode || entry->stamp.size < 0)
		return fs_is_whiteout(&st);
	return (st.st_mode & S_IFMT) == (entry->stamp.mode & S_IFMT) &&
	       (S_ISDIR(st.st_mode) || st.st_size == entry->stamp.size);
}

static bool project_still_has(int source, const struct entry *entry)
{
	struct stamp now;
	struct stat st;

	if (source < 0 || fs_stat_beneath(source, entry->path, &st) < 0)
		return false;
	stamp_from_stat(&now, &st);
	return stamp_equal(&entry->stamp, &now);
}

/* A file that has changed since is not copied again: its new content would pass for the baseline. */
static bool mend(int source, int files, const struct entry *entry)
{
	bool available = entry->stamp.mode && !S_ISDIR(entry->stamp.mode) && project_still_has(source, entry);
	const char *name = path_base(entry->path);

	if (looks_whole(files, entry) &&
	    (!available || !S_ISREG(entry->stamp.mode) || fs_same_content(source, files, entry->path)))
		return true;
	cleanup_close int dir = fs_open_parent(files, entry->path);

	if (dir < 0)
		return false;
	if (S_ISDIR(entry->stamp.mode))
		return mkdirat(dir, name, entry->stamp.mode & 0777) == 0;
	if (!entry->stamp.mode)
		return mknodat(dir, name, S_IFCHR, 0) == 0;
	if (available)
		unlinkat(dir, name, 0);
	return available && copy_entry(source, entry, dir, name) >= 0;
}

static int check_layer(const struct check *check, const char *id, struct buf *lost, struct error *err)
{
	cleanup_free char *dir = layer_dir(check->store, id), *path = layer_files(check->store, id);
	cleanup_listing struct listing listing = { 0 };

	if (manifest_read(dir, &listing, err) < 0 || fs_mkdirs(path, 0700, err) < 0)
		return -1;
	cleanup_close int source = open(check->tree->path, O_PATH | O_DIRECTORY | O_CLOEXEC);
	cleanup_close int files = open(path, O_RDONLY | O_DIRECTORY | O_CLOEXEC);

	array_each (entry, listing.entries, listing.count)
		if (!mend(source, files, entry))
			buf_put_field(lost, entry->path);
	return syncfs(files) < 0 ? error_sys(err, "cannot write %s", path) : 0;
}

static int check_layers(void *context, struct buf *lost, struct error *err)
{
	const struct check *check = context;

	umask(0);
	if (check_layer(check, check->tree->base, lost, err) < 0)
		return -1;
	return *check->tree->delta ? check_layer(check, check->tree->delta, lost, err) : 0;
}

int snapshot_check(struct store *store, const struct tree *tree, struct error *err)
{
	cleanup_close int lock = store_lock(store, "check", LOCK_EXCLUSIVE, err);
	cleanup_buf struct buf lost = { 0 };
	size_t offset = 0;

	if (lock < 0 || proc_call_as_owner(check_layers, &(struct check){ store, tree }, &lost, err) < 0)
		return error_wrap(err, "cannot check the snapshot after the machine went down");
	for (const char *path; (path = buf_next_field(&lost, &offset));)
		notice_warn("the snapshot's copy of %s was lost when the machine went down", path);
	if (lost.length)
		notice_warn(
			"what the agent wrote is still in the box; 'box sync' moves it onto a new snapshot");
	if (store_drop_cache(store, tree->path, err) < 0 || store_mark_synced(store, tree->base, err) < 0)
		return -1;
	return store_mark_synced(store, tree->delta, err);
}
