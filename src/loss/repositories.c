/* Finds the repositories that a box has written to. Each commit is an object, so the others hold no work. */
#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>

#include "box/containers.h"
#include "box/fs.h"
#include "box/gitdir.h"
#include "box/proc.h"
#include "box/walk.h"
#include "parts.h"

#define DEEPEST 200
#define MOST_DIRECTORIES 1000000

/* Where tools keep clones and commits of their own, which they make again. Relative to the home. */
static const char *const home_caches[] = {
	".cache", ".cargo/git", ".cargo/registry", ".gemini/history", ".npm", ".rustup", "go/pkg/mod",
};

/* The walk's marks on a directory. */
enum {
	COVERED = 1, /* it hides the lower layers, or one above it does */
	IS_REPOSITORY = 2,
};

struct hunt {
	const struct sandbox_tree *tree;
	struct stack lower;
	bool is_home;
};

static bool is_cache(const struct hunt *hunt, const char *path)
{
	bool is_system = str_equal(hunt->tree->path, "/");
	const char *in_home = is_system ? path_below(path, "root") : path;

	/* All but the volumes is images, and containers that are made from them again. */
	if (str_equal(hunt->tree->path, CONTAINERS_STORAGE))
		return *path && !path_below(path, CONTAINERS_VOLUMES) &&
		       !path_below(CONTAINERS_VOLUMES, path);
	array_each (cache, home_caches, hunt->is_home ? COUNT(home_caches) : 0)
		if (str_equal(in_home, *cache))
			return true;
	return (is_system && str_equal(path, "var/cache")) || str_equal(path_base(path), "node_modules");
}

static bool lower_has(const struct hunt *hunt, const char *dir, const char *name)
{
	cleanup_free char *path = path_join(dir, name);
	struct stat st;

	return stack_find(&hunt->lower, path, &st) >= 0;
}

static bool upper_has(int dir, const char *name)
{
	struct stat st;

	return fstatat(dir, name, &st, AT_SYMLINK_NOFOLLOW) == 0 && !fs_is_whiteout(&st);
}

/* One directory, as both layers have it. */
struct both {
	const struct hunt *hunt;
	const struct walk *walk;
};

static bool either_has(const void *view, const char *name)
{
	const struct both *both = view;

	return upper_has(both->walk->inside->fd, name) || lower_has(both->hunt, both->walk->path, name);
}

/* A .git counts even if it is wrecked, so that the check of it fails. */
static bool is_repository(const struct hunt *hunt, const struct walk *walk)
{
	return str_equal(walk->name, ".git") ||
	       gitdir_kind(either_has, &(struct both){ hunt, walk }, "") == GITDIR_WHOLE;
}

/* For each repository, `out` gets its path and then a field of letters: n for is_new, f for fetched. */
static void note_dir(const struct hunt *hunt, const struct walk *walk, struct buf *out)
{
	struct walk_dir *dir = walk->inside;

	if ((walk->in->marks & COVERED) || (walk->depth && fs_is_opaque(dir->fd)))
		dir->marks |= COVERED;
	if (!walk_holds(walk, "objects") || !is_repository(hunt, walk))
		return;
	dir->marks |= IS_REPOSITORY;
	buf_put_field(out, walk->path);
	buf_puts(out, (dir->marks & COVERED) || !lower_has(hunt, walk->path, "objects") ? "n" : "");
	buf_put_field(out, upper_has(dir->fd, "FETCH_HEAD") ? "f" : "");
}

static int walk_dirs(const struct hunt *hunt, int root, struct buf *out, struct error *err)
{
	/* A home can hold very many files, and a look at each is slow. */
	cleanup_walk struct walk walk = walk_start(root, "", "", DEEPEST, WALK_ONLY_DIRS);
	size_t directories = 0;

	while (walk_next(&walk)) {
		if (is_cache(hunt, walk.path) ||
		    ((walk.in->marks & IS_REPOSITORY) && str_equal(walk.name, "objects")))
			continue;
		bool entered = walk_enter(&walk) == 0;

		if (!entered && fs_is_absent(errno))
			continue;
		if (!entered && errno != WALK_TOO_DEEP)
			return error_sys(err, "cannot read %.200s in the box", walk.path);
		if (!entered || ++directories > MOST_DIRECTORIES)
			return error_set(err,
					 "there are more than %d directories, or they are more than %d deep",
					 MOST_DIRECTORIES, DEEPEST);
		note_dir(hunt, &walk, out);
	}
	return 0;
}

static int walk_all(void *context, struct buf *out, struct error *err)
{
	struct hunt *hunt = context;
	cleanup_close int root = open(hunt->tree->upper, O_PATH | O_DIRECTORY | O_CLOEXEC);

	if (root < 0)
		return hunt->is_home && errno == ENOENT ? 0
							: error_sys(err, "cannot open %s", hunt->tree->upper);
	return walk_dirs(hunt, root, out, err);
}

int repositories_find(const struct sandbox_tree *tree, bool is_home, struct repositories *found,
		      struct error *err)
{
	cleanup_stack struct stack lower = { 0 };
	cleanup_buf struct buf out = { 0 };
	size_t at = 0;

	if (stack_open(&lower, &tree->lowers, err) < 0)
		return -1;
	struct hunt hunt = { .tree = tree, .lower = lower, .is_home = is_home };

	if (proc_call_with_access(walk_all, &hunt, &out, err) < 0)
		return -1;
	for (const char *path, *letters;
	     (path = buf_next_field(&out, &at)) && (letters = buf_next_field(&out, &at));) {
		struct repository *repository = array_push(found->items, found->count);

		repository->path = path_join(tree->path, path);
		repository->is_new = strchr(letters, 'n');
		repository->fetched = strchr(letters, 'f');
		repository->upper = is_home ? path_join(tree->upper, path) : NULL;
		repository->lower = is_home && !repository->is_new ? xstrdup(repository->path) : NULL;
	}
	return 0;
}

void repositories_free(struct repositories *found)
{
	array_each (repository, found->items, found->count) {
		free(repository->path);
		free(repository->upper);
		free(repository->lower);
	}
	free(found->items);
}
