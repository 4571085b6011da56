#include "bulk.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>

#include "box/fs.h"
#include "directory.h"
#include "shelf.h"

#define WRITTEN_AT_ONCE (8 << 20)
#define SET_ASIDE BULK_FILE "-damaged"
#define JOURNAL "-journal"

/* The disk works while the rest is copied. To close `fd` drops SQLite's locks, so that is left for last. */
static void start_writing(const char *dir, int *fd)
{
	cleanup_free char *path = path_join(dir, BULK_FILE);

	if (*fd < 0)
		*fd = open(path, O_RDONLY | O_CLOEXEC);
	sync_file_range(*fd, 0, 0, SYNC_FILE_RANGE_WRITE);
}

static int take_offers(const char *home, const char *dir, const struct offers *offers,
		       const struct strv *named, struct strv *kept, struct error *err)
{
	cleanup_close int fd = -1;
	cleanup_shelf struct shelf bulk = { .file.home = home, .dir = dir, .name = BULK_FILE };
	cleanup_buf struct buf content = { 0 };
	size_t unwritten = 0;

	if (shelf_list(&bulk, err) < 0)
		return -1;
	strv_extend(kept, &bulk.ids);
	array_each (offer, offers->items, offers->count) {
		const struct id_text id = oid_text(&offer->id);

		if (!strv_has_sorted(named, id.text) || strv_has_sorted(&bulk.ids, id.text))
			continue;
		buf_clear(&content);
		if (offer->read(offer->context, &offer->id, &content, err) < 0 ||
		    shelf_put(&bulk, id.text, &content, err) < 0)
			return -1;
		strv_add(kept, id.text);
		unwritten += content.length;
		if (unwritten >= WRITTEN_AT_ONCE) {
			start_writing(dir, &fd);
			unwritten = 0;
		}
	}
	strv_sort(kept);
	return shelf_commit(&bulk, err);
}

/* With its journal, which it needs if a write has failed too. */
static int set_aside(const char *dir)
{
	cleanup_free char *path = path_join(dir, BULK_FILE), *aside = xformat("%s/" SET_ASIDE, dir);

	for (int number = 2; fs_exists(aside); number++) {
		free(aside);
		aside = xformat("%s/" SET_ASIDE "-%d", dir, number);
	}
	cleanup_free char *journal = xformat("%s" JOURNAL, path),
			  *journal_aside = xformat("%s" JOURNAL, aside);

	return rename(path, aside) < 0 || (rename(journal, journal_aside) < 0 && errno != ENOENT) ? -1 : 0;
}

int bulk_take_offers(const char *home, const char *dir, const struct offers *offers, const struct strv *named,
		     struct strv *kept, struct error *err)
{
	if (take_offers(home, dir, offers, named, kept, err) == 0)
		return 0;
	/* SQLite says the same of one read that has failed, so the file goes on serving what it can. */
	if (err->code != EBADMSG || set_aside(dir) < 0)
		return -1;
	strv_free(kept);
	return take_offers(home, dir, offers, named, kept, err);
}

/* The paths of all boxes' files, with those that are set aside. `trouble` is told of a box that cannot be
 * listed. */
static int list_holders(const char *home, struct strv *paths, struct error *trouble, struct error *err)
{
	cleanup_free char *boxes = path_join(home, "boxes");
	cleanup_strv struct strv ids = { 0 };

	if (fs_list(AT_FDCWD, boxes, &ids) < 0 && errno != ENOENT)
		return error_sys(err, "cannot read %s", boxes);
	strv_each (id, &ids) {
		cleanup_free char *dir = store_box_dir(home, *id);
		cleanup_strv struct strv names = { 0 };

		if (fs_list(AT_FDCWD, dir, &names) < 0 && !fs_is_absent(errno))
			error_sys(trouble, "cannot read %s", dir);
		strv_each (name, &names)
			if (str_starts(*name, BULK_FILE) && !str_ends(*name, JOURNAL))
				strv_add_owned(paths, path_join(dir, *name));
	}
	return 0;
}

