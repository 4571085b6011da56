#include "confine.h"

#include <errno.h>
#include <linux/capability.h>
#include <linux/securebits.h>
#include <sched.h>
#include <sys/prctl.h>

#include "../kernel.h"
#include "box/fs.h"

static const struct obstacle {
	const char *setting, *value, *fix;
} obstacles[] = {
	{ "/proc/sys/user/max_user_namespaces", "0",
	  "User namespaces are turned off. As root: sysctl -w user.max_user_namespaces=15000" },
	{ "/proc/sys/kernel/unprivileged_userns_clone", "0",
	  "User namespaces are for root only. As root: sysctl -w kernel.unprivileged_userns_clone=1" },
	{ "/proc/sys/kernel/apparmor_restrict_unprivileged_userns", "1",
	  "AppArmor restricts user namespaces here. 'make install' puts a profile that allows them in PREFIX/share/box/apparmor/box.\n"
	  "Copy it to /etc/apparmor.d/box, then: sudo apparmor_parser -r /etc/apparmor.d/box" },
};

int confine_explain(struct error *err)
{
	if (err->code == ENOSYS)
		return error_hint(err, "box needs Linux 5.12 or later.");
	if (err->hint[0] || (err->code != EPERM && err->code != EACCES && err->code != ENOSPC))
		return -1;
	array_each (obstacle, obstacles, COUNT(obstacles)) {
		cleanup_buf struct buf value = { 0 };
		struct error ignored;

		fs_read_file(AT_FDCWD, obstacle->setting, &value, &ignored);
		buf_chomp(&value);
		if (str_equal(buf_text(&value), obstacle->value))
			return error_hint(err, "%s", obstacle->fix);
	}
	return -1;
}

pid_t confine_fork(bool own_network, struct error *err)
{
	pid_t pid = sys_fork_into(CLONE_NEWUSER | CLONE_NEWNS | CLONE_NEWPID | CLONE_NEWIPC | CLONE_NEWUTS |
				  CLONE_NEWCGROUP | (own_network ? CLONE_NEWNET : 0));

	if (pid >= 0)
		return pid;
	int code = errno;

	error_set(err, "the kernel refuses to make user namespaces, which a box needs");
	err->code = code;
	confine_explain(err);
	if (!err->hint[0])
		error_hint(
			err,
			"Check the limits in /proc/sys/user. In a container, its seccomp profile has to allow them.");
	return -1;
}

int confine_close_others(const int *keep, size_t count)
{
	for (unsigned from = 3;;) {
		unsigned next = ~0U;

		array_each (fd, keep, count)
			if (*fd >= (int)from && (unsigned)*fd < next)
				next = (unsigned)*fd;
		if (next > from && close_range(from, next - 1, 0) < 0)
			return -1;
		if (next == ~0U)
			return 0;
		from = next + 1;
	}
}

int confine_join(int namespace)
{
	return setns(namespace, CLONE_NEWUSER) < 0 ? -1 : prctl(PR_SET_DUMPABLE, 0, 0, 0, 0);
}

/* After a prctl that failed: whether the kernel has no capability with this number, nor any higher. */
static bool is_past_last(int capability)
{
	return errno == EINVAL && capability > CAP_AUDIT_READ;
}

/* An exec takes the capabilities of every user but root, except for those that are inheritable and ambient.
 */
int confine_keep_across_exec(struct error *err)
{
	struct __user_cap_header_struct header = { .version = _LINUX_CAPABILITY_VERSION_3 };
	struct __user_cap_data_struct sets[2];
	int capability = 0;

	if (syscall(SYS_capget, &header, sets) < 0)
		return error_sys(err, "cannot read init's capabilities");
	array_each (set, sets, COUNT(sets))
		set->inheritable = set->permitted;
	if (syscall(SYS_capset, &header, sets) == 0)
		while (prctl(PR_CAP_AMBIENT, PR_CAP_AMBIENT_RAISE, capability, 0, 0) == 0)
			capability++;
	return is_past_last(capability) ? 0 : error_sys(err, "cannot keep init's capabilities");
}

/*
 * The securebits and the bounding set can be changed only with CAP_SETPCAP, so they go first, and the
 * capabilities that we hold go last. An ambient one has to be raised after that, as it must be inheritable by
 * then.
 */
int confine_drop(int keep, struct error *err)
{
	struct __user_cap_header_struct header = { .version = _LINUX_CAPABILITY_VERSION_3 };
	uint32_t kept = keep < 0 ? 0 : 1U << keep;
	struct __user_cap_data_struct sets[2] = { { kept, kept, kept } };

	/* With these, not even uid 0 gets a capability back when it runs a program; and access(2) counts
	 * ours. */
	if (prctl(PR_SET_SECUREBITS,
		  SECBIT_NOROOT | SECBIT_NOROOT_LOCKED | (kept ? SECBIT_NO_SETUID_FIXUP : 0), 0, 0, 0) < 0 ||
	    prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0) < 0)
		return error_sys(err, "cannot give up privileges");
	for (int capability = 0;; capability++) {
		if (capability == keep || prctl(PR_CAPBSET_DROP, capability, 0, 0, 0) == 0)
			continue;
		if (is_past_last(capability))
			break;
		return error_sys(err, "cannot give up capabilities");
	}
	if (syscall(SYS_capset, &header, sets) < 0 ||
	    (keep >= 0 && prctl(PR_CAP_AMBIENT, PR_CAP_AMBIENT_RAISE, keep, 0, 0) < 0))
		return error_sys(err, "cannot give up capabilities");
	return 0;
}
