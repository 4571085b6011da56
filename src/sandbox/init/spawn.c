/* From a child of init to the user's command. */
#include <errno.h>
#include <fcntl.h>
#include <sched.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include "box/containers.h"
#include "box/fs.h"
#include "box/logs.h"
#include "box/notice.h"
#include "box/proc.h"
#include "init.h"

#define DEFAULT_PATH "/usr/local/bin:/usr/bin:/bin"

__attribute__((noreturn)) static void give_up(int channel, const struct error *err)
{
	wire_fail(channel, err);
	_exit(err->status ? err->status : STATUS_BOX_FAILED);
}

static int take_streams(const int streams[3])
{
	for (int i = 0; i < 3; i++) {
		/* The box's own /dev/null: through the host's, root could change its mode. */
		cleanup_close int null = streams[i] < 0 ? open("/dev/null", O_RDWR | O_CLOEXEC) : -1;

		if (dup2(streams[i] < 0 ? null : streams[i], i) < 0)
			return -1;
	}
	return 0;
}

/*
 * Commands run in a user namespace that is nested in init's. Whatever capabilities they gain there, the
 * kernel keeps init's mounts locked and init itself out of their reach.
 */
static int make_user_namespace(int channel, struct error *err)
{
	uid_t uid = geteuid();
	gid_t gid = getegid();

	/* Only a dumpable process can write its uid_map. Nothing else is in the box yet. */
	if (unshare(CLONE_NEWUSER) < 0 || prctl(PR_SET_DUMPABLE, 1, 0, 0, 0) < 0)
		return error_sys(err, "cannot make a nested user namespace");
	if (proc_map_self(uid, gid, err) < 0)
		return -1;
	cleanup_close int own = open("/proc/self/ns/user", O_RDONLY | O_CLOEXEC);

	if (own < 0 || prctl(PR_SET_DUMPABLE, 0, 0, 0, 0) < 0 ||
	    wire_send(channel, SAY_NESTED, 0, &own, 1) < 0)
		return error_sys(err, "cannot hand over the nested user namespace");
	return 0;
}

/*
 * We start with init's capabilities and with its descriptors, which lead to the host, and end with the box's
 * rights and no more. Joining needs the namespace's descriptor, so it comes before they are closed. Making
 * the namespace leaves us dumpable for a moment, so it comes after. Either gives us every capability in the
 * nested namespace, which is why they are dropped last.
 */
static int leave_init(int inner, int channel, const int streams[3], int terminal, struct error *err)
{
	if (setsid() < 0 || take_streams(streams) < 0 || (terminal >= 0 && ioctl(terminal, TIOCSCTTY, 0) < 0))
		return error_sys(err, "cannot give the command its input and output");
	if (inner >= 0 && confine_join(inner) < 0)
		return error_sys(err, "cannot enter the box's user namespace");
	if (confine_close_others((int[]){ channel, terminal }, 2) < 0)
		return error_sys(err, "cannot close init's files");
	if (inner < 0 && make_user_namespace(channel, err) < 0)
		return -1;
	return confine_drop(-1, err);
}

/*
 * Stands where a shell would, as the kernel ignores Ctrl-Z for a process whose parent is in another session.
 * A command that starts in the background is brought forward when it turns to the terminal.
 */
__attribute__((noreturn)) static void watch(pid_t command, int terminal, int channel)
{
	int status;

	close_range(0, 2, 0);
	while (waitpid(command, &status, WUNTRACED) == command) {
		if (!WIFSTOPPED(status))
			_exit(proc_exit_status(status));
		if ((WSTOPSIG(status) == SIGTTIN || WSTOPSIG(status) == SIGTTOU) &&
		    tcgetpgrp(terminal) == getpid()) {
			tcsetpgrp(terminal, command);
			wire_say(channel, SAY_WANTS_INPUT, 0);
			kill(-command, SIGCONT);
		} else {
			wire_say(channel, SAY_STOPPED, 0);
		}
	}
	_exit(STATUS_BOX_FAILED);
}

static int start_job(int terminal, int channel, bool foreground, struct error *err)
{
	pid_t pid = fork();

	if (pid > 0)
		watch(pid, terminal, channel);
	if (pid < 0 || setpgid(0, 0) < 0 || (foreground && tcsetpgrp(terminal, getpid()) < 0))
		return error_sys(err, "cannot start the command on its terminal");
	return 0;
}

static int write_files(const struct request *request, struct error *err)
{
	array_each (file, request->files, request->file_count) {
		cleanup_free char *dir = path_dir(file->path);

		if (file->only_if_absent && fs_exists(file->path))
			continue;
		if (fs_mkdirs(dir, 0700, err) < 0 ||
		    fs_write_file(AT_FDCWD, file->path, buf_text(&file->content), file->content.length, 0600,
				  err) < 0)
			return -1;
	}
	return 0;
}

