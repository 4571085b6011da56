#include "caller.h"

#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "box/fs.h"
#include "box/monitor.h"
#include "box/mount_table.h"
#include "box/proc.h"

#define MOST_TRIES 3
#define KEY_VARIABLE "GIT_CONFIG_KEY_"
#define VERSION_START "git version 2."
/* An older git can take a trusted file for deleted when it compares the work tree with a commit. */
#define SOUND_VERSION 44

void caller_free(struct caller *caller)
{
	fd_close(&caller->upper);
	strv_free(&caller->mounts);
	mem_free_pointer(&caller->index);
}

/* An overlay's top has the times of its upper directory. A sandbox in the box may have put another there. */
static bool is_upper_of_here(int upper)
{
	struct stat here, there;

	for (int i = 0; i < MOST_TRIES && stat(".", &here) == 0 && fstat(upper, &there) == 0; i++)
		if (here.st_ctim.tv_sec == there.st_ctim.tv_sec &&
		    here.st_ctim.tv_nsec == there.st_ctim.tv_nsec)
			return true;
	return false;
}

static int open_upper(struct caller *caller, const char *here)
{
	cleanup_free char *prefix = xformat(MONITOR_HASH "-", (unsigned long long)str_hash(here));
	cleanup_strv struct strv names = { 0 };

	fs_list(AT_FDCWD, MONITOR_UPPERS, &names);
	strv_each (name, &names) {
		if (!str_starts(*name, prefix))
			continue;
		cleanup_free char *path = path_join(MONITOR_UPPERS, *name);
		cleanup_close int upper = open(path, O_PATH | O_DIRECTORY | O_CLOEXEC);
		char *rest;

		caller->snapshot = strtoull(*name + strlen(prefix), &rest, 16);
		caller->state = strtoull(rest + (*rest == '-'), NULL, 16);
		if (upper >= 0 && is_upper_of_here(upper))
			return fd_take(&upper);
	}
	return -1;
}

static bool find_mounts(struct caller *caller, const char *here)
{
	cleanup_mount_table struct mount_table table = { 0 };

	if (mount_table_read("/proc/self/mountinfo", &table, &(struct error){ 0 }) < 0)
		return false;
	array_each (mounted, table.items, table.count) {
		const char *inside = path_below(mounted->target, here);

		if (inside && *inside)
			strv_add(&caller->mounts, inside);
	}
	strv_sort(&caller->mounts);
	return true;
}

static bool compares_soundly(void)
{
	cleanup_free char *git = xformat("/proc/%d/exe", (int)getppid());
	const char *argv[] = { git, "--version", NULL };
	cleanup_buf struct buf said = { 0 };
	struct error ignored;

	return proc_run(&(struct proc){ .argv = argv, .output = &said }, &ignored) == 0 &&
	       str_starts(buf_text(&said), VERSION_START) &&
	       strtol(said.data + strlen(VERSION_START), NULL, 10) >= SOUND_VERSION;
}

/* By its words alone: one that is taken for another costs only time. Git runs an alias as a new process. */
static bool read_command(struct caller *caller)
{
	cleanup_free char *path = xformat("/proc/%d/cmdline", (int)getppid());
	cleanup_buf struct buf words = { 0 };
	bool is_diff = false, is_cached = false, has_operand = false, is_status = false, is_partial = false;
	bool takes_names = false, waits_for_names = false;
	struct error ignored;
	size_t at = 0;

	if (fs_read_file(AT_FDCWD, path, &words, &ignored) < 0 || !words.length)
		return false;
	for (const char *word; (word = buf_next_field(&words, &at)) && !str_equal(word, "--");) {
		const char *name = str_starts(path_base(word), "git-") ? path_base(word) + 4 : word;

		has_operand |= is_diff && *word != '-';
		is_cached |= is_diff && (str_equal(word, "--cached") || str_equal(word, "--staged"));
		is_partial |= is_status && (*word != '-' || str_starts(word, "-u") ||
					    str_starts(word, "--untracked") || str_starts(word, "--ignored"));
		waits_for_names |= takes_names && str_starts(word, "--std");
		takes_names |= str_equal(name, "update-index") || str_equal(name, "checkout-index");
		is_diff |= str_equal(name, "diff") || str_equal(name, "diff-index");
		is_status |= str_equal(name, "status");
	}
	/* Git asks only at its start, and whatever gives it the names may write the files after that. */
	caller->must_look = waits_for_names || (has_operand && !is_cached && !compares_soundly());
	caller->lists_untracked = is_status && !is_partial && at == words.length;
	return true;
}

static bool is_about_leniency(const char *text)
{
	return strcasestr(text, "filemode") || strcasestr(text, "symlinks");
}

static void add_lenient_lines(const char *dir, const char *name, struct buf *found)
{
	cleanup_free char *path = path_join(dir, name);
	cleanup_buf struct buf text = { 0 };
	cleanup_strv struct strv lines = { 0 };

	fs_read_file(AT_FDCWD, path, &text, &(struct error){ 0 });
	strv_split(&lines, buf_text(&text), "\n");
	strv_each (line, &lines)
		if (is_about_leniency(*line))
			buf_puts(found, *line);
}

/* Without core.fileMode or core.symlinks, git comes to trust a file that it would otherwise call changed. */
static unsigned long long find_leniency(const char *git_dir)
{
	cleanup_free char *pointer = path_join(git_dir, "commondir");
	cleanup_buf struct buf common = { 0 }, found = { 0 };

	fs_read_file(AT_FDCWD, pointer, &common, &(struct error){ 0 });
	buf_chomp(&common);
	cleanup_free char *common_dir = path_from(git_dir, buf_text(&common));

	add_lenient_lines(common_dir, "config", &found);
	add_lenient_lines(git_dir, "config.worktree", &found);
	for (char **variable = environ; *variable; variable++) {
		if (!str_starts(*variable, "GIT_CONFIG_") || !is_about_leniency(*variable))
			continue;
		buf_puts(&found, *variable);
		if (!str_starts(*variable, KEY_VARIABLE))
			continue;
		const char *number = *variable + strlen(KEY_VARIABLE);
		cleanup_free char *name = xformat("GIT_CONFIG_VALUE_%.*s", (int)strcspn(number, "="), number);
		const char *value = getenv(name);

		buf_puts(&found, value ? value : "");
	}
	return str_hash(buf_text(&found));
}

void monitor_find_caller(struct caller *caller)
{
	const char *index = getenv("GIT_INDEX_FILE"), *git_dir = getenv("GIT_DIR");
	cleanup_free char *here = getcwd(NULL, 0);

	*caller = (struct caller){ .upper = -1 };
	git_dir = git_dir ? git_dir : ".git";
	caller->index = index ? xstrdup(index) : path_join(git_dir, "index");
	caller->leniency = find_leniency(git_dir);
	if (here && find_mounts(caller, here) && read_command(caller))
		caller->upper = open_upper(caller, here);
}
