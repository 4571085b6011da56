/* Reads entries of the project's index, with their bits, through the user's git. */
#include <ctype.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "checkout.h"

/* Git compares each entry with each pathspec, so past this it is quicker to list them all. */
#define MOST_PATHSPECS 100

static const struct empty_ids {
	const char *blob, *tree;
} sha1_empty = {
	"e69de29bb2d1d6434b8b29ae775ad8c2e48c5391",
	"4b825dc642cb6eb9a060e54bf8d69288fbee4904",
}, sha256_empty = {
	"473a0f4c3be8a93681a267e3b1e9a7dcda1185436fe141f7749120a303721813",
	"6ef19b41225c5369f1c104d45d8d85efa9b057b53b14b4b9b939dd74decc5321",
};

/* Git replaces the file for each change, and ends it with a checksum unless index.skipHash is set. */
char *index_stamp(const char *git_dir)
{
	cleanup_free char *path = path_join(git_dir, "index");
	cleanup_close int fd = open(path, O_RDONLY | O_NONBLOCK | O_CLOEXEC);
	struct oid end = { .length = HASH_SHA1 };
	struct stat st;

	if (fd < 0 || fstat(fd, &st) < 0 ||
	    pread(fd, end.bytes, end.length, st.st_size - end.length) != end.length || oid_is_none(&end))
		return NULL;
	return xformat("%ju %jd %jd.%ld %s", (uintmax_t)st.st_ino, (intmax_t)st.st_size,
		       (intmax_t)st.st_ctim.tv_sec, st.st_ctim.tv_nsec, oid_text(&end).text);
}

static int list_paths(const char *project, const char *const *args, const struct strv *paths,
		      struct buf *listing, struct error *err)
{
	return git_run(&(struct git_call){ .dir = project,
					   .args = args,
					   .more_args = paths->count <= MOST_PATHSPECS ? paths : NULL,
					   .output = listing },
		       err);
}

/* What `git add -N` has added is listed as an empty file, but a diff can be told to pass over it. */
static int mark_intents(const char *project, struct ledger_rows *rows, struct error *err)
{
	cleanup_strv struct strv empty = { 0 }, staged = { 0 };
	cleanup_buf struct buf listing = { 0 };
	const struct empty_ids *ids =
		rows->count && rows->items->version.id.length == HASH_SHA256 ? &sha256_empty : &sha1_empty;
	size_t at = 0;

	array_each (row, rows->items, rows->count)
		if (row->version.mode != MODE_CONFLICTED &&
		    str_equal(version_id(&row->version).text, ids->blob))
			strv_add(&empty, row->path);
	if (!empty.count)
		return 0;
	if (list_paths(project,
		       GIT_ARGS("--literal-pathspecs", "diff-index", "--cached", "--ita-invisible-in-index",
				"--name-only", "-z", ids->tree, "--"),
		       &empty, &listing, err) < 0)
		return -1;
	for (const char *path; (path = buf_next_field(&listing, &at));)
		strv_add(&staged, path);
	strv_sort(&staged);
	array_each (row, rows->items, rows->count)
		if (strv_has_sorted(&empty, row->path) && !strv_has_sorted(&staged, row->path))
			row->version.mode |= MODE_INTENT_TO_ADD;
	return 0;
}

static unsigned bits_of(unsigned char tag)
{
	return (toupper(tag) == 'S' ? MODE_SKIP_WORKTREE : 0) | (islower(tag) ? MODE_ASSUME_UNCHANGED : 0);
}

int index_read(const char *project, const struct strv *paths, struct ledger_rows *rows, struct error *err)
{
	cleanup_buf struct buf listing = { 0 };
	size_t at = 0;

	if (!paths->count)
		return 0;
	if (list_paths(project, GIT_ARGS("--literal-pathspecs", "ls-files", "-z", "-v", "--stage", "--"),
		       paths, &listing, err) < 0)
		return -1;
	/* "TAG MODE ID STAGE\tPATH" */
	for (const char *line; (line = buf_next_field(&listing, &at));) {
		const char *tab = strchr(line, '\t');
		char *id;

		if (!tab || !strv_has_sorted(paths, tab + 1) ||
		    (rows->count && str_equal(rows->items[rows->count - 1].path, tab + 1)))
			continue;
		struct ledger_row *row = array_push(rows->items, rows->count);
		unsigned mode = (unsigned)strtoul(line + 2, &id, 8);
		cleanup_free char *hex = xstrndup(id + 1, strcspn(id + 1, " "));

		row->path = xstrdup(tab + 1);
		row->version = version_from_text(
			tab[-1] != '0' ? MODE_CONFLICTED : mode | bits_of((unsigned char)*line), hex);
	}
	return mark_intents(project, rows, err);
}

int index_find_clashes(const char *project, const struct strv *added, const struct strv *changed,
		       struct strv *clashing, struct error *err)
{
	cleanup_strv struct strv tops = { 0 }, others = { 0 }, other_dirs = { 0 };
	cleanup_buf struct buf listing = { 0 };
	const char *previous = "";
	size_t at = 0;

	strv_each (path, added)
		strv_add_owned(&tops, xstrndup(*path, strcspn(*path, "/")));
	strv_sort(&tops);
	if (tops.count && list_paths(project, GIT_ARGS("--literal-pathspecs", "ls-files", "-z", "--"), &tops,
				     &listing, err) < 0)
		return -1;
	for (const char *path; (path = buf_next_field(&listing, &at));) {
		if (strv_has_sorted(changed, path))
			continue;
		strv_add(&others, path);
		path_each_dir (dir, path)
			if (!path_below(previous, dir) || str_equal(previous, dir))
				strv_add(&other_dirs, dir);
		previous = path;
	}
	strv_sort(&other_dirs);
	strv_each (path, added) {
		bool clashes = strv_has_sorted(&other_dirs, *path);

		path_each_dir (dir, *path)
			clashes |= strv_has_sorted(&others, dir);
		if (clashes)
			strv_add(clashing, *path);
	}
	return 0;
}
