/* What box needs of Ubuntu 22.04's glibc 2.35 and Linux 5.15 headers, and Debian 11 lacks. */
#pragma once

#include <linux/types.h>
#include <unistd.h>

#define SYS_close_range 436
#define SYS_openat2 437
#define SYS_pidfd_getfd 438
#define SYS_mount_setattr 442
#define SYS_landlock_create_ruleset 444
#define SYS_landlock_add_rule 445
#define SYS_landlock_restrict_self 446
#define CLOSE_RANGE_CLOEXEC (1U << 2)

struct mount_attr {
	__u64 attr_set, attr_clr, propagation, userns_fd;
};

static inline int close_range(unsigned first, unsigned last, int flags)
{
	return (int)syscall(SYS_close_range, first, last, flags);
}