/* A file that is damaged, or has gone with its box meanwhile, has nothing. */
static int unless_lost(int result, const struct db *file, const struct error *err)
{
	if (result >= 0)
		return result;
	return err->code == EBADMSG || str_starts(path_base(file->side_file), SET_ASIDE) ||
			       !fs_exists(file->side_file)
		       ? 0
		       : -1;
}

/* The same, but `trouble` is told if the disk has failed, as the file may then be whole. */
static int noting_trouble(int result, const struct db *file, struct error *trouble, const struct error *err)
{
	int cause = result >= 0 ? 0 : err->code == EBADMSG ? db_disk_failure(file) : err->code;

	if (cause && fs_exists(file->side_file)) {
		errno = cause;
		error_sys(trouble, "cannot read %s", file->side_file);
	}
	return unless_lost(result, file, err);
}

/* Leaves in `missing` those that the file at `path` does not give. */
static int take_from(struct shelf *bulk, const char *path, struct strv *missing, struct error *trouble,
		     struct error *err)
{
	cleanup_free char *dir = path_dir(path);
	cleanup_shelf struct shelf other = { .file.home = bulk->file.home,
					     .dir = dir,
					     .name = path_base(path) };

	if (shelf_open(&other, err) < 0)
		return noting_trouble(-1, &other.file, trouble, err);
	if (!other.has_table)
		return 0;
	cleanup_strv struct strv wanted = *missing;

	*missing = (struct strv){ 0 };
	strv_each (id, &wanted) {
		cleanup_buf struct buf content = { 0 };
		int found =
			noting_trouble(blob_get(&other.file, *id, &content, err), &other.file, trouble, err);

		if (found < 0 || (found && shelf_put(bulk, *id, &content, err) < 0))
			return -1;
		if (!found)
			strv_add(missing, *id);
	}
	return 0;
}

int bulk_take_from_others(const char *home, const char *dir, const struct strv *ids, struct error *err)
{
	cleanup_shelf struct shelf bulk = { .file.home = home, .dir = dir, .name = BULK_FILE };
	cleanup_strv struct strv holders = { 0 }, missing = { 0 };
	cleanup_free char *own = path_join(dir, BULK_FILE);
	struct error trouble = { 0 };

	if (!ids->count)
		return 0;
	if (list_holders(home, &holders, &trouble, err) < 0 || shelf_open(&bulk, err) < 0)
		return -1;
	strv_extend(&missing, ids);
	strv_each (holder, &holders)
		if (missing.count && !str_equal(*holder, own) &&
		    take_from(&bulk, *holder, &missing, &trouble, err) < 0)
			return -1;
	/* The next write of its record would look again, but by then the source of a fork may have gone. */
	if (missing.count && *trouble.message && !fs_exists_in(dir, RECORD_FILE)) {
		*err = trouble;
		err->code = EIO;
		return error_hint(err, "Nothing was changed. Try again, and check the disk.");
	}
	return shelf_commit(&bulk, err);
}

int bulk_get(struct db *last, const char *id, struct buf *out, struct error *err)
{
	cleanup_strv struct strv holders = { 0 };
	int found = last->handle ? unless_lost(blob_get(last, id, out, err), last, err) : 0;

	if (found != 0 || list_holders(last->home, &holders, &(struct error){ 0 }, err) < 0)
		return found ? found : -1;
	strv_each (holder, &holders) {
		cleanup_free char *dir = path_dir(*holder);
		cleanup_shelf struct shelf bulk = { .file.home = last->home,
						    .dir = dir,
						    .name = path_base(*holder) };

		found = shelf_open(&bulk, err) < 0 ? -1
			: bulk.has_table	   ? blob_get(&bulk.file, id, out, err)
						   : 0;
		found = unless_lost(found, &bulk.file, err);
		if (found > 0) {
			struct db earlier = *last;

			*last = bulk.file;
			bulk.file = earlier;
		}
		if (found != 0)
			return found;
	}
	return 0;
}
