/* Landlock, as far as the kernel has it. */
#include <errno.h>

#include "../kernel.h"
#include "box/fs.h"
#include "box/sandbox.h"
#include "confine.h"

/* From <linux/landlock.h>, in versions newer than many hosts that build box have. */
#define ASK_VERSION 1
#define VERSION_WITH_REPARENTING 2
#define VERSION_WITH_SCOPES 6
#define SCOPE_SOCKETS_AND_SIGNALS 3
#define RIGHT_TO_EXECUTE 1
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

/* Before that version, no file could be moved to another directory. */
bool landlock_can_limit_programs(void)
{
	return version() >= VERSION_WITH_REPARENTING;
}

static int create(uint64_t files, uint64_t scopes)
{
	const struct ruleset ruleset = { .files = files, .scopes = scopes };

	return (int)syscall(SYS_landlock_create_ruleset, &ruleset, sizeof(ruleset), 0);
}

static int allow(int ruleset, const char *path, uint64_t rights)
{
	cleanup_close int fd = open(path, O_PATH | O_CLOEXEC);

	return (int)syscall(SYS_landlock_add_rule, ruleset, RULE_PATH_BENEATH,
			    &(struct path_rule){ rights, fd }, 0);
}

static int allow_sockets(int ruleset, const struct strv *paths)
{
	struct stat st;

	strv_each (path, paths)
		if (stat(*path, &st) == 0 && (S_ISSOCK(st.st_mode) || str_equal(*path, SANDBOX_TURN_DIR)) &&
		    allow(ruleset, *path, RIGHT_TO_CONNECT) < 0)
			return -1;
	return 0;
}

static int allow_programs(int ruleset, const struct strv *paths)
{
	strv_each (path, paths)
		if (allow(ruleset, *path, RIGHT_TO_EXECUTE) < 0)
			return -1;
	return 0;
}

/* Any right to files also forbids moving them between directories, unless that is allowed again. */
static int make_ruleset(const struct strv *sockets, const struct strv *programs, uint64_t scopes)
{
	uint64_t files = (sockets ? RIGHT_TO_CONNECT : 0) | (programs ? RIGHT_TO_EXECUTE : 0);
	cleanup_close int ruleset = create(files ? files | RIGHT_TO_REPARENT : 0, scopes);

	/* The kernel does not know the right to connect. */
	if (ruleset < 0 && errno == EINVAL && sockets)
		return make_ruleset(NULL, programs, scopes);
	if (ruleset < 0 || (sockets && allow_sockets(ruleset, sockets) < 0) ||
	    (programs && allow_programs(ruleset, programs) < 0) ||
	    (files && allow(ruleset, "/", RIGHT_TO_REPARENT) < 0))
		return -1;
	return fd_take(&ruleset);
}

/* All is one ruleset: beside another with rights to files, one without them would forbid those moves. */
int landlock_apply(const struct strv *only_sockets, const struct strv *only_programs, struct error *err)
{
	long known = version();
	bool has_scopes = known >= VERSION_WITH_SCOPES;

	if (known < 0)
		return error_sys(err, "cannot ask the kernel about Landlock");
	if (!has_scopes && !only_programs)
		return 0;
	cleanup_close int ruleset = make_ruleset(has_scopes ? only_sockets : NULL, only_programs,
						 has_scopes ? SCOPE_SOCKETS_AND_SIGNALS : 0);

	if (ruleset < 0 || syscall(SYS_landlock_restrict_self, ruleset, 0) < 0)
		return error_sys(err, "cannot apply Landlock's rules");
	return 0;
}
