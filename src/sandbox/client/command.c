/* Works out, on the host, what a command starts with. */
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "../confine/confine.h"
#include "../secrets/secrets.h"
#include "../wire.h"
#include "box/git_env.h"
#include "box/monitor.h"
#include "box/proc.h"
#include "box/remote_names.h"
#include "root.h"

static const struct git_setting {
	const char *key, *value;
} git_settings[] = {
	/* The snapshot keeps mtimes but not inode numbers or ctimes, so git would hash every file again. */
	{ "core.checkStat", "minimal" },
	{ "core.trustctime", "false" },
	/* By default a power cut can leave git's newest objects, refs and index empty. */
	{ "core.fsync", "all" },
	/* The keys are hidden. Commits are signed when they land. */
	{ "commit.gpgsign", "false" },
	{ "tag.gpgsign", "false" },
};

static void set(struct strv *env, const char *name, const char *value)
{
	cleanup_free char *change = xformat("%s=%s", name, value);

	proc_env_change(env, change);
}

/*
 * Without the hook, git's cache of untracked files goes by the times of directories, which masks and copies
 * keep. The file that turns both on is there only if the box was started with the hook. To read a few
 * directories again is cheaper than to write the index for their sake.
 */
static void add_git_monitor(struct strv *env)
{
	git_env_add(env, "core.untrackedCache", "false");
	git_env_add(env, "include.path", MONITOR_CONFIG);
	set(env, "GIT_FORCE_UNTRACKED_CACHE", "0");
}

static bool is_passed(const struct options *options, const char *name)
{
	strv_each (variable, &options->env)
		if (str_starts(*variable, name) && strcspn(*variable, "=") == strlen(name))
			return true;
	return false;
}

void sandbox_hidden_variables(const struct options *options, struct strv *names)
{
	cleanup_strv struct strv shells_own = { 0 };

	/* Nobody misses these: a shell in the box sets its own. */
	strv_split(&shells_own, "_ PWD OLDPWD SHLVL", " ");
	for (char **variable = environ; *variable; variable++) {
		cleanup_free char *name = xstrndup(*variable, strcspn(*variable, "="));

		if (secret_is_withheld(options, *variable) && !is_passed(options, name) &&
		    !strv_has(&shells_own, name))
			strv_add(names, name);
	}
	strv_sort(names);
}

static void make_environment(const struct sandbox_spec *spec, const struct strv *changes, struct strv *env)
{
	for (char **variable = environ; *variable; variable++)
		if (strchr(*variable, '=') && !secret_is_withheld(spec->options, *variable))
			strv_add(env, *variable);
	strv_each (change, changes)
		proc_env_change(env, *change);
	set(env, "BOX_NAME", spec->name);
	git_env_fill_gaps(env);
	array_each (setting, git_settings, COUNT(git_settings))
		git_env_add(env, setting->key, setting->value);
	if (spec->trees->count)
		add_git_monitor(env);
}

/* Before the request has a command. */
static void offer_shell(struct request *request, const char *name)
{
	cleanup_buf struct buf line = { 0 };

	request_shell(request, name);
	buf_puts(&line, "exec");
	strv_each (word, &request->argv) {
		cleanup_free char *quoted = str_shell_quote(*word);

		buf_printf(&line, " %s", quoted);
	}
	set(&request->env, SHELL_VARIABLE, line.data);
	strv_free(&request->argv);
}

static void add_files(struct request *request, const struct sandbox_file *files, size_t count)
{
	array_each (file, files, count)
		request_add_file(request, file->path, buf_text(&file->content), file->content.length,
				 file->only_if_absent);
}

int request_make(const struct sandbox_spec *spec, const struct sandbox_command *command,
		 struct request *request, struct error *err)
{
	struct request_settings *settings = &request->settings;

	settings->timeout = command->timeout;
	settings->detach = command->detach;
	settings->interface = command->interface;
	settings->unrecorded = command->unrecorded;
	settings->traps = TRAP_OVERLAY | (spec->options->audit ? TRAP_EXEC : 0);
	settings->traps |= root_is_in(spec->run_dir) ? TRAP_SYSTEM : 0;
	settings->umask = umask(0);
	umask(settings->umask);
	buf_puts(&request->dir, command->dir ? command->dir : "/");
	make_environment(spec, &command->env, &request->env);
	if (command->offers_shell)
		offer_shell(request, spec->name);
	strv_extend(&request->argv, &command->argv);
	if (!request->argv.count)
		request_shell(request, spec->name);
	add_files(request, command->files, command->file_count);
	add_files(request, command->own_files, command->own_file_count);
	if (spec->options->audit) {
		secret_add_values(environ, &request->secrets);
		secret_add_values(request->env.items, &request->secrets);
	}
	return filter_build(settings->traps, &request->filter, err);
}
