/*
 * No program can gain a privilege under no_new_privs, and none is needed: the kernel gives the owner of a
 * user namespace every capability in it. The process stays the same, with its filter, Landlock, limits,
 * terminal and parent.
 */
#include <errno.h>
#include <fcntl.h>
#include <linux/capability.h>
#include <sched.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "box/fs.h"
#include "box/sudo.h"

static bool may_change_ids(void)
{
	struct __user_cap_header_struct header = { .version = _LINUX_CAPABILITY_VERSION_3 };
	struct __user_cap_data_struct sets[2];

	return syscall(SYS_capget, &header, sets) == 0 && (sets[0].effective & 1U << CAP_SETUID);
}

int sudo_enter(struct error *err)
{
	if (geteuid() == 0 && may_change_ids())
		return 0;
	/* The kernel refuses all but those below the one that we are in. */
	for (int depth = 1; depth <= SUDO_DEEPEST; depth++) {
		cleanup_free char *path = xformat(SUDO_NAMESPACES "/%d", depth);
		cleanup_close int namespace = open(path, O_RDONLY | O_CLOEXEC);

		if (namespace >= 0 && setns(namespace, CLONE_NEWUSER) == 0)
			return 0;
	}
	if (!fs_exists(SUDO_NAMESPACES)) {
		error_set(err, "there is no root here");
		return error_hint(err, "'box set NAME --root' gives a box one, from its next start.");
	}
	error_set(err, "this process cannot become root");
	return error_hint(err,
			  "Only the box's user can, outside any further sandbox, and at most %d sudos deep.",
			  SUDO_DEEPEST);
}
