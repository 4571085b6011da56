/*
 * Writes the records. A transaction that changes a box first writes record.new, then commits, then renames
 * that to record.db. So a record is never ahead of the database that wrote it, and one that is ahead shows
 * that the database was replaced. The lock "records" is held from the first step to the last.
 */
#include "record.h"

#include <endian.h>
#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#include "box/fs.h"
#include "strays.h"

/* The start of an SQLite file. Its numbers are big-endian, and its application id is our revision. */
struct header {
	char magic[16];
	uint16_t page_size;
	char before_pages[10];
	uint32_t pages;
	char before_revision[36];
	uint32_t revision;
	char rest[28];
};

/* Without SQLite, as every command does this for its box, and the sweep for all. */
int record_revision(const char *dir, const char *name)
{
	cleanup_free char *path = path_join(dir, name);
	cleanup_close int fd = open(path, O_RDONLY | O_NONBLOCK | O_CLOEXEC);
	struct header header;
	struct stat st;

	if (fd < 0 || fstat(fd, &st) < 0 || read(fd, &header, sizeof(header)) != sizeof(header) ||
	    memcmp(header.magic, "SQLite format 3", sizeof(header.magic)) != 0 ||
	    st.st_size != (off_t)be16toh(header.page_size) * be32toh(header.pages))
		return 0;
	return (int)(be32toh(header.revision) & INT32_MAX);
}

int record_expected(struct db *db, const char *id, struct error *err)
{
	return db_number(db, err, "SELECT number FROM revision WHERE box = ?", "s", id);
}

/* For a buffer that `serialize` has filled: its memory is SQLite's, which spares a copy of a large record. */
static void serialized_free(struct buf *bytes)
{
	sqlite3_free(mem_take(&bytes->data));
}

static int serialize(struct db *image, int revision, struct buf *bytes, struct error *err)
{
	cleanup_free char *stamp = xformat("PRAGMA application_id = %d", revision);
	sqlite3_int64 size;

	if (db_exec(image, stamp, err) < 0)
		return -1;
	bytes->data = (char *)sqlite3_serialize(image->handle, "main", &size, 0);
	bytes->length = (size_t)size;
	return bytes->data ? 0 : error_set(err, "there is no memory for a box's record");
}

static bool has_same_rows(const char *dir, const struct buf *bytes)
{
	cleanup_free char *path = path_join(dir, RECORD_FILE);
	cleanup_buf struct buf old = { 0 };
	const size_t start = sizeof(struct header);
	struct error ignored;
	struct stat st;

	return stat(path, &st) == 0 && (size_t)st.st_size == bytes->length &&
	       fs_read_file(AT_FDCWD, path, &old, &ignored) == 0 && old.length == bytes->length &&
	       memcmp(buf_text(&old) + start, buf_text(bytes) + start, old.length - start) == 0;
}

static int write_draft(const char *dir, const struct buf *bytes, struct error *err)
{
	cleanup_free char *path = path_join(dir, RECORD_DRAFT);
	cleanup_close int fd = open(path, O_WRONLY | O_CREAT | O_TRUNC | O_NOFOLLOW | O_CLOEXEC, 0600);

	if (fd < 0 || fs_write_all(fd, bytes->data, bytes->length) < 0 || fsync(fd) < 0)
		return error_sys(err, "cannot write %s", path);
	return 0;
}

/* The boxes of a transaction that have a draft, and those that have contents to lose afterwards. */
struct staged {
	struct strv drafts, spare;
};

static void staged_free(struct staged *staged)
{
	strv_free(&staged->drafts);
	strv_free(&staged->spare);
}

static int stage(struct db *db, const char *id, const struct offers *offers, struct staged *staged,
		 struct error *err)
{
	cleanup_db struct db image = { .home = db->home };
	cleanup_free char *dir = store_box_dir(db->home, id);
	CLEANUP(serialized_free) struct buf bytes = { 0 };
	int known = db_number(db, err, "SELECT 1 FROM box WHERE id = ?", "s", id);
	int expected = known <= 0 ? known : record_expected(db, id, err);
	int revision = record_revision(dir, RECORD_FILE);
	bool spare = false;

	if (known <= 0 || expected < 0)
		return expected;
	if (revision > expected || !fs_is_dir(dir))
		return box_out_of_step(db, revision > expected ? BOX_NEWER : BOX_MISSING, err);
	/* With no record to vouch for the database, what it does not name may be newer than it. */
	if ((!revision && box_mark_strays(db, id, err) < 0) || rows_extract(db, id, &image, err) < 0 ||
	    serialize(&image, expected + 1, &bytes, err) < 0)
		return -1;
	if (!revision || revision != expected || !has_same_rows(dir, &bytes)) {
		strv_add(&staged->drafts, id);
		if (write_draft(dir, &bytes, err) < 0 ||
		    db_run(db, err, "INSERT OR REPLACE INTO revision VALUES (?, ?)", "si", id, expected + 1) <
			    0)
			return -1;
	}
	serialized_free(&bytes);
	if (contents_add(db, &image, dir, offers, &spare, err) < 0)
		return -1;
	if (spare)
		strv_add(&staged->spare, id);
	return 0;
}

int record_install(const struct db *db, const char *id, struct error *err)
{
	cleanup_free char *dir = store_box_dir(db->home, id), *mark = path_join(dir, MARK_UNFINISHED);
	cleanup_free char *draft = path_join(dir, RECORD_DRAFT), *record = path_join(dir, RECORD_FILE);

	if (rename(draft, record) < 0)
		return error_sys(err, "cannot write %s", record);
	unlink(mark);
	return mark_sync(dir, err);
}

int records_commit(struct db *db, const struct strv *changed, const struct offers *offers, struct error *err)
{
	CLEANUP(staged_free) struct staged staged = { 0 };
	struct error ignored;
	bool installed = true;

	strv_each (id, changed)
		if (stage(db, *id, offers, &staged, err) < 0)
			return -1;
	if ((staged.spare.count && contents_collect(db, err) < 0) || db_exec(db, "COMMIT", err) < 0)
		return -1;
	/* The change has been made. What fails from here on is done when the box is next opened. */
	strv_each (id, &staged.drafts)
		installed &= record_install(db, *id, &ignored) == 0;
	for (size_t i = 0; installed && i < staged.spare.count; i++)
		contents_prune(db, staged.spare.items[i], &ignored);
	return 0;
}

int box_out_of_step(const struct db *db, enum standing standing, struct error *err)
{
	error_set(err,
		  standing == BOX_NEWER ? "%s/box.db is older than the box's own record"
					: "%s/box.db names a box whose files are gone",
		  db->home);
	err->code = ESTALE;
	return error_hint(err, REPAIR_HINT);
}
