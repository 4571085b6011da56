/* Gathers the facts about the host that the plan is made from. */
#include <errno.h>
#include <fcntl.h>
#include <glob.h>
#include <libmount.h>
#include <limits.h>
#include <pwd.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "box/fs.h"
#include "box/net.h"
#include "plan.h"
#include "secrets.h"

#define MOST_LINKS 40

static void add_resolved(struct strv *list, const char *path)
{
	struct error ignored;
	char *real = fs_absolute(path, &ignored);

	strv_add_unique(list, real ? real : path);
	free(real);
}

/* `root` is open at `dir`. Most of these are absent, which the names at the top show without a system call.
 */
static void add_secret(struct strv *secrets, int root, const char *dir, const struct strv *top,
		       const char *name, bool even_absent)
{
	cleanup_free char *path = path_join(dir, name), *first = xstrndup(name, strcspn(name, "/"));
	bool maybe = !top->count || strv_has_sorted(top, first);
	struct stat st;
	bool found = maybe && fs_stat_beneath(root, name, &st) == 0;

	if (found ? S_ISLNK(st.st_mode) : maybe && errno == ELOOP)
		add_resolved(secrets, path);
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
				add_resolved(secrets, path);
		}
	}
}

static void add_matches(struct strv *list, const char *pattern)
{
	glob_t found;

	if (glob(pattern, GLOB_NOSORT, NULL, &found) != 0)
		return;
	for (size_t i = 0; i < found.gl_pathc; i++)
		add_resolved(list, found.gl_pathv[i]);
	globfree(&found);
}

static void find_secrets(const struct sandbox_spec *spec, struct survey *survey)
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
		add_matches(&survey->secrets, *pattern);
	strv_each (path, &spec->hide)
		add_resolved(&survey->secrets, *path);
	strv_each (path, &spec->options->hide)
		add_resolved(&survey->hidden, *path);
	strv_each (path, &spec->options->show)
		if (fs_exists(*path))
			strv_add(&survey->shown, *path);
}

/* Adds where `path` leads, and each link on the way: whoever can replace one decides what is found. */
static void add_with_links(struct strv *list, const char *path)
{
	cleanup_free char *rest = xstrdup(path);
	size_t end = 0;

	for (int links = 0; rest[end] && links < MOST_LINKS;) {
		char target[PATH_MAX] = "";

		end += 1 + strcspn(rest + end + 1, "/");
		cleanup_free char *prefix = xstrndup(rest, end), *dir = path_dir(prefix);

		if (readlink(prefix, target, sizeof(target) - 1) < 0)
			continue;
		char *next = xformat("%s/%s%s", *target == '/' ? "" : dir, target, rest + end);

		strv_add_owned(list, path_normalize(prefix));
		free(rest);
		rest = next;
		end = 0;
		links++;
	}
	strv_add_owned(list, path_normalize(rest));
}

static bool shares_writably(const struct sandbox_spec *spec)
{
	array_each (bind, spec->binds, spec->bind_count)
		if (bind->writable)
			return true;
	return spec->options->rw.count;
}

static int find_own(const struct sandbox_spec *spec, struct survey *survey, struct error *err)
{
	cleanup_free char *config = fs_xdg_dir("XDG_CONFIG_HOME", ".config", err);
	cleanup_strv struct strv hooks = { 0 };

	if (!config)
		return -1;
	strv_add(&survey->own, spec->box_home);
	add_resolved(&survey->own, config);
	if (!shares_writably(spec))
		return 0;
	cleanup_free char *file = path_join(config, "config"), *hook_dir = path_join(config, "hooks");

	strv_add(&survey->trusted, spec->box_home);
	add_with_links(&survey->trusted, file);
	add_with_links(&survey->trusted, hook_dir);
	fs_list(AT_FDCWD, hook_dir, &hooks);
	strv_each (hook, &hooks) {
		cleanup_free char *path = path_join(hook_dir, *hook);

		add_with_links(&survey->trusted, path);
	}
	return 0;
}

static int find_sockets(struct survey *survey, struct error *err)
{
	cleanup_buf struct buf table = { 0 };
	cleanup_strv struct strv lines = { 0 }, paths = { 0 };

	if (fs_read_file(AT_FDCWD, "/proc/net/unix", &table, err) < 0)
		return -1;
	strv_split(&lines, buf_text(&table), "\n");
	strv_each (line, &lines) {
		const char *path = strpbrk(*line, "/@");

		if (path && *path == '/')
			strv_add(&paths, path);
	}
	strv_sort(&paths);
	strv_each (path, &paths) {
		struct stat st;

		/* That directory is how box's own sockets are named. */
		if (!str_starts(*path, "/proc/") && stat(*path, &st) == 0 && S_ISSOCK(st.st_mode))
			add_resolved(&survey->sockets, *path);
	}
	return 0;
}

/* Adds the other names that bind mounts give to `path`. */
static void add_aliases(struct libmnt_table *table, const char *path, struct strv *aliases)
{
	struct libmnt_fs *own = mnt_table_find_mountpoint(table, path, MNT_ITER_BACKWARD), *other;
	const char *rest = own ? path_below(path, mnt_fs_get_target(own)) : NULL;
	struct libmnt_iter *iter = rest ? mnt_new_iter(MNT_ITER_FORWARD) : NULL;

	if (!iter)
		return;
	cleanup_free char *inner = path_join(mnt_fs_get_root(own), rest);

	while (mnt_table_next_fs(table, iter, &other) == 0) {
		const char *below = path_below(inner, mnt_fs_get_root(other));

		if (other == own || !below || mnt_fs_get_devno(other) != mnt_fs_get_devno(own))
			continue;
		cleanup_free char *alias = path_join(mnt_fs_get_target(other), below);

		if (!str_equal(alias, path) && fs_exists(alias))
			strv_add_unique(aliases, alias);
	}
	mnt_free_iter(iter);
}

