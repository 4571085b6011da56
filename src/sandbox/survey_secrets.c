/* Finds where this host keeps the things that secrets.c lists. */
#include <errno.h>
#include <fcntl.h>
#include <pwd.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "box/fs.h"
#include "secrets.h"
#include "survey.h"

/* `root` is open at `dir`. Most are absent, which the names in `top` show without a system call. */
static void add_secret(struct strv *secrets, int root, const char *dir, const struct strv *top,
		       const char *name, bool even_absent)
{
	cleanup_free char *path = path_join(dir, name), *first = xstrndup(name, strcspn(name, "/"));
	bool maybe = !top->count || strv_has_sorted(top, first);
	struct stat st;
	bool found = maybe && fs_stat_beneath(root, name, &st) == 0;

	if (found ? S_ISLNK(st.st_mode) : maybe && errno == ELOOP)
		survey_add_resolved(secrets, path);
	else if (found || even_absent)
		strv_add_owned(secrets, mem_take(&path));
}

/* Tools such as Stow make a real ~/.ssh, and in it links into a repository. */
static void add_link_targets(struct strv *secrets, const char *home, const char *dir)
{
	cleanup_strv struct strv names = { 0 };

	fs_list(AT_FDCWD, dir, &names);
	strv_each (name, &names) {
		cleanup_free char *path = path_join(dir, *name);
		struct stat st;

		if (lstat(path, &st) < 0 || !S_ISLNK(st.st_mode) || stat(path, &st) < 0)
			continue;
		cleanup_free char *target = realpath(path, NULL);

		if (target && S_ISREG(st.st_mode) && st.st_uid == geteuid() && !(st.st_mode & S_IXUSR) &&
		    !path_below(target, dir) && !str_equal(target, home))
			strv_add_unique(secrets, target);
	}
}

static void find_home_secrets(struct strv *secrets, const char *home, bool even_absent)
{
	static const char *const key_dirs[] = { ".ssh", ".gnupg", ".aws", ".kube", ".docker", ".config/gh" };
	cleanup_close int root = open(home, O_PATH | O_DIRECTORY | O_CLOEXEC);

	cleanup_strv struct strv top = { 0 };

	if (root < 0)
		return;
	fs_list(root, "", &top);
	for (const char *const *name = home_secrets; *name; name++)
		add_secret(secrets, root, home, &top, *name, even_absent);
	array_each (name, key_dirs, COUNT(key_dirs)) {
		cleanup_free char *dir = path_join(home, *name);

		add_link_targets(secrets, home, dir);
	}
}

static void find_moved_secrets(struct strv *secrets, const struct moved_secrets *moved)
{
	cleanup_strv struct strv places = { 0 };
	const char *value = getenv(moved->variable);

	if (!value || *value != '/' || str_starts(value, "/dev/"))
		return;
	strv_split(&places, value, ":");
	for (const char *const *name = home_secrets; *name; name++) {
		const char *rest = path_below(*name, moved->usually);

		for (size_t i = 0; rest && i < places.count; i++) {
			cleanup_free char *path = path_join(places.items[i], rest);

			if (fs_exists(path))
				survey_add_resolved(secrets, path);
		}
	}
}

void survey_secrets(const struct sandbox_spec *spec, struct survey *survey)
{
	const struct passwd *user = getpwuid(geteuid());
	cleanup_free char *account_home = user ? realpath(user->pw_dir, NULL) : NULL;

	/* Absent ones too: the home is live, and the user may log in to something while the box runs. */
	find_home_secrets(&survey->secrets, survey->home, true);
	if (account_home && !str_equal(account_home, survey->home))
		find_home_secrets(&survey->secrets, account_home, false);
	for (const struct moved_secrets *moved = moved_secrets; moved->variable; moved++)
		find_moved_secrets(&survey->secrets, moved);
	for (const char *const *pattern = root_secrets; survey->is_root && *pattern; pattern++)
		survey_add_matches(&survey->secrets, *pattern);
	strv_each (path, &spec->hide)
		survey_add_resolved(&survey->secrets, *path);
	strv_each (path, &spec->options->hide)
		survey_add_resolved(&survey->hidden, *path);
	strv_each (path, &spec->options->show)
		if (fs_exists(*path))
			strv_add(&survey->shown, *path);
}
