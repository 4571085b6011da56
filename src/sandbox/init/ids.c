/*
 * The user namespaces of a --root box. That of the commands is nested in init's, as in any box, but has all
 * ids. Those that sudo enters are nested in that, so root is one step further from the mounts than the user.
 */
#include <errno.h>
#include <sched.h>
#include <sys/prctl.h>
#include <sys/wait.h>

#include "../kernel.h"
#include "box/fs.h"
#include "box/proc.h"
#include "box/sudo.h"
#include "init.h"

/* With `first` 0, each id stands for itself. The kernel wants a nested map cut where the one above it is. */
static int write_map(pid_t pid, const char *file, unsigned own, unsigned first)
{
	cleanup_free char *path = xformat("/proc/%d/%s", (int)pid, file);
	cleanup_buf struct buf map = { 0 };

	buf_printf(&map, "%u %u 1\n", own, own);
	if (own)
		buf_printf(&map, "0 %u %u\n", first, own < SUBIDS_COUNT ? own : SUBIDS_COUNT);
	if (own < SUBIDS_COUNT - 1)
		buf_printf(&map, "%u %u %u\n", own + 1, first + own + 1, SUBIDS_COUNT - own - 1);
	return fs_write_setting(path, map.data);
}

/* Only a process outside a namespace can give it more ids than one, so a child makes it and waits. */
static int make_nested(const struct subids *ids, bool is_first)
{
	pid_t pid = sys_fork_into(CLONE_NEWUSER);

	/* Every signal is blocked, so this lasts until it is killed. */
	if (pid == 0)
		_exit(pause());
	if (pid < 0)
		return -1;
	cleanup_free char *path = xformat("/proc/%d/ns/user", (int)pid);
	bool mapped = write_map(pid, "uid_map", ids->users.own, is_first ? ids->users.first : 0) == 0 &&
		      write_map(pid, "gid_map", ids->groups.own, is_first ? ids->groups.first : 0) == 0;
	int namespace = mapped ? open(path, O_RDONLY | O_CLOEXEC) : -1, code = errno;

	kill(pid, SIGKILL);
	waitpid(pid, NULL, 0);
	errno = code;
	return namespace;
}

/* A map can be written only for a dumpable process. Nothing else is in the box yet. */
__attribute__((noreturn)) static void make_all(const struct subids *ids, int channel)
{
	int namespaces[1 + SUDO_DEEPEST];
	struct error err = { 0 };

	array_each (namespace, namespaces, COUNT(namespaces)) {
		if (prctl(PR_SET_DUMPABLE, 1, 0, 0, 0) == 0 &&
		    (*namespace = make_nested(ids, namespace == namespaces)) >= 0 &&
		    setns(*namespace, CLONE_NEWUSER) == 0)
			continue;
		error_sys(&err, "cannot make the user namespaces for root");
		_exit(wire_fail(channel, &err) < 0 ? 2 : 1);
	}
	_exit(wire_send(channel, SAY_NESTED, 0, namespaces, COUNT(namespaces)) < 0);
}

static int publish(int namespace, int depth, struct error *err)
{
	cleanup_free char *path = xformat(SUDO_NAMESPACES "/%d", depth);
	cleanup_free char *source = xformat("/proc/self/fd/%d", namespace);

	if (mknod(path, S_IFREG | 0444, 0) < 0 || syscall(SYS_mount, source, path, NULL, MS_BIND, NULL) < 0)
		return error_sys(err, "cannot make %s", path);
	return 0;
}

int ids_set_up(struct init *init, struct error *err)
{
	cleanup_close int ours = -1, theirs = -1;
	cleanup_message struct message made = { 0 };

	if (fs_mkdirs(SUDO_NAMESPACES, 0755, err) < 0 || wire_pair(&ours, &theirs, err) < 0)
		return -1;
	pid_t pid = fork();

	if (pid < 0)
		return error_sys(err, "cannot start a process in the box");
	if (pid == 0)
		make_all(init->mounts.ids, theirs);
	fd_close(&theirs);
	int result = wire_expect(ours, &made, "make the user namespaces for root", err);

	proc_wait(pid);
	for (int depth = 1; result == 0 && depth <= SUDO_DEEPEST; depth++)
		result = publish(made.fds[depth], depth, err);
	if (result == 0)
		init->inner = fd_take(&made.fds[0]);
	return result;
}

static bool is_owned_by(pid_t pid, uid_t uid)
{
	cleanup_free char *path = xformat("/proc/%d", (int)pid);
	struct stat st;

	return stat(path, &st) == 0 && st.st_uid == uid;
}

bool ids_is_user(const struct init *init, pid_t pid)
{
	return init->mounts.ids->users.own && is_owned_by(pid, init->mounts.ids->users.own);
}

static bool counts_as_we_do(pid_t pid)
{
	cleanup_free char *path = xformat("/proc/%d/ns/pid", (int)pid);
	struct stat theirs, ours;

	return stat(path, &theirs) == 0 && stat("/proc/self/ns/pid", &ours) == 0 &&
	       theirs.st_ino == ours.st_ino;
}

/* The user could send the same signal, and root can become the user. */
bool ids_signal_for_root(const struct init *init, const struct seccomp_notif *call)
{
	pid_t caller = (pid_t)call->pid, target = (pid_t)call->data.args[0];

	return target > 1 && is_owned_by(caller, id_on_host(init->mounts.ids->users, 0)) &&
	       ids_is_user(init, target) && counts_as_we_do(caller) &&
	       kill(target, (int)call->data.args[1]) == 0;
}
