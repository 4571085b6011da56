/*
 * The user and mount namespaces that all of podman's commands share. Podman would make them with newuidmap,
 * which is setuid and so does not work in a box. But it first looks for a "pause" process that holds them
 * already, and joins that. This starts one, with the rights that sudo gives to anyone in the box.
 */
#include <errno.h>
#include <fcntl.h>
#include <pwd.h>
#include <sched.h>
#include <signal.h>
#include <string.h>
#include <sys/file.h>
#include <sys/mount.h>
#include <sys/socket.h>
#include <unistd.h>

#include "box/channel.h"
#include "box/fs.h"
#include "box/proc.h"
#include "box/sudo.h"
#include "inside.h"

#define CGROUPS "/sys/fs/cgroup"
#define CGROUPS_BESIDE_OLD CGROUPS "/unified"

enum {
	USERS,
	GROUPS,
	KINDS
};

static const struct kind {
	const char *map, *table;
} kinds[KINDS] = { { "uid_map", "/etc/subuid" }, { "gid_map", "/etc/subgid" } };

struct holder {
	const char *dir; /* podman's own, in its runtime directory */
	int claim; /* locked for as long as the holder lives */
	struct id_map maps[KINDS];
};

static void holder_free(struct holder *holder)
{
	fd_close(&holder->claim);
	array_each (map, holder->maps, KINDS)
		id_map_free(map);
}

static char *table_path(const struct holder *holder, int kind)
{
	return path_join(holder->dir, path_base(kinds[kind].table));
}

/* For --userns, podman takes the number of its ids from these tables. The host's have more than a box does.
 */
static int work_out_ids(struct holder *holder, int kind, struct error *err)
{
	cleanup_free char *path = path_join("/proc/self", kinds[kind].map), *table = table_path(holder, kind);
	cleanup_buf struct buf ours = { 0 };
	const struct passwd *user = getpwuid(getuid());
	long long own = kind == USERS ? getuid() : getgid();

	if (fs_read_file(AT_FDCWD, path, &ours, err) < 0)
		return -1;
	id_map_make(buf_text(&ours), own, &holder->maps[kind]);
	cleanup_free char *name = user ? xstrdup(user->pw_name) : xformat("%u", getuid());
	cleanup_free char *line = xformat("%s:%lld:%lld\n", name, own + 1, holder->maps[kind].spare);

	return fs_write_file(AT_FDCWD, table, line, strlen(line), 0644, err);
}

static int adjust_mounts(const struct holder *holder, struct error *err)
{
	if (mount(NULL, "/", NULL, MS_REC | MS_SLAVE, NULL) < 0) {
		error_sys(err, "podman cannot mount in this box");
		return error_hint(err, "On this kernel --strict forbids that. Use a box without it.");
	}
	for (int kind = 0; kind < KINDS; kind++) {
		cleanup_free char *table = table_path(holder, kind);

		if (mount(table, kinds[kind].table, NULL, MS_BIND, NULL) < 0 && errno != ENOENT)
			return error_sys(err, "cannot mount %s for podman", kinds[kind].table);
	}
	/* Runtimes refuse a mix of both kinds of cgroup, even when they use none. It stays read-only. */
	if (fs_exists(CGROUPS_BESIDE_OLD "/cgroup.controllers") &&
	    mount(CGROUPS_BESIDE_OLD, CGROUPS, NULL, MS_BIND | MS_REC, NULL) < 0)
		return error_sys(err, "cannot mount " CGROUPS " for podman");
	return 0;
}

/* Says one byte once it has the namespaces, and goes on when it hears one. Returns only if it fails. */
static int become_holder(struct holder *holder, int channel, struct error *err)
{
	char byte = 0;

	if (setsid() < 0 || chdir("/") < 0 || unshare(CLONE_NEWUSER | CLONE_NEWNS) < 0 ||
	    write(channel, &byte, 1) != 1 || read(channel, &byte, 1) != 1)
		return error_sys(err, "cannot make podman's namespaces");
	if (adjust_mounts(holder, err) < 0)
		return -1;
	/* It keeps none of the caller's pipes. The channel closes with the exec. */
	if (close_range(0, ~0U, CLOSE_RANGE_CLOEXEC) == 0 && fcntl(holder->claim, F_SETFD, 0) == 0)
		execve(CONTAINERS_PROGRAM, (char *[]){ xstrdup("box-containers"), xstrdup("pause"), NULL },
		       (char *[]){ xstrdup("_PODMAN_PAUSE=1"), NULL });
	return error_sys(err, "cannot run " CONTAINERS_PROGRAM);
}

