/* Gathers the facts about the host that the plan is made from. */
#include <fcntl.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "box/fs.h"
#include "box/net.h"
#include "survey.h"

/* Adds where `path` leads, and each link on the way: whoever can replace one decides what is found. */
static void add_with_links(struct strv *list, const char *path)
{
	cleanup_free char *rest = xstrdup(path);
	size_t end = 0;

	for (int links = 0; rest[end] && links < PATH_MOST_LINKS;) {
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
	cleanup_free char *config = config_dir(err);
	cleanup_strv struct strv hooks = { 0 };

	if (!config)
		return -1;
	strv_add(&survey->own, spec->box_home);
	survey_add_resolved(&survey->own, config);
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
			survey_add_resolved(&survey->sockets, *path);
	}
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
	if (find_home(survey, err) < 0 || find_own(spec, survey, err) < 0 || find_sockets(survey, err) < 0)
		return -1;
	survey_outliers(spec, survey);
	if (survey_mounts(spec, survey, err) < 0 || survey_containers(spec, survey, err) < 0)
		return -1;
	survey_secrets(spec, survey);
	survey_account(survey);
	survey_authorities(spec, survey);
	survey_add_matches(&survey->temp_dirs, "/tmp");
	survey_add_matches(&survey->temp_dirs, "/var/tmp");
	survey->resolv_conf = choose_resolv_conf(spec->options);
	survey->hosts = net_hosts_file(spec->options);
	if (survey->is_root)
		return find_proc_entries(survey, err);
	survey_add_matches(&survey->ssh_configs, "/etc/ssh/ssh_config.d/*.conf");
	survey_add_matches(&survey->ssh_configs, "/etc/crypto-policies/back-ends/openssh.config");
	return 0;
}

void survey_free(struct survey *survey)
{
	struct strv *lists[] = { &survey->temp_dirs,   &survey->own,	      &survey->trusted,
				 &survey->secrets,     &survey->hidden,	      &survey->shown,
				 &survey->sockets,     &survey->split_dirs,   &survey->home_parts,
				 &survey->large_files, &survey->proc_entries, &survey->ssh_configs,
				 &survey->outliers,    &survey->system_rest };

	array_each (list, lists, COUNT(lists))
		strv_free(*list);
	secret_files_free(&survey->stand_ins);
	array_each (part, survey->system_parts, survey->system_part_count)
		free(part->path);
	free(survey->system_parts);
	free(survey->sudo);
	free(survey->containers.program);
	free(survey->containers.storage);
	strv_free(&survey->containers.system_links);
	free(survey->home);
	free(survey->home_name);
	free(survey->resolv_conf);
	free(survey->hosts);
	free(survey->passwd);
	free(survey->group);
	array_each (file, survey->authorities, survey->authority_count) {
		free(file->name);
		free(file->path);
		free(file->text);
	}
	free(survey->authorities);
}
