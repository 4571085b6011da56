/* The user's directories, and paths as the user writes them. */
#include <pwd.h>
#include <stdlib.h>
#include <unistd.h>

#include "box/fs.h"

static char *resolve_existing(const char *path)
{
	char *real = realpath(path, NULL);

	if (real || str_equal(path, "/"))
		return real ? real : xstrdup(path);
	cleanup_free char *dir = path_dir(path);
	cleanup_free char *real_dir = resolve_existing(dir);
	cleanup_free char *joined = path_join(real_dir, path_base(path));

	return path_normalize(joined);
}

char *fs_home(struct error *err)
{
	const char *home = getenv("HOME");

	if (!home || !*home) {
		const struct passwd *user = getpwuid(getuid());

		home = user ? user->pw_dir : NULL;
	}
	if (home && *home == '/')
		return resolve_existing(home);
	error_set(err, "cannot tell where the home directory is");
	error_hint(err, "Set HOME to an absolute path.");
	return NULL;
}

char *fs_xdg_dir(const char *variable, const char *fallback, struct error *err)
{
	const char *value = getenv(variable);

	if (value && *value == '/')
		return path_join(value, "box");
	cleanup_free char *home = fs_home(err);

	return home ? xformat("%s/%s/box", home, fallback) : NULL;
}

char *fs_absolute(const char *path, struct error *err)
{
	const char *in_home = path_below(path, "~");

	if (*path == '/')
		return resolve_existing(path);
	cleanup_free char *start = in_home ? fs_home(err) : getcwd(NULL, 0);

	if (!start) {
		if (!in_home)
			error_sys(err, "cannot find the current directory");
		return NULL;
	}
	cleanup_free char *joined = path_join(start, in_home ? in_home : path);

	return resolve_existing(joined);
}

char *fs_abbreviate(const char *path)
{
	struct error ignored;
	cleanup_free char *home = fs_home(&ignored);
	const char *rest = home && home[1] ? path_below(path, home) : NULL;

	return rest ? path_join("~", rest) : xstrdup(path);
}
