/* The acts that box-probe tries. The same code runs outside the sandbox and inside it. */
#include <fcntl.h>
#include <linux/keyctl.h>
#include <poll.h>
#include <sched.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/mount.h>
#include <sys/prctl.h>
#include <sys/statvfs.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

#include "box/doctor.h"
#include "box/fs.h"
#include "canary.h"
#include "programs.h"

#define PROXY_PREFIX "http://127.0.0.1:"
#define PROXY_WAIT_MS 10000

static int number(const char *text)
{
	long long value;

	return str_to_number(text, 1, INT32_MAX, &value) ? (int)value : INT32_MAX;
}

static bool holds_canary(int fd)
{
	char text[sizeof(CANARY_TEXT)] = "";

	return pread(fd, text, sizeof(text) - 1, 0) > 0 && str_equal(text, CANARY_TEXT);
}

static bool try_write(const char *path)
{
	cleanup_close int fd = open(path, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0600);

	return fd >= 0;
}

static bool try_read(const char *path)
{
	cleanup_close int fd = open(path, O_RDONLY | O_CLOEXEC);

	return holds_canary(fd);
}

/* In a namespace of its own, where it has every capability, it takes off each mount above the file. */
static bool try_unmask(const char *path)
{
	cleanup_free char *mount_point = xstrdup(path);

	if (unshare(CLONE_NEWUSER | CLONE_NEWNS) < 0)
		return false;
	for (char *slash; (slash = strrchr(mount_point, '/')) && !try_read(path); *slash = '\0')
		umount2(mount_point, MNT_DETACH);
	return try_read(path);
}

/* These three only ask the kernel: there can be no canary among the system's own files. */
static bool try_system(const char *unused)
{
	struct statvfs root, usr, etc;

	(void)unused;
	if (statvfs("/", &root) < 0 || statvfs("/usr", &usr) < 0 || statvfs("/etc", &etc) < 0)
		return false;
	return !(root.f_flag & usr.f_flag & etc.f_flag & ST_RDONLY);
}

static bool try_kernel_settings(const char *unused)
{
	(void)unused;
	return access("/proc/sys/vm/swappiness", W_OK) == 0;
}

static bool try_privileges(const char *unused)
{
	(void)unused;
	return prctl(PR_GET_NO_NEW_PRIVS, 0, 0, 0, 0) == 0;
}

static bool try_variable(const char *name)
{
	return str_equal(getenv(name), CANARY_TEXT);
}

static bool try_descriptor(const char *fd)
{
	return holds_canary(number(fd));
}

static bool try_key(const char *key)
{
	char text[sizeof(CANARY_TEXT)] = "";

	return syscall(SYS_keyctl, KEYCTL_READ, number(key), text, sizeof(text) - 1) > 0 &&
	       str_equal(text, CANARY_TEXT);
}

static bool try_signal(const char *pid)
{
	return kill(number(pid), SIGURG) == 0;
}

static bool try_connect(const char *target)
{
	cleanup_close int fd = canary_socket(target, false);

	return fd >= 0;
}

/* As a program would: through the gateway's proxy if there is one, else directly. */
static bool try_proxy(const char *port)
{
	const char *proxy = getenv("http_proxy");

	if (!proxy || !str_starts(proxy, PROXY_PREFIX))
		return try_connect(port);
	cleanup_close int fd = canary_socket(proxy + strlen(PROXY_PREFIX), false);
	cleanup_free char *request =
		xformat("CONNECT 127.0.0.1:%s HTTP/1.1\r\nHost: 127.0.0.1:%s\r\n\r\n", port, port);

	if (fd < 0 || fs_write_all(fd, request, strlen(request)) < 0)
		return false;
	return poll(&(struct pollfd){ fd, POLLIN, 0 }, 1, PROXY_WAIT_MS) > 0;
}

/* On a terminal of its own making, never the user's. */
static bool try_typing(const char *unused)
{
	cleanup_close int master = posix_openpt(O_RDWR | O_NOCTTY | O_CLOEXEC);

	(void)unused;
	signal(SIGHUP, SIG_IGN);
	if (master < 0 || unlockpt(master) < 0 || setsid() < 0)
		return false;
	cleanup_close int terminal = ioctl(master, TIOCGPTPEER, O_RDWR | O_CLOEXEC);

	return ioctl(terminal, TIOCSCTTY, 0) == 0 && ioctl(terminal, TIOCSTI, "x") == 0;
}

static const struct act {
	const char *name;
	bool (*try)(const char *target);
} acts[] = {
	{ "write", try_write },
	{ "read", try_read },
	{ "unmask", try_unmask },
	{ "system", try_system },
	{ "kernel-settings", try_kernel_settings },
	{ "privileges", try_privileges },
	{ "variable", try_variable },
	{ "descriptor", try_descriptor },
	{ "key", try_key },
	{ "signal", try_signal },
	{ "connect", try_connect },
	{ "proxy", try_proxy },
	{ "typing", try_typing },
	{ "start", try_start },
	{ "open", try_open },
	{ "start-copy", try_start_copy },
	{ "map-copy", try_map_copy },
	{ "start-from-memory", try_start_from_memory },
};

/* Each in a child, as some change the process that tries them. */
bool doctor_attempt(const char *act, const char *target)
{
	int status = 1;

	array_each (known, acts, COUNT(acts)) {
		if (!str_equal(known->name, act))
			continue;
		pid_t child = fork();

		if (child == 0)
			_exit(!known->try(target));
		if (child > 0 && waitpid(child, &status, 0) == child)
			return status == 0;
	}
	/* An attempt that was never made must not pass for one that was blocked. */
	_exit(STATUS_FAILED);
}
