#include "mirror.h"

#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/xattr.h>
#include <unistd.h>

#include "box/filecopy.h"
#include "box/fs.h"
#include "box/gitdir.h"
#include "box/rebuild.h"
#include "box/snapshot.h"

/* An older lock waits for an editor, or was left by a git that was killed. */
#define YOUNG_LOCK_NS INT64_C(2000000000)

/* What is beside each directory of the walk. */
enum {
	TO,
	LIKE
};

/* A directory that the walk is in. Its entries move from `earlier` to `dir` as they are met again. */
struct level {
	struct mirrored *dir, *earlier; /* NULL above the top */
	size_t count, next;
	bool in_git, was_there, written;
};

struct copying {
	struct mirror *mirror;
	struct mirror_pass *pass;
	struct walk *walk;
	bool stamps_work;
	struct level levels[MIRROR_DEEPEST + 2]; /* by the depth of the entries */
};

static void forget(struct mirrored *entry)
{
	array_each (inner, entry->entries, entry->count) {
		forget(inner);
		free(inner->name);
	}
	free(entry->entries);
	*entry = (struct mirrored){ .name = entry->name };
}

static int drop(struct level *level, int to, struct mirrored *entry)
{
	forget(entry);
	level->written = true;
	return fs_remove_tree(to, entry->name, &(struct error){ 0 });
}

/* Drops the earlier entries that come before `name`, or for NULL all that are left. */
static int drop_gone(struct copying *copying, struct level *level, int to, const char *name)
{
	for (; level->next < level->count; level->next++) {
		struct mirrored *entry = &level->earlier[level->next];

		if (name && strcmp(entry->name, name) >= 0)
			break;
		copying->pass->changed = true;
		if (drop(level, to, entry) < 0)
			return -1;
		mem_free_pointer(&entry->name);
	}
	return 0;
}

static struct mirrored *take_entry(struct level *level, const char *name)
{
	struct mirrored *entry = array_push(level->dir->entries, level->dir->count);

	if (level->next < level->count && str_equal(level->earlier[level->next].name, name))
		*entry = level->earlier[level->next++];
	else
		entry->name = xstrdup(name);
	return entry;
}

/* An agent can set times as it likes, so the bytes are compared too. Holes would take too long for that. */
static bool has_same(int from, int other, const char *name, const struct stat *st)
{
	struct stat old;

	return other >= 0 && st->st_blocks * 512 >= st->st_size &&
	       fstatat(other, name, &old, AT_SYMLINK_NOFOLLOW) == 0 && old.st_mode == st->st_mode &&
	       old.st_uid == st->st_uid && old.st_gid == st->st_gid && old.st_size == st->st_size &&
	       old.st_mtim.tv_sec == st->st_mtim.tv_sec && old.st_mtim.tv_nsec == st->st_mtim.tv_nsec &&
	       fs_same_content(from, other, name);
}

static void note(struct mirrored *entry, const struct stat *st, bool sure)
{
	entry->mode = st->st_mode;
	entry->stamp = stamp_of(st);
	entry->sure = sure;
}

static int copy_file(struct copying *copying, struct level *level, struct mirrored *entry, int64_t now)
{
	const struct walk *walk = copying->walk;
	int from = walk->in->fd, to = walk->in->beside[TO], like = walk->in->beside[LIKE];
	const char *name = walk->name;
	struct stat st = walk->st;

	if (!entry->mode && like >= 0 && stamps_have(&copying->mirror->known, walk->path, &st) &&
	    linkat(like, name, to, name, 0) == 0) {
		level->written = true;
		note(entry, &st, true);
		return 0;
	}
	cleanup_close int file = fs_open_beneath(from, name, O_RDONLY | O_NONBLOCK, 0);

	if (file < 0 || fstat(file, &st) < 0)
		return -1;
	if (!S_ISREG(st.st_mode)) {
		errno = ESTALE;
		return -1;
	}
	/* Before the bytes are read: whoever opens it later moves the ctime with their first write. */
	bool settled = stamp_is_settled(&st, now);
	bool in_use = !copying->stamps_work || (settled && stamp_has_writer(file, &st));

	copying->pass->in_use |= in_use;
	if (entry->mode && stamp_matches(entry->stamp, &st) && has_same(from, to, name, &st)) {
		copying->pass->changed |= !in_use;
	} else {
		copying->pass->changed = level->written = true;
		if (entry->mode && drop(level, to, entry) < 0)
			return -1;
		if ((!has_same(from, like, name, &st) || linkat(like, name, to, name, 0) < 0) &&
		    filecopy_file(file, &st, to, name, KEEP_ALL) < 0)
			return -1;
	}
	note(entry, &st, settled && !in_use);
	return 0;
}

