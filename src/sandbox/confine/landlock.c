/* Landlock, as far as the kernel has it. */
#include <errno.h>

#include "../kernel.h"
#include "box/fs.h"
#include "box/sandbox.h"
#include "confine.h"

/* From <linux/landlock.h>, in versions newer than many hosts that build box have. */
#define ASK_VERSION 1
#define VERSION_WITH_SCOPES 6
#define SCOPE_SOCKETS_AND_SIGNALS 3
#define RIGHT_TO_REPARENT (1 << 13)
#define RIGHT_TO_CONNECT (1 << 16)
#define RULE_PATH_BENEATH 1

struct ruleset {
	uint64_t files, network, scopes;
};

struct path_rule {
	uint64_t rights;
	int32_t fd;
} __attribute__((packed));

/* 0 if the kernel has no Landlock or, with EPERM, a container's filter has not heard of it. */
static long version(void)
{
	long answer = syscall(SYS_landlock_create_ruleset, NULL, 0, ASK_VERSION);

	return answer < 0 && (errno == ENOSYS || errno == EOPNOTSUPP || errno == EPERM) ? 0 : answer;
}

bool sandbox_has_scopes(void)
{
	return version() >= VERSION_WITH_SCOPES;
}

static int create(uint64_t files)
{
	const struct ruleset ruleset = { .files = files, .scopes = SCOPE_SOCKETS_AND_SIGNALS };

	return (int)syscall(SYS_landlock_create_ruleset, &ruleset, sizeof(ruleset), 0);
}

static int allow(int ruleset, const char *path, uint64_t rights)
{
	cleanup_close int fd = open(path, O_PATH | O_CLOEXEC);

	return (int)syscall(SYS_landlock_add_rule, ruleset, RULE_PATH_BENEATH,
			    &(struct path_rule){ rights, fd }, 0);
}

/* Any right to files also forbids moving them between directories, unless that is allowed again. */
static int allow_sockets(int ruleset, const struct strv *paths)
{
	struct stat st;

	strv_each (path, paths)
		if (stat(*path, &st) == 0 && (S_ISSOCK(st.st_mode) || str_equal(*path, SANDBOX_TURN_DIR)) &&
		    allow(ruleset, *path, RIGHT_TO_CONNECT) < 0)
			return -1;
	return allow(ruleset, "/", RIGHT_TO_REPARENT);
}

int landlock_apply(const struct strv *only_sockets, struct error *err)
{
	long known = version();

	if (known < VERSION_WITH_SCOPES)
		return known < 0 ? error_sys(err, "cannot ask the kernel about Landlock") : 0;
	cleanup_close int ruleset = only_sockets ? create(RIGHT_TO_CONNECT | RIGHT_TO_REPARENT) : -1;

	if (ruleset >= 0 && allow_sockets(ruleset, only_sockets) < 0)
		return error_sys(err, "cannot make Landlock's rules");
	/* EINVAL: the kernel does not know the right to connect. */
	if (!only_sockets || (ruleset < 0 && errno == EINVAL))
		ruleset = create(0);
	if (ruleset < 0 || syscall(SYS_landlock_restrict_self, ruleset, 0) < 0)
		return error_sys(err, "cannot apply Landlock's rules");
	return 0;
}