static int write_maps(const struct holder *holder, pid_t pid, struct error *err)
{
	for (int kind = 0; kind < KINDS; kind++) {
		cleanup_free char *path = xformat("/proc/%d/%s", (int)pid, kinds[kind].map);

		if (fs_write_setting(path, buf_text(&holder->maps[kind].text)) < 0)
			return error_sys(err, "cannot give podman its ids");
	}
	return 0;
}

/* Whatever comes instead of `expected` bytes is the other side's error. */
static int hear(int channel, ssize_t expected, struct error *err)
{
	struct error theirs;
	ssize_t length = recv(channel, &theirs, sizeof(theirs), 0);

	if (length == expected)
		return 0;
	if (length != sizeof(theirs))
		return error_set(err, "the process that makes podman's namespaces has died");
	*err = theirs;
	return -1;
}

static int fork_to(int (*function)(struct holder *, int, struct error *), struct holder *holder, int *channel,
		   struct error *err)
{
	cleanup_close int theirs = -1;
	pid_t pid = channel_pair(channel, &theirs, SOCK_SEQPACKET) < 0 ? -1 : fork();

	if (pid != 0)
		return pid < 0 ? error_sys(err, "cannot start a process for podman's namespaces") : pid;
	fd_close(channel);
	if (function(holder, theirs, err) < 0)
		send(theirs, err, sizeof(*err), MSG_NOSIGNAL);
	_exit(0);
}

/* In a child, as there is no way back from root's namespace. */
static int start_holder(struct holder *holder, int unused, struct error *err)
{
	cleanup_close int channel = -1;

	(void)unused;
	if (sudo_enter(err) < 0 || work_out_ids(holder, USERS, err) < 0 ||
	    work_out_ids(holder, GROUPS, err) < 0)
		return -1;
	pid_t pid = fork_to(become_holder, holder, &channel, err);

	if (pid < 0 || hear(channel, 1, err) < 0 || write_maps(holder, pid, err) < 0 ||
	    send(channel, "", 1, MSG_NOSIGNAL) != 1 || hear(channel, 0, err) < 0)
		return -1;
	cleanup_free char *path = path_join(holder->dir, "pause.pid"), *text = xformat("%d", (int)pid);

	if (fs_write_file(AT_FDCWD, path, text, strlen(text), 0600, err) == 0)
		return 0;
	kill(pid, SIGKILL);
	return -1;
}

int namespace_ensure(const char *runtime_dir, struct error *err)
{
	cleanup_free char *dir = path_join(runtime_dir, "libpod/tmp"), *claim = path_join(dir, "box-holder");
	CLEANUP(holder_free) struct holder holder = { .dir = dir, .claim = -1 };
	cleanup_close int channel = -1;

	if (fs_mkdirs(dir, 0700, err) < 0)
		return -1;
	cleanup_close int turn = open(dir, O_RDONLY | O_DIRECTORY | O_CLOEXEC);

	if (turn < 0 || flock(turn, LOCK_EX) < 0 ||
	    (holder.claim = open(claim, O_RDONLY | O_CREAT | O_CLOEXEC, 0600)) < 0)
		return error_sys(err, "cannot lock %s", dir);
	if (flock(holder.claim, LOCK_EX | LOCK_NB) < 0)
		return errno == EWOULDBLOCK ? 0 : error_sys(err, "cannot lock %s", claim);
	pid_t pid = fork_to(start_holder, &holder, &channel, err);

	if (pid < 0)
		return -1;
	int result = hear(channel, 0, err);

	proc_wait(pid);
	return result;
}

void namespace_hold(void)
{
	for (;;)
		pause();
}
