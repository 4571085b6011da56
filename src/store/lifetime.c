/* The marks at the start and the end of a box's life, which tell the sweep that its files are rubbish. */
#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <unistd.h>

#include "box/fs.h"
#include "box/subids.h"
#include "standing.h"

int box_make_dir(const struct box *box, struct error *err)
{
	return fs_mkdirs(box->dir, 0700, err) < 0 ? -1 : mark_make(box->dir, MARK_UNFINISHED, err);
}

int store_forget_box(struct store *store, const char *id, struct error *err)
{
	int known = sql_number(store, err, "SELECT 1 FROM box WHERE id = ?", "s", id);

	return known <= 0 ? known : sql_run(store, err, "DELETE FROM box WHERE id = ?", "s", id);
}

/* The mark destroys the box, and needs no room. Rows that cannot be deleted now are left to the sweep. */
int store_remove_box(struct store *store, const struct box *box, struct error *err)
{
	cleanup_free char *record = path_join(box->dir, RECORD_FILE),
			  *mark = path_join(box->dir, MARK_DESTROYED);
	struct error ignored;

	if (!fs_exists(box->dir))
		return store_forget_box(store, box->id, err);
	if ((rename(record, mark) < 0 && mark_make(box->dir, MARK_DESTROYED, err) < 0) ||
	    mark_sync(box->dir, err) < 0)
		return -1;
	store_forget_box(store, box->id, &ignored);
	return 0;
}

int store_remove_files(const char *dir, bool whole, struct error *err)
{
	cleanup_strv struct strv names = { 0 };

	fs_list(AT_FDCWD, dir, &names);
	strv_remove(&names, MARK_DESTROYED);
	strv_remove(&names, MARK_UNFINISHED);
	strv_each (name, &names) {
		cleanup_free char *path = path_join(dir, *name);

		if (subids_remove_tree(path, err) < 0)
			return -1;
	}
	if (whole)
		return fs_remove_tree(AT_FDCWD, dir, err);
	cleanup_free char *mark = path_join(dir, MARK_DESTROYED);

	/* It is the box's last record. */
	return truncate(mark, 0) < 0 && errno != ENOENT ? error_sys(err, "cannot empty %s", mark) : 0;
}

int store_mark_guessed(struct store *store, const struct box *box, struct error *err)
{
	return sql_run(store, err, "INSERT INTO guessed VALUES (?)", "s", box->id);
}

int store_need_record(struct store *store, const struct box *box, struct error *err)
{
	int guessed = sql_number(store, err, "SELECT 1 FROM guessed WHERE box = ?", "s", box->id);

	if (guessed <= 0)
		return guessed < 0 || fs_exists(box->dir) ? guessed
							  : box_out_of_step(&store->db, BOX_MISSING, err);
	error_set(err,
		  "'%s' was recovered without its record, so its options and what it has landed are unknown",
		  box->name);
	return error_hint(
		err,
		"Review it with 'box diff %s', and take files out with 'box cp'. To work on, make a new "
		"box of it with 'box export' and 'box import'.",
		box->name);
}

int store_check_root(struct store *store, const char *root, struct error *err)
{
	cleanup_strv struct strv ids = { 0 };

	if (sql_texts(store, &ids, err,
		      "SELECT box FROM root JOIN state ON state.id = state WHERE root.id = ?", "s", root) < 0)
		return -1;
	int standing = ids.count ? box_standing(store, ids.items[0], err) : BOX_IN_STEP;

	if (standing == BOX_NEWER || standing == BOX_MISSING)
		return box_out_of_step(&store->db, (enum standing)standing, err);
	return standing < 0 ? -1 : 0;
}
