/*
 * Finds out which trapped calls the rules for programs will make the kernel refuse. The caller can change
 * what is read here before the kernel reads it, so it serves the log and decides nothing.
 */
#include <fcntl.h>
#include <fnmatch.h>
#include <limits.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/statvfs.h>
#include <unistd.h>

#include "init.h"

#define LONGEST_SHEBANG 256 /* the kernel's own limit */

/* Like caller_open, but it also knows the names of the caller's descriptors. */
static int open_program(const struct seccomp_notif *call, int dir, const char *path)
{
	const char *own = path_below(path, "/proc/self/fd");
	const char *number = own ? own : path_below(path, "/dev/fd");
	long long fd;

	if (number && str_to_number(number, 0, INT_MAX, &fd))
		return caller_open(call, (int)fd, "", 0);
	return caller_open(call, dir, path, 0);
}

static int open_interpreter(const struct seccomp_notif *call, int script)
{
	cleanup_free char *link = xformat("/proc/self/fd/%d", script);
	char line[LONGEST_SHEBANG + 1] = "";
	struct stat st;

	if (fstat(script, &st) < 0 || !S_ISREG(st.st_mode) || !(st.st_mode & 0111))
		return -1;
	cleanup_close int file = open(link, O_RDONLY | O_NONBLOCK | O_CLOEXEC);

	if (file < 0 || read(file, line, LONGEST_SHEBANG) < 0 || !str_starts(line, "#!"))
		return -1;
	char *name = line + 2 + strspn(line + 2, " \t");

	name[strcspn(name, " \t\n")] = '\0';
	return open_program(call, AT_FDCWD, name);
}

/* The loader is refused only what it cannot map, which is less than what cannot be executed. */
static int open_loaded(const struct seccomp_notif *call, const char *path, const struct strv *argv)
{
	struct statvfs system;

	if (argv->count < 2 || fnmatch("ld[-.]*so*", path_base(path), 0) != 0)
		return -1;
	cleanup_close int file = open_program(call, AT_FDCWD, argv->items[1]);

	return file >= 0 && fstatvfs(file, &system) == 0 && (system.f_flag & ST_NOEXEC) ? fd_take(&file) : -1;
}

bool refused_exec(const struct program_rules *rules, const struct seccomp_notif *call, int dir,
		  const char *path, const struct strv *argv, struct refusal *refusal)
{
	cleanup_close int program = open_program(call, dir, path);

	if (program < 0 || programs_refuse(rules, program, refusal))
		return program >= 0;
	cleanup_close int interpreter = open_interpreter(call, program),
			  loaded = open_loaded(call, path, argv);

	return programs_refuse(rules, interpreter, refusal) || programs_refuse(rules, loaded, refusal);
}

bool refused_access(const struct program_rules *rules, const struct seccomp_notif *call,
		    enum trapped_call kind)
{
	bool has_dir = kind == CALL_ACCESSAT;
	cleanup_refusal struct refusal refusal = { 0 };
	cleanup_buf struct buf path = { 0 };

	if (!caller_read_string(call, call->data.args[has_dir], PATH_MAX, &path))
		return false;
	cleanup_close int file =
		open_program(call, has_dir ? (int)call->data.args[0] : AT_FDCWD, buf_text(&path));

	return programs_refuse(rules, file, &refusal);
}
