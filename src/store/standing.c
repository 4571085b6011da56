#include "standing.h"

#include <unistd.h>

#include "box/fs.h"
#include "strays.h"

/* The order of the looks matters: with no lock held, another command may be making or destroying the box. */
int box_standing(struct store *store, const char *id, struct error *err)
{
	cleanup_free char *dir = store_box_dir(store->home, id);
	bool unfinished = fs_exists_in(dir, MARK_UNFINISHED);
	int revision = record_revision(dir, RECORD_FILE);
	int known = sql_number(
		store, err,
		"SELECT ifnull(number, 0) + 1 FROM box LEFT JOIN revision ON box = id WHERE id = ?", "s", id);
	int expected = known - 1;

	if (known < 0)
		return -1;
	if (fs_exists_in(dir, MARK_DESTROYED))
		return BOX_DESTROYED;
	if (!fs_exists(dir))
		return known ? BOX_MISSING : BOX_DESTROYED;
	if (known)
		return revision > expected		  ? BOX_NEWER
		       : revision && revision == expected ? BOX_IN_STEP
							  : BOX_UNRECORDED;
	if (revision)
		return BOX_FORGOTTEN;
	return (unfinished && !fs_exists_in(dir, RECORD_FILE)) || holds_no_work(dir, 3) ? BOX_UNFINISHED
											: BOX_ORPHANED;
}

int record_refresh(struct store *store, const char *id, struct error *err)
{
	if (store_begin(store, err) < 0)
		return -1;
	strv_add_unique(&store->changed, id);
	return store_end(store, 0, err);
}

/*
 * Finishes or repeats a write that was cut off. A draft of the right revision needs only its rename,
 * which a full disk allows.
 */
static int record_mend(struct store *store, const char *id, struct error *err)
{
	cleanup_free char *dir = store_box_dir(store->home, id);
	cleanup_close int lock = store_lock(store, RECORDS_LOCK, LOCK_EXCLUSIVE, err);
	int expected = lock < 0 ? -1 : record_expected(store_db(store, err), id, err);

	if (expected < 0)
		return -1;
	if (expected && record_revision(dir, RECORD_FILE) >= expected)
		return 0;
	if (expected && record_revision(dir, RECORD_DRAFT) == expected)
		return record_install(&store->db, id, err);
	fd_close(&lock);
	return record_refresh(store, id, err);
}

int box_settle(struct store *store, const char *id, struct error *err)
{
	int standing = box_standing(store, id, err);
	struct error ignored;

	/* A box stays usable while its record cannot be written. */
	if (standing != BOX_UNRECORDED || record_mend(store, id, &ignored) < 0)
		return standing;
	return box_standing(store, id, err);
}

int record_tidy(struct store *store, const char *id, bool thorough, struct error *err)
{
	cleanup_free char *dir = store_box_dir(store->home, id), *draft = path_join(dir, RECORD_DRAFT);
	cleanup_free char *mark = path_join(dir, MARK_UNFINISHED);

	if (!thorough && !fs_exists(draft) && !fs_exists(mark))
		return 0;
	cleanup_close int lock = store_lock(store, RECORDS_LOCK, LOCK_EXCLUSIVE, err);
	int standing = lock < 0 ? -1 : box_standing(store, id, err);

	if (standing != BOX_IN_STEP)
		return standing < 0 ? -1 : 0;
	unlink(mark);
	unlink(draft);
	return contents_prune(&store->db, id, err);
}
