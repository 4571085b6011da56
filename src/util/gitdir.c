#include "box/gitdir.h"

#include <fcntl.h>
#include <sys/stat.h>

#include "box/text.h"

struct question {
	bool (*has)(const void *view, const char *path);
	const void *view;
	const char *dir;
};

static bool holds(const struct question *question, const char *name)
{
	cleanup_free char *path = path_join(question->dir, name);

	return question->has(question->view, path);
}

enum gitdir_kind gitdir_kind(bool (*has)(const void *view, const char *path), const void *view,
			     const char *dir)
{
	const struct question question = { has, view, dir };

	if (!holds(&question, "HEAD"))
		return GITDIR_NONE;
	bool has_objects = holds(&question, "objects");

	if ((has_objects && holds(&question, "refs")) || holds(&question, "commondir"))
		return GITDIR_WHOLE;
	return has_objects ? GITDIR_WITHOUT_REFS : GITDIR_NONE;
}

static bool is_on_disk(const void *at, const char *path)
{
	struct stat st;

	return fstatat(*(const int *)at, path, &st, AT_SYMLINK_NOFOLLOW) == 0;
}

enum gitdir_kind gitdir_kind_at(int at, const char *dir)
{
	return gitdir_kind(is_on_disk, &at, dir);
}

bool gitdir_is_litter(const char *name)
{
	return str_ends(name, ".lock") || str_equal(name, "gc.pid") || str_starts(name, "tmp_obj_") ||
	       str_starts(name, "tmp_pack_");
}
