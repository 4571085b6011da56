/* What init does with the mounts once they are built. */
#include <string.h>
#include <sys/stat.h>

#include "../kernel.h"
#include "plan.h"

/*
 * This needs CAP_SYS_ADMIN over the mount namespace, which no command ever has. The host's root is detached
 * before the first of them starts, so that no path in the box leads back to it.
 */
int mounts_enter(struct mounts *mounts, struct error *err)
{
	cleanup_close int root = fd_take(&mounts->root);

	if (fchdir(root) < 0 || syscall(SYS_pivot_root, ".", ".") < 0 ||
	    syscall(SYS_umount2, ".", UMOUNT_DETACH) < 0 || chdir("/") < 0)
		return error_sys(err, "cannot enter the box's file system");
	return 0;
}

void mounts_refresh(const struct mounts *mounts)
{
	array_each (overlay, mounts->live, mounts->live_count) {
		cleanup_close int context =
			(int)syscall(SYS_fspick, *overlay, "", FSPICK_CLOEXEC | FSPICK_EMPTY_PATH);

		if (context >= 0)
			sys_fsconfig(context, FSCONFIG_CMD_RECONFIGURE, NULL, NULL);
	}
}

bool mounts_is_live(const struct mounts *mounts, dev_t device)
{
	struct stat st;

	array_each (overlay, mounts->live, mounts->live_count)
		if (fstat(*overlay, &st) == 0 && st.st_dev == device)
			return true;
	return false;
}

bool mounts_is_system(const struct mounts *mounts, dev_t device)
{
	const struct buf *devices = &mounts->system_devices;

	for (size_t at = 0; at + sizeof(device) <= devices->length; at += sizeof(device))
		if (memcmp(devices->data + at, &device, sizeof(device)) == 0)
			return true;
	return false;
}
