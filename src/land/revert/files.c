/* Puts files back in a box that may be live. Each is replaced in one step. */
#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#include "box/escape.h"
#include "box/filecopy.h"
#include "box/fs.h"
#include "box/proc.h"
#include "box/revert.h"

static int compare_paths(const void *a, const void *b)
{
	return strcmp(((const struct reversal *)a)->change->path, ((const struct reversal *)b)->change->path);
}

static const struct reversal *find(const struct revert *revert, const struct change *change)
{
	return array_find(&(struct reversal){ .change = change }, revert->items, revert->count,
			  sizeof(*revert->items), compare_paths);
}

/* Whether there is a file at the change's path in the end. */
static bool remains(const struct revert *revert, const struct change *change)
{
	const struct reversal *item = change ? find(revert, change) : NULL;

	return change && (item ? item->version.mode : change->after.mode || change->stays_on_disk);
}

/* As when a file has become a directory or a link, and only one of the two is taken back. */
static int check_room(const struct revert *revert, struct error *err)
{
	const struct change_set *set = revert->set;

	array_each (below, set->changes, set->count) {
		path_each_dir (dir, remains(revert, below) ? below->path : "") {
			const struct change *above = change_set_find(set, dir);

			if (!remains(revert, above) || !(find(revert, above) || find(revert, below)))
				continue;
			bool is_above = find(revert, above);
			cleanup_free char *wanted = escape_name((is_above ? above : below)->path);
			cleanup_free char *other = escape_name((is_above ? below : above)->path);

			error_set(err, "the box's %s is in the way of %s", other, wanted);
			return error_hint(err, "Nothing was changed. Take both back.");
		}
	}
	return 0;
}

static struct stat look(const struct revert *revert, const char *path)
{
	struct stat st;

	return fs_stat_beneath(revert->upper, path, &st) == 0 && !S_ISDIR(st.st_mode) && !fs_is_whiteout(&st)
		       ? st
		       : (struct stat){ 0 };
}

/* What stays of a file was worked out from the scan's copy, so it would lack a later write. */
static int check_as_scanned(const struct revert *revert, const struct reversal *item, struct error *err)
{
	const struct change *change = item->change;
	cleanup_buf struct buf scanned = { 0 }, now = { 0 };

	if (version_read(revert->set->objects, &change->after, &scanned, err) < 0)
		return -1;
	if (fs_read_beneath(revert->upper, change->path, LIMIT_FILE_SIZE, &now) == 0 &&
	    buf_equal(&scanned, &now))
		return 0;
	cleanup_free char *name = escape_name(change->path);

	error_set(err, "the box has just written to %s", name);
	return error_hint(err, "Nothing was changed. Look at it again, and choose anew.");
}

static int note_written(void *context, struct buf *out, struct error *err)
{
	const struct revert *revert = context;

	array_each (item, revert->items, revert->count) {
		struct stat st = look(revert, item->change->path);

		if (item->in_part && st.st_mode && check_as_scanned(revert, item, err) < 0)
			return -1;
		buf_add(out, &st, sizeof(st));
	}
	return 0;
}

int revert_prepare(struct revert *revert, struct error *err)
{
	cleanup_buf struct buf written = { 0 };

	array_sort(revert->items, revert->count, sizeof(*revert->items), compare_paths);
	if (check_room(revert, err) < 0 || proc_call_as_owner(note_written, revert, &written, err) < 0)
		return -1;
	for (size_t i = 0; i < revert->count; i++)
		memcpy(&revert->items[i].written, written.data + i * sizeof(struct stat),
		       sizeof(struct stat));
	return 0;
}

static int check_unwritten(const struct revert *revert, const struct reversal *item, struct error *err)
{
	const struct stat now = look(revert, item->change->path), *old = &item->written;

	if (!now.st_mode ||
	    (now.st_ino == old->st_ino && now.st_size == old->st_size &&
	     now.st_mtim.tv_sec == old->st_mtim.tv_sec && now.st_mtim.tv_nsec == old->st_mtim.tv_nsec))
		return 0;
	return error_set(err, "the box has just written to %s, so that is left as it is", item->change->path);
}

struct job {
	const struct revert *revert;
	int root; /* of the project, as the box sees it */
	char *temporary;
	mode_t mask;
};

/* As in git, a directory goes with its last file, unless the snapshot has it. */
static void remove_emptied(const struct job *job, const char *path)
{
	cleanup_free char *dir = path_dir(path);
	cleanup_close int above = *dir ? fs_open_parent(job->root, dir) : -1;
	struct stat st;

	if (above >= 0 && (stack_find(job->revert->snapshot, dir, &st) < 0 || !S_ISDIR(st.st_mode)) &&
	    unlinkat(above, path_base(dir), AT_REMOVEDIR) == 0)
		remove_emptied(job, dir);
}

static int remove_file(const struct job *job, const struct reversal *item, struct error *err)
{
	const char *path = item->change->path;
	cleanup_close int dir = fs_open_parent(job->root, path);

	if (dir < 0)
		return fs_is_absent(errno) ? 0 : error_sys(err, "cannot remove %s", path);
	if (check_unwritten(job->revert, item, err) < 0)
		return -1;
	if (facts_have(&item->change->facts, FACT_TOO_DEEP) && fs_remove_tree(dir, path_base(path), err) < 0)
		return -1;
	if (unlinkat(dir, path_base(path), 0) < 0 && errno != ENOENT && errno != EISDIR)
		return error_sys(err, "cannot remove %s", path);
	remove_emptied(job, path);
	return 0;
}