/* The host's are read-only here, or not here at all. */
static void make_scratch_dirs(struct strv *env)
{
	static const char *const names[] = { "TMPDIR", "XDG_RUNTIME_DIR" };

	array_each (name, names, COUNT(names)) {
		const char *dir = proc_env_value(env, *name);
		struct error ignored;

		if (dir && (*dir != '/' || fs_mkdirs(dir, 0700, &ignored) < 0 || access(dir, W_OK) < 0))
			proc_env_change(env, *name);
	}
}

static int enter_dir(const char *dir, struct strv *env, struct error *err)
{
	cleanup_free char *path = xstrdup(dir);

	/* The box may have removed or locked the directory that the user is in, or never have had it. */
	while (chdir(path) < 0) {
		if ((!fs_is_absent(errno) && errno != EACCES) || strlen(path) < 2)
			return error_sys(err, "cannot enter %s in the box", dir);
		char *parent = path_dir(path);

		mem_free_pointer(&path);
		path = parent;
	}
	if (!str_equal(path, dir))
		notice_warn("cannot enter %s in the box; starting in %s", dir, path);
	cleanup_free char *variable = xformat("PWD=%s", path);

	proc_env_change(env, variable);
	return 0;
}

/* As in a shell: relative directories count, and a file that cannot be run is a last resort. */
static char *search_path(const char *name)
{
	cleanup_strv struct strv dirs = { 0 };
	cleanup_free char *unusable = NULL;
	const char *search = getenv("PATH");

	strv_split(&dirs, search ? search : DEFAULT_PATH, ":");
	strv_each (dir, &dirs) {
		cleanup_free char *path = path_join(*dir, name);
		struct stat st;

		if (stat(path, &st) < 0 || S_ISDIR(st.st_mode))
			continue;
		if (access(path, X_OK) == 0)
			return mem_take(&path);
		if (!unusable)
			unusable = mem_take(&path);
	}
	return mem_take(&unusable);
}

static int check_rules(const struct request *request, const char *path, int channel, struct error *err)
{
	cleanup_close int file = request->programs && path ? open(path, O_PATH | O_CLOEXEC) : -1;
	cleanup_refusal struct refusal refusal = { 0 };

	if (file < 0 || !programs_refuse(request->programs, file, &refusal))
		return 0;
	cleanup_free char *summary = log_describe_refusal(refusal.path, refusal.rule);

	wire_send(channel, SAY_REFUSED, getpid(), &file, 1);
	error_set(err, "cannot run %s", summary);
	err->status = STATUS_CANNOT_RUN;
	return -1;
}

/* Ahead of the exec, so that even a detached run can be told. */
static char *find_program(const struct request *request, int channel, struct error *err)
{
	const char *name = request->argv.items[0];
	char *path = strchr(name, '/') ? xstrdup(name) : search_path(name);

	if (check_rules(request, path, channel, err) < 0) {
		free(path);
		return NULL;
	}
	if (path && access(path, X_OK) == 0 && !fs_is_dir(path))
		return path;
	if (!path) {
		error_set(err, "%s: command not found in the box", name);
		err->status = STATUS_NOT_FOUND;
		return NULL;
	}
	if (fs_is_dir(path))
		errno = EISDIR;
	else if (fs_exists(path))
		errno = EACCES;
	error_sys(err, "cannot run %s", name);
	err->status = fs_is_absent(err->code) ? STATUS_NOT_FOUND : STATUS_CANNOT_RUN;
	mem_free_pointer(&path);
	return NULL;
}

static void reset_signals(void)
{
	sigset_t none;

	for (int number = 1; number < NSIG; number++)
		signal(number, SIG_DFL);
	sigemptyset(&none);
	sigprocmask(SIG_SETMASK, &none, NULL);
}

/*
 * Files are written and paths are looked up only after leave_init, so a link that the box has planted leads
 * nowhere that the box could not go itself. The filter is loaded last, as init cannot answer a trapped call
 * until it has been sent the listener.
 */
void spawn_command(const struct request *request, int inner, int channel, const int streams[3], int terminal)
{
	struct strv env = { 0 };
	struct error err;
	int listener;

	strv_extend(&env, &request->env);
	umask(request->settings.umask);
	if (leave_init(inner, channel, streams, terminal, &err) < 0 ||
	    (terminal >= 0 && start_job(terminal, channel, request->settings.foreground, &err) < 0) ||
	    write_files(request, &err) < 0 || enter_dir(buf_text(&request->dir), &env, &err) < 0)
		give_up(channel, &err);
	make_scratch_dirs(&env);
	environ = env.items;
	char *program = find_program(request, channel, &err);

	if (!program || filter_load(&request->filter, request->settings.traps, &listener, &err) < 0)
		give_up(channel, &err);
	if (wire_send(channel, SAY_STARTED, getpid(), &listener, listener >= 0) < 0)
		_exit(STATUS_BOX_FAILED);
	reset_signals();
	if ((request->settings.traps & TRAP_SYSTEM) && containers_listen(&err) < 0)
		notice_error(&err);
	execvp(program, request->argv.items);
	error_sys(&err, "cannot run %s", request->argv.items[0]);
	notice_error(&err);
	_exit(err.code == ENOENT ? STATUS_NOT_FOUND : STATUS_CANNOT_RUN);
}