static void add_split_dirs(struct libmnt_table *table, struct survey *survey)
{
	struct libmnt_iter *iter = mnt_new_iter(MNT_ITER_FORWARD);
	struct libmnt_fs *mounted;

	while (iter && mnt_table_next_fs(table, iter, &mounted) == 0) {
		const char *target = mnt_fs_get_target(mounted);

		if (!path_below(target, survey->home))
			continue;
		for (size_t end = strlen(survey->home); target[end]; end++)
			if (target[end] == '/')
				strv_add_owned(&survey->split_dirs, xstrndup(target, end));
	}
	mnt_free_iter(iter);
	strv_sort(&survey->split_dirs);
}

static void add_home_parts(struct survey *survey, const char *dir)
{
	cleanup_strv struct strv names = { 0 };

	fs_list(AT_FDCWD, dir, &names);
	strv_each (name, &names) {
		cleanup_free char *path = path_join(dir, *name);
		struct stat st;

		if (strv_has_sorted(&survey->split_dirs, path) || lstat(path, &st) < 0)
			continue;
		if (S_ISDIR(st.st_mode))
			strv_add(&survey->home_parts, path);
		else if (S_ISREG(st.st_mode) && st.st_size > LARGEST_COPY)
			strv_add(&survey->large_files, path);
	}
}

static int read_mount_table(const struct sandbox_spec *spec, struct survey *survey, struct error *err)
{
	struct libmnt_table *table = mnt_new_table_from_file("/proc/self/mountinfo");

	if (!table)
		return error_sys(err, "cannot read the table of mounts");
	add_aliases(table, survey->home, &survey->secrets);
	add_aliases(table, spec->box_home, &survey->own);
	if (spec->options->home == HOME_OVERLAY)
		add_split_dirs(table, survey);
	mnt_unref_table(table);
	strv_each (dir, &survey->split_dirs)
		add_home_parts(survey, *dir);
	return 0;
}

static int find_proc_entries(struct survey *survey, struct error *err)
{
	static const char *const per_process[] = { "self", "thread-self", "mounts", "net" };
	cleanup_strv struct strv names = { 0 };

	if (fs_list(AT_FDCWD, "/proc", &names) < 0)
		return error_sys(err, "cannot list /proc");
	array_each (name, per_process, COUNT(per_process))
		strv_remove(&names, *name);
	strv_each (name, &names)
		if (**name < '0' || **name > '9')
			strv_addf(&survey->proc_entries, "/proc/%s", *name);
	return 0;
}

/* The host's is often a link into /run, which the box does not see. */
static char *choose_resolv_conf(const struct options *options)
{
	const char *own = net_resolv_conf(options);
	cleanup_buf struct buf text = { 0 };
	struct error ignored;
	struct stat st;

	if (lstat("/etc/resolv.conf", &st) < 0 || (!own && !S_ISLNK(st.st_mode)))
		return NULL;
	if (own)
		return xstrdup(own);
	return fs_read_file(AT_FDCWD, "/etc/resolv.conf", &text, &ignored) < 0 ? NULL : buf_take(&text);
}

static int find_home(struct survey *survey, struct error *err)
{
	const char *name = getenv("HOME");

	survey->home = fs_home(err);
	if (!survey->home)
		return -1;
	if (str_equal(survey->home, "/") || !fs_is_dir(survey->home)) {
		error_set(err, "%s cannot serve as the home directory", survey->home);
		return error_hint(err, "Set HOME to a directory of your own.");
	}
	cleanup_free char *plain = path_normalize(name && *name ? name : survey->home);

	if (!str_equal(plain, survey->home))
		survey->home_name = mem_take(&plain);
	return 0;
}

int survey_host(const struct sandbox_spec *spec, struct survey *survey, struct error *err)
{
	survey->is_root = geteuid() == 0;
	if (find_home(survey, err) < 0 || find_own(spec, survey, err) < 0 || find_sockets(survey, err) < 0 ||
	    read_mount_table(spec, survey, err) < 0)
		return -1;
	find_secrets(spec, survey);
	add_matches(&survey->temp_dirs, "/tmp");
	add_matches(&survey->temp_dirs, "/var/tmp");
	survey->resolv_conf = choose_resolv_conf(spec->options);
	survey->hosts = net_hosts_file(spec->options);
	if (survey->is_root)
		return find_proc_entries(survey, err);
	add_matches(&survey->ssh_configs, "/etc/ssh/ssh_config.d/*.conf");
	add_matches(&survey->ssh_configs, "/etc/crypto-policies/back-ends/openssh.config");
	return 0;
}

void survey_free(struct survey *survey)
{
	struct strv *lists[] = { &survey->temp_dirs,   &survey->own,	      &survey->trusted,
				 &survey->secrets,     &survey->hidden,	      &survey->shown,
				 &survey->sockets,     &survey->split_dirs,   &survey->home_parts,
				 &survey->large_files, &survey->proc_entries, &survey->ssh_configs };

	array_each (list, lists, COUNT(lists))
		strv_free(*list);
	free(survey->home);
	free(survey->home_name);
	free(survey->resolv_conf);
	free(survey->hosts);
}
