/* Which of a project's untracked files are hidden from a box. */
#include <fcntl.h>
#include <fnmatch.h>
#include <stdlib.h>
#include <string.h>

#include "box/fs.h"
#include "state.h"

#define LARGEST_KEY_FILE (1 << 20)

enum kind {
	NO_SECRET,
	SECRET,
	SECRET_IF_PRIVATE_KEY
};

/* The first match wins. */
static const struct {
	const char *pattern;
	enum kind kind;
} names[] = {
	{ ".env*.example", NO_SECRET },
	{ ".env*.sample", NO_SECRET },
	{ ".env*.template", NO_SECRET },
	{ ".env*.dist", NO_SECRET },
	{ ".env", SECRET },
	{ ".env.*", SECRET },
	{ ".netrc", SECRET },
	{ ".git-credentials", SECRET },
	{ "*.p12", SECRET },
	{ "*.pfx", SECRET },
	{ "id_*", SECRET_IF_PRIVATE_KEY },
	{ "*.pem", SECRET_IF_PRIVATE_KEY },
	{ "*.key", SECRET_IF_PRIVATE_KEY },
	{ "*_rsa", SECRET_IF_PRIVATE_KEY },
	{ "*_ed25519", SECRET_IF_PRIVATE_KEY },
};

/* Packages ship test keys, and break without them. */
static const char *const foreign_dirs[] = { ".git/", "node_modules/", "site-packages/" };

static enum kind kind_of(const char *path)
{
	const char *name = path_base(path);
	size_t length = strlen(name);

	array_each (rule, names, COUNT(names)) {
		const char *pattern = rule->pattern;

		/* This runs on every file of the project, and one character rules out most. */
		if (*pattern == '*' ? name[length - 1] != pattern[strlen(pattern) - 1] : *name != *pattern)
			continue;
		if (fnmatch(pattern, name, 0) == 0)
			return rule->kind;
	}
	return NO_SECRET;
}

bool secret_is_candidate(const char *path)
{
	if (kind_of(path) == NO_SECRET)
		return false;
	array_each (dir, foreign_dirs, COUNT(foreign_dirs))
		for (const char *at = path; (at = strstr(at, *dir)); at++)
			if (at == path || at[-1] == '/')
				return false;
	return true;
}

static bool holds_private_key(const char *file)
{
	cleanup_close int fd = open(file, O_RDONLY | O_NONBLOCK | O_CLOEXEC);
	cleanup_buf struct buf text = { 0 };

	return fd >= 0 && fs_read_all(fd, LARGEST_KEY_FILE, &text) == 0 &&
	       strstr(buf_text(&text), "PRIVATE KEY");
}

static bool is_tracked(const char *project, const struct tracked *tracked, const char *path)
{
	if (tracked_find(tracked, path) != NOT_TRACKED)
		return true;
	path_each_dir (above, path) {
		cleanup_free char *nested = xformat("%s/%s/.git", project, above);

		if (!fs_exists(nested))
			continue;
		cleanup_free char *file = path_join(project, path), *dir = path_dir(file);
		struct error ignored;
		cleanup_free char *listed = git_line(
			dir, GIT_ARGS("--literal-pathspecs", "ls-files", "--", path_base(path)), &ignored);

		return listed && *listed;
	}
	return false;
}

void secrets_confirm(const char *project, const struct tracked *tracked, const struct strv *candidates,
		     struct strv *secrets)
{
	strv_each (path, candidates) {
		cleanup_free char *file = path_join(project, *path), *real = realpath(file, NULL);
		const char *target = real ? path_below(real, project) : NULL;

		if (fs_is_dir(file) || (kind_of(*path) == SECRET_IF_PRIVATE_KEY && !holds_private_key(file)))
			continue;
		if (!is_tracked(project, tracked, *path))
			strv_add(secrets, *path);
		if (target && !str_equal(target, *path) && !is_tracked(project, tracked, target))
			strv_add(secrets, target);
	}
	strv_sort(secrets);
}