/* All whiteouts are one inode, whose ctime each new one moves. They have nothing but their mode. */
static int copy_special(struct copying *copying, struct level *level, struct mirrored *entry, bool sure)
{
	const struct walk *walk = copying->walk;
	int to = walk->in->beside[TO];

	copying->pass->changed = true;
	if (entry->mode != walk->st.st_mode || S_ISLNK(entry->mode)) {
		level->written = true;
		if ((entry->mode && drop(level, to, entry) < 0) ||
		    (S_ISLNK(walk->st.st_mode) ? filecopy_link(walk->in->fd, walk->name, NULL, to, walk->name)
					       : mknodat(to, walk->name, walk->st.st_mode, 0)) < 0 ||
		    (!fs_is_whiteout(&walk->st) && filecopy_owner(to, walk->name, &walk->st) < 0))
			return -1;
	}
	note(entry, &walk->st, sure);
	return 0;
}

static int enter_dir(struct copying *copying, struct level *level, struct mirrored *entry, bool sure)
{
	struct walk *walk = copying->walk;
	int to = walk->in->beside[TO], like = walk->in->beside[LIKE];
	bool was_there = S_ISDIR(entry->mode);
	bool same = was_there && entry->sure && stamp_matches(entry->stamp, &walk->st);

	copying->pass->changed |= !same;
	if (!was_there && walk->depth) {
		level->written = true;
		if ((entry->mode && drop(level, to, entry) < 0) || mkdirat(to, walk->name, 0700) < 0)
			return -1;
	}
	cleanup_close int copy = fs_open_beneath(to, walk->name, O_RDONLY | O_DIRECTORY, 0);

	if (copy < 0 || walk_enter(walk) < 0)
		return -1;
	walk->inside->beside[TO] = fd_take(&copy);
	walk->inside->beside[LIKE] =
		like < 0 ? -1 : fs_open_beneath(like, walk->name, O_PATH | O_DIRECTORY, 0);
	level[1] = (struct level){ .dir = entry,
				   .earlier = mem_take(&entry->entries),
				   .count = entry->count,
				   .in_git = level->in_git || str_equal(walk->name, ".git"),
				   .was_there = was_there,
				   .written = !same };
	entry->count = 0;
	note(entry, &walk->st, sure);
	return 0;
}

/* Another directory may have taken the name, and one that is wrongly opaque hides the snapshot's files. */
static int clear_attributes(int dir)
{
	char names[4096];
	ssize_t length = flistxattr(dir, names, sizeof(names));

	for (const char *name = names; length > 0 && name < names + length; name += strlen(name) + 1)
		if (str_starts(name, "user.") && fremovexattr(dir, name) < 0)
			return -1;
	return 0;
}

static int leave_dir(struct copying *copying, struct level *inner)
{
	const struct walk *walk = copying->walk;
	int to = walk->inside->beside[TO];

	if (drop_gone(copying, inner, to, NULL) < 0)
		return -1;
	mem_free_pointer(&inner->earlier);
	if (!inner->written)
		return 0;
	if (inner->was_there && clear_attributes(to) < 0)
		return -1;
	return filecopy_traits(walk->inside->fd, &walk->st, to, KEEP_ALL);
}

static bool is_left_out(const struct copying *copying, const struct level *level, int64_t now)
{
	const struct walk *walk = copying->walk;

	if (!copying->pass->live || !level->in_git || !S_ISREG(walk->st.st_mode) ||
	    !gitdir_is_litter(walk->name))
		return false;
	copying->pass->git_at_work |= stamp_of(&walk->st).ctime > now - YOUNG_LOCK_NS;
	return true;
}

