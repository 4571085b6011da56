/*
 * What is not in the upper directory is as the snapshot has it, and never changes. A file that is there is
 * compared with the index as git would compare it. One that was made and removed again has left no trace but
 * its directory's ctime, so such a directory is listed. Directories that the index does not know, such as
 * ignored ones, are not entered.
 */
#include "changes.h"

#include <fcntl.h>
#include <string.h>

#include "box/fs.h"
#include "box/walk.h"

/* Git reads a directory again when it hears of any name in it. */
#define ANY_NAME ".box"
#define SOME_FILES 8

/* The marks of a directory of the walk. */
enum {
	CHANGED = 1,
	MOVED = 2, /* a rename changes a directory and the one that holds it, but nothing below */
};

void changes_free(struct changes *changes)
{
	buf_free(&changes->paths);
}

static void add_entry(struct changes *changes, const struct dircache_entry *entry)
{
	if (entry && entry->is_trusted)
		buf_put_field(&changes->paths, entry->name);
}

/* One by one: for a directory, older versions of git go through the whole index. */
static void add_range(struct changes *changes, struct dircache_range range)
{
	for (const struct dircache_entry *entry = range.start; entry < range.end; entry++)
		add_entry(changes, entry);
}

static void add_listing(struct changes *changes, const char *dir)
{
	cleanup_free char *path = path_join(dir, ANY_NAME);

	buf_put_field(&changes->paths, path);
	changes->dirs++;
}

static void add_listing_around(struct changes *changes, const char *path)
{
	cleanup_free char *dir = path_dir(path);

	add_listing(changes, dir);
}

void changes_add_all(struct changes *changes, const char *path)
{
	add_entry(changes, dircache_find(changes->index, path));
	add_range(changes, dircache_below(changes->index, path));
	add_listing_around(changes, path);
	/* Git would expand a sparse index for a name in a directory that it has left out. */
	strv_each (dir, &changes->index->dirs)
		if ((!*path || path_below(*dir, path)) && (!changes->index->is_sparse || fs_is_dir(*dir)))
			add_listing(changes, *dir);
}

/* The entries in or below the walk's directory that it no longer has a name for. */
static void add_missing(struct changes *changes, const struct walk *walk, struct dircache_range range)
{
	cleanup_strv struct strv names = { 0 };
	size_t start = strlen(walk->path) + (walk->depth > 0);
	bool is_listed = false;

	while (range.start < range.end) {
		const char *name = range.start->name;
		size_t above = strnlen(name, start); /* less only in an index that is out of order */
		const char *end = strchrnul(name + above, '/');
		cleanup_free char *path = xstrndup(name, (size_t)(end - name));
		struct dircache_range part = { range.start, *end ? dircache_below(changes->index, path).end
								 : range.start };

		if (part.end <= part.start)
			part.end = part.start + 1;
		range.start = part.end;
		if (walk_holds(walk, path + above))
			continue;
		if (!is_listed)
			fs_list(AT_FDCWD, walk->path, &names);
		is_listed = true;
		if (!strv_has_sorted(&names, path + above))
			add_range(changes, part);
	}
}

/* A file system may keep whole seconds only. */
static bool is_since(const struct stat *st, int64_t since)
{
	return st->st_ctim.tv_sec * INT64_C(1000) +
		       (st->st_ctim.tv_nsec ? st->st_ctim.tv_nsec / 1000000 : 999) >=
	       since;
}

/* Reading a directory waits for a change that is under way, so its time is taken after that. */
static bool enter(struct walk *walk)
{
	return walk_enter(walk) == 0 && fstat(walk->inside->fd, &walk->st) == 0 &&
	       (walk->st.st_mode & S_IXUSR);
}

static bool may_be_repository(const struct walk *walk)
{
	cleanup_free char *path = path_join(walk->name, ".git");
	struct stat st;

	return fstatat(walk->in->fd, path, &st, AT_SYMLINK_NOFOLLOW) == 0;
}

static void look_at_dir(struct changes *changes, struct walk *walk, int64_t since)
{
	const struct dircache *index = changes->index;
	const struct dircache_entry *entry = dircache_find(index, walk->path);
	struct dircache_range below = dircache_below(index, walk->path);
	bool is_tracked = below.start < below.end || !walk->depth;
	bool is_known = is_tracked || strv_has_sorted(&index->dirs, walk->path);

	if (is_known ? !enter(walk) : walk_stat(walk) < 0) {
		changes_add_all(changes, walk->path);
		return;
	}
	bool has_changed = is_since(&walk->st, since) || (walk->in->marks & MOVED);

	if (entry && !entry->is_submodule)
		add_entry(changes, entry);
	/* Git notes a nested repository in the directory around it, and does not look inside again. */
	if (!is_tracked && !(entry && entry->is_submodule) &&
	    ((has_changed && !is_known) || may_be_repository(walk)))
		add_listing_around(changes, walk->path);
	if (!is_known || !has_changed)
		return;
	walk->inside->marks = CHANGED | (walk->in->marks & CHANGED ? MOVED : 0);
	add_listing(changes, walk->path);
	add_missing(changes, walk, below);
}

static void look_at_file(struct changes *changes, struct walk *walk, int64_t since)
{
	const struct dircache *index = changes->index;
	const struct dircache_entry *entry = dircache_find(index, walk->path);

	if (entry && entry->is_trusted && (walk_stat(walk) < 0 || !dircache_matches(index, entry, &walk->st)))
		add_entry(changes, entry);
	/* It may be a whiteout or a link where a directory was. */
	if (!entry && (walk->in->marks & CHANGED))
		add_range(changes, dircache_below(index, walk->path));
	if (str_equal(walk->name, ".gitignore") && (walk_stat(walk) < 0 || is_since(&walk->st, since))) {
		add_listing_around(changes, walk->path);
		changes->has_rules = true;
	}
}

void changes_add_written(struct changes *changes, int upper, int64_t since)
{
	cleanup_walk struct walk walk = walk_start(upper, "", "", WALK_DEEPEST, 0);
	struct stat st;

	while (walk_next(&walk)) {
		if (str_equal(walk.name, ".git"))
			continue;
		if (!walk.depth || walk_is_dir(&walk))
			look_at_dir(changes, &walk, since);
		else
			look_at_file(changes, &walk, since);
	}
	changes->has_rules |= fs_stat_beneath(upper, ".git/info/exclude", &st) == 0 && is_since(&st, since);
	/*
	 * Older versions of git trust a submodule like a file, and would not look into it. All come to trust
	 * a file that is assumed unchanged without a look, and would then overwrite it without one.
	 */
	array_each (entry, changes->index->entries, changes->index->count)
		if (entry->is_submodule || !entry->is_plain)
			add_entry(changes, entry);
}

void changes_add_any(struct changes *changes)
{
	size_t left = SOME_FILES;

	array_each (entry, changes->index->entries, changes->index->count) {
		if (!entry->is_trusted || !entry->is_plain)
			continue;
		add_entry(changes, entry);
		if (!--left)
			return;
	}
}
