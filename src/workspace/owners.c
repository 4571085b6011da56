/* Makes the user the owner of what a box's other accounts have made, once they have no use for it. */
#include <fcntl.h>
#include <stdlib.h>
#include <sys/file.h>
#include <unistd.h>

#include "box/fs.h"
#include "box/notice.h"
#include "box/records.h"
#include "box/subids.h"
#include "state.h"

/* In a box's directory. For each share, two fields: the time from which root could write there, and the path.
 */
#define SHARES "shares"

struct share {
	time_t since;
	const char *path; /* borrowed from the list; NULL at its end */
};

static void shares_read(const char *dir, struct buf *list)
{
	cleanup_free char *file = path_join(dir, SHARES);

	fs_read_file(AT_FDCWD, file, list, &(struct error){ 0 });
}

static struct share shares_next(const struct buf *list, size_t *at)
{
	const char *since = buf_next_field(list, at);
	long long number = 0;

	if (!since)
		return (struct share){ 0 };
	str_to_number(since, 0, INT64_MAX, &number);
	return (struct share){ (time_t)number, buf_next_field(list, at) };
}

/* The caller holds the lock on shares. */
static int shares_add(const char *dir, struct share share, struct error *err)
{
	cleanup_free char *file = path_join(dir, SHARES);
	cleanup_buf struct buf list = { 0 };
	size_t at = 0;

	shares_read(dir, &list);
	for (struct share known; (known = shares_next(&list, &at)).path;)
		if (path_below(share.path, known.path) && known.since <= share.since)
			return 0;
	buf_printf(&list, "%jd%c", (intmax_t)share.since, 0);
	buf_put_field(&list, share.path);
	return fs_save_file(file, list.data, list.length, 0600, err);
}

/* That of the directory of all boxes, as one box's list is also written when another is destroyed. */
static int lock_shares(const struct box *box, struct error *err)
{
	cleanup_free char *boxes = path_dir(box->dir);
	cleanup_close int lock = open(boxes, O_RDONLY | O_DIRECTORY | O_CLOEXEC);

	return lock < 0 || flock(lock, LOCK_EX) < 0 ? error_sys(err, "cannot lock %s", boxes)
						    : fd_take(&lock);
}

int workspace_note_shares(const struct box *box, struct error *err)
{
	if (!box->options.rw.count)
		return 0;
	cleanup_close int lock = lock_shares(box, err);

	strv_each (path, &box->options.rw) {
		cleanup_free char *real = realpath(*path, NULL);

		if (lock < 0 ||
		    (real && shares_add(box->dir, (struct share){ box->created - 1, real }, err) < 0))
			return -1;
	}
	return 0;
}

static size_t take_back(struct share share, const struct strv *spared)
{
	struct error err = { 0 };
	size_t count = 0;

	if (subids_take_back(share.path, spared, share.since, &count, &err) < 0) {
		error_wrap(&err, "files in %s may still belong to accounts of the box's", share.path);
		notice_error(&err);
	}
	return count;
}

static void report(size_t count, const char *place)
{
	if (count)
		notice_info("You now own %zu file%s in %s that belonged to accounts of the box's.", count,
			    str_plural(count), place);
}

void workspace_take_back_own(const struct box *box)
{
	cleanup_free char *home_dir = box_home_dir(box);
	cleanup_strv struct strv uppers = { 0 };
	size_t count = 0;

	/* Without the ids, the box is to start all the same. */
	if (subids_find(&(struct subids){ 0 }, &(struct error){ 0 }) < 0)
		return;
	workspace_uppers(box, &uppers);
	strv_add_owned(&uppers, sandbox_home_upper(home_dir));
	strv_each (upper, &uppers)
		count += take_back((struct share){ 0, *upper }, &(struct strv){ 0 });
	report(count, "the box's project and home");
}

/* A server of another box may be using the files. `spared` gets the parts of the share that are left to
 * those. */
static void hand_on(const struct box *box, struct share share, struct strv *spared)
{
	cleanup_free char *boxes = path_dir(box->dir);
	cleanup_strv struct strv ids = { 0 };

	store_list_ids(boxes, &ids);
	strv_remove(&ids, box->id);
	strv_each (id, &ids) {
		cleanup_free char *dir = path_join(boxes, *id);
		cleanup_buf struct buf list = { 0 };
		size_t at = 0;

		shares_read(dir, &list);
		for (struct share theirs; (theirs = shares_next(&list, &at)).path;) {
			const char *common = path_below(theirs.path, share.path)   ? theirs.path
					     : path_below(share.path, theirs.path) ? share.path
										   : NULL;

			if (common &&
			    shares_add(dir, (struct share){ share.since, common }, &(struct error){ 0 }) == 0)
				strv_add_unique(spared, common);
		}
	}
}

void workspace_take_back_shares(const struct store *store, const struct box *box)
{
	cleanup_free char *agents = path_join(store_home(store), "agents"),
			  *file = path_join(box->dir, SHARES);
	cleanup_strv struct strv spared = { 0 };
	cleanup_buf struct buf list = { 0 };
	struct error err = { 0 };
	size_t at = 0;

	if (!fs_exists_in(box->dir, MARK_SUBIDS))
		return;
	if (fs_exists(agents))
		report(take_back((struct share){ box->created - 1, agents }, &spared),
		       "the agents' histories");
	cleanup_close int lock = lock_shares(box, &err);

	if (lock < 0)
		notice_error(&err);
	shares_read(box->dir, &list);
	for (struct share share; (share = shares_next(&list, &at)).path;) {
		cleanup_free char *shown = fs_abbreviate(share.path);

		hand_on(box, share, &spared);
		report(take_back(share, &spared), shown);
	}
	unlink(file);
	strv_each (path, &spared)
		notice_info(
			"Another --root box has shared %s too. Its files there become yours when that is destroyed.",
			*path);
}