/* What a process of the box can cause by replacing or removing an entry while we look at it. */
static bool is_race(const struct copying *copying)
{
	bool raced = copying->pass->racing && (fs_is_absent(errno) || errno == ESTALE || errno == ELOOP ||
					       errno == ENXIO || errno == EACCES || errno == EINVAL);

	copying->pass->changed |= raced;
	return raced;
}

static int copy_entry(struct copying *copying)
{
	struct walk *walk = copying->walk;
	struct level *level = &copying->levels[walk->depth];
	int64_t now = snapshot_clock();

	if (walk->leaving)
		return leave_dir(copying, level + 1);
	if (walk_stat(walk) < 0)
		return is_race(copying) ? 0 : -1;
	if (is_left_out(copying, level, now))
		return 0;
	if (drop_gone(copying, level, walk->in->beside[TO], walk->name) < 0)
		return -1;
	struct mirrored *entry = level->dir ? take_entry(level, walk->name) : &copying->mirror->top;
	bool sure = copying->stamps_work && stamp_is_settled(&walk->st, now);
	bool is_dir = S_ISDIR(walk->st.st_mode);

	copying->pass->in_use |= str_starts(walk->name, REBUILD_PREFIX);
	if (!is_dir && entry->sure && stamp_matches(entry->stamp, &walk->st))
		return 0;
	copying->pass->changed |= !entry->mode;
	if ((is_dir			 ? enter_dir(copying, level, entry, sure)
	     : S_ISREG(walk->st.st_mode) ? copy_file(copying, level, entry, now)
					 : copy_special(copying, level, entry, sure)) == 0)
		return 0;
	return walk->depth && is_race(copying) ? drop(level, walk->in->beside[TO], entry) : -1;
}

int mirror_update(struct mirror *mirror, struct mirror_pass *pass, struct error *err)
{
	if (fs_mkdirs(mirror->to, 0700, err) < 0)
		return -1;
	cleanup_close int like = mirror->like ? open(mirror->like, O_PATH | O_DIRECTORY | O_CLOEXEC) : -1;
	cleanup_close int to = open(mirror->to, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
	cleanup_close int from = open(mirror->from, O_RDONLY | O_DIRECTORY | O_CLOEXEC);

	if (from < 0 || to < 0)
		return error_sys(err, "cannot copy %s", mirror->from);
	cleanup_walk struct walk walk = walk_start(from, "", "", MIRROR_DEEPEST, WALK_LEAVING);
	struct copying copying = {
		mirror, pass, &walk, stamps_work_on(from), { { .in_git = mirror->is_git_dir } }
	};

	if (!mirror->top.mode)
		stamps_read(&mirror->known, mirror->like_stamps);
	walk.in->beside[TO] = to;
	walk.in->beside[LIKE] = like;
	while (walk_next(&walk)) {
		if (copy_entry(&copying) == 0)
			continue;
		if (errno != WALK_TOO_DEEP || walk.depth <= MIRROR_DEEPEST)
			return error_sys(err, "cannot copy %s", walk.path);
		error_set(err, "%.100s... has directories more than %d deep", walk.path, MIRROR_DEEPEST);
		return error_hint(err, "Remove them in the box, then try again.");
	}
	return 0;
}

static void add_stamps(const struct mirrored *dir, const char *path, struct buf *data)
{
	array_each (entry, dir->entries, dir->count) {
		cleanup_free char *inner = path_join(path, entry->name);

		if (S_ISREG(entry->mode) && entry->sure)
			stamps_add(data, inner, entry->stamp);
		add_stamps(entry, inner, data);
	}
}

int mirror_save_stamps(const struct mirror *mirror, struct error *err)
{
	cleanup_buf struct buf data = { 0 };

	if (mirror->stamps)
		add_stamps(&mirror->top, "", &data);
	return data.length ? fs_write_file(AT_FDCWD, mirror->stamps, data.data, data.length, 0600, err) : 0;
}

void mirrors_free(struct mirrors *mirrors)
{
	array_each (mirror, mirrors->items, mirrors->count) {
		free(mirror->from);
		free(mirror->to);
		free(mirror->like);
		free(mirror->like_stamps);
		free(mirror->stamps);
		stamps_free(&mirror->known);
		forget(&mirror->top);
	}
	free(mirrors->items);
	*mirrors = (struct mirrors){ 0 };
}
