/* run-from memfd|mount|detached PROGRAM [LOADER]: runs a copy of PROGRAM from a file system of its own
 * making. */
#include <err.h>
#include <fcntl.h>
#include <linux/mount.h>
#include <sched.h>
#include <stdio.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/sendfile.h>
#include <sys/syscall.h>
#include <unistd.h>

static int in_tmpfs(int attached)
{
	char map[64];
	int root;

	snprintf(map, sizeof(map), "1 %d 1", getuid());
	char groups[64];

	snprintf(groups, sizeof(groups), "1 %d 1", getgid());
	const char *settings[][2] = { { "/proc/self/setgroups", "deny" },
				      { "/proc/self/uid_map", map },
				      { "/proc/self/gid_map", groups } };

	if (unshare(CLONE_NEWUSER | CLONE_NEWNS) < 0)
		err(2, "unshare");
	for (int i = 0; i < 3; i++)
		if (write(open(settings[i][0], O_WRONLY), settings[i][1], strlen(settings[i][1])) < 0)
			err(2, "%s", settings[i][0]);
	if (attached) {
		root = syscall(SYS_mount, "tmpfs", "/dev/shm", "tmpfs", 0, NULL) < 0
			       ? -1
			       : open("/dev/shm", O_PATH);
	} else {
		int context = (int)syscall(SYS_fsopen, "tmpfs", 0);

		syscall(SYS_fsconfig, context, FSCONFIG_CMD_CREATE, NULL, NULL, 0);
		root = (int)syscall(SYS_fsmount, context, 0, 0);
	}
	return openat(root, "copy", O_WRONLY | O_CREAT, 0700);
}

int main(int argc, char **argv)
{
	char name[64];

	if (argc < 3)
		return 2;
	int program = open(argv[2], O_RDONLY);
	int copy = strcmp(argv[1], "memfd") == 0 ? memfd_create("copy", 0)
						 : in_tmpfs(strcmp(argv[1], "mount") == 0);

	if (program < 0 || copy < 0 || sendfile(copy, program, NULL, 1 << 30) < 0)
		err(1, "cannot copy %s", argv[2]);
	snprintf(name, sizeof(name), "/proc/self/fd/%d", copy);
	snprintf(name, sizeof(name), "/proc/self/fd/%d", open(name, O_RDONLY));
	close(copy);
	if (argc > 3)
		execl(argv[3], argv[3], name, (char *)NULL);
	else
		execl(name, name, (char *)NULL);
	err(1, "cannot run the copy");
}