static int copy_original(const struct job *job, const char *path, int dir)
{
	struct stat st;
	int layer = stack_find(job->revert->snapshot, path, &st);

	if (layer >= 0 && S_ISLNK(st.st_mode))
		return filecopy_link(layer, path, NULL, dir, job->temporary);
	cleanup_close int from = layer < 0 ? -1 : fs_open_beneath(layer, path, O_RDONLY, 0);

	return from < 0 ? -1 : filecopy_file(from, &st, dir, job->temporary, KEEP_MODE);
}

/* A file keeps its permissions, unless its executable bit is what goes back. */
static int write_content(const struct job *job, const struct reversal *item, const struct buf *content,
			 int dir)
{
	mode_t old = item->written.st_mode, wanted = item->version.mode;

	if (S_ISLNK(wanted))
		return symlinkat(buf_text(content), dir, job->temporary);
	cleanup_close int fd = fs_open_beneath(dir, job->temporary, O_WRONLY | O_CREAT | O_EXCL, 0600);
	bool keeps = S_ISREG(old) && !((old ^ wanted) & S_IXUSR);

	if (fd < 0 || fs_write_all(fd, content->data, content->length) < 0)
		return -1;
	return fchmod(fd, keeps ? old & 0777 : (wanted & S_IXUSR ? 0777 : 0666) & ~job->mask);
}

static int put_in_place(const struct job *job, const struct reversal *item, int dir, struct error *err)
{
	const char *path = item->change->path, *name = path_base(path);
	cleanup_buf struct buf content = { 0 };
	struct stat st;

	if (!item->as_snapshot && version_read(job->revert->set->objects, &item->version, &content, err) < 0)
		return -1;
	if ((item->as_snapshot ? copy_original(job, path, dir) : write_content(job, item, &content, dir)) < 0)
		return error_sys(err, "cannot write %s", path);
	/* The files that were in it have gone by now. */
	if (fs_stat_beneath(dir, name, &st) == 0 && S_ISDIR(st.st_mode) && fs_remove_tree(dir, name, err) < 0)
		return -1;
	if (check_unwritten(job->revert, item, err) < 0)
		return -1;
	return renameat(dir, job->temporary, dir, name) < 0 ? error_sys(err, "cannot write %s", path) : 0;
}

static int write_file(const struct job *job, const struct reversal *item, struct error *err)
{
	cleanup_free char *parent = path_dir(item->change->path);
	cleanup_close int dir = fs_mkdirs_beneath(job->root, parent, 0777);

	if (dir < 0)
		return error_sys(err, "cannot reach %s without following a link", item->change->path);
	if (put_in_place(job, item, dir, err) == 0)
		return 0;
	unlinkat(dir, job->temporary, 0);
	return -1;
}

static int replace_all(void *context, struct buf *out, struct error *err)
{
	const struct job *job = context;
	const struct revert *revert = job->revert;
	cleanup_strv struct strv paths = { 0 };

	(void)out;
	for (int writes = 0; writes <= 1; writes++) {
		array_each (item, revert->items, revert->count) {
			if (item->change->gone || writes != (item->version.mode != 0))
				continue;
			if ((writes ? write_file : remove_file)(job, item, err) < 0)
				return -1;
			strv_add(&paths, item->change->path);
		}
	}
	return fs_sync_changes(revert->upper, &paths) < 0
		       ? error_sys(err, "cannot get the files onto the disk")
		       : 0;
}

static int open_root(const struct revert *revert, const struct view *view, struct error *err)
{
	int root = fs_open_beneath(view->root, root_path(revert->root) + 1, O_PATH | O_DIRECTORY, 0);

	return root < 0 ? error_sys(err, "cannot reach %s in the box", root_path(revert->root)) : root;
}

static int find_covered(void *context, struct buf *out, struct error *err)
{
	const struct job *job = context;
	const struct change_set *set = job->revert->set;
	cleanup_strv struct strv paths = { 0 };

	(void)out;
	array_each (item, job->revert->items, job->revert->count)
		if (!item->change->gone && fs_crosses_mount(job->root, item->change->path))
			strv_add_owned(&paths, change_set_name(set, item->change->path));
	cleanup_free char *names = escape_list(&paths);

	if (!paths.count)
		return 0;
	error_set(err, "the box now shares %s with the host, so your own files would change", names);
	return error_hint(err,
			  "Nothing was changed. Leave that out, as with ':!PATH', or end the sharing:\n"
			  "box set %s --unset rw=PATH (or ro=PATH), and box stop %s if it is live.",
			  set->box, set->box);
}

int revert_check_mounts(const struct revert *revert, const struct view *view, struct error *err)
{
	cleanup_close int root = open_root(revert, view, err);

	return root < 0 ? -1
			: proc_call_as_owner(find_covered, &(struct job){ revert, .root = root }, NULL, err);
}

int revert_files(struct revert *revert, const struct view *view, struct error *err)
{
	cleanup_close int root = open_root(revert, view, err);
	char id[ID_SIZE];

	if (root < 0)
		return -1;
	store_new_id(id);
	cleanup_free char *temporary = xformat(".box-revert-%.8s", id);
	struct job job = { revert, root, temporary, umask(0) };

	umask(job.mask);
	/* The box can change the modes of its own files, so none that it has set holds this up. */
	return proc_call_as_owner(replace_all, &job, NULL, err);
}
