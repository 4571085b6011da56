/* Finds the files that take room on the disk and that no walk meets: those that are deleted, but open. */
#include <limits.h>
#include <linux/magic.h>
#include <stdlib.h>
#include <string.h>
#include <sys/statfs.h>

#include "../kernel.h"
#include "box/fs.h"
#include "meter.h"

struct nameless {
	struct found {
		uint64_t device, inode, bytes;
	} * files;
	size_t count;
};

/* Those in memory are counted with /tmp, or are no files of the box's at all. */
static void consider(int fd, struct nameless *all)
{
	struct statfs fs;
	struct stat st;

	if (fd >= 0 && fstat(fd, &st) == 0 && S_ISREG(st.st_mode) && !st.st_nlink && fstatfs(fd, &fs) == 0 &&
	    fs.f_type != TMPFS_MAGIC)
		*array_push(all->files, all->count) =
			(struct found){ st.st_dev, st.st_ino, (uint64_t)st.st_blocks * 512 };
}

/* The list of a process that is not dumpable, such as ssh-agent, is closed even to us. Its files are not. */
static void try_each_number(int dir, pid_t pid, struct nameless *all)
{
	static const char field[] = "\nFDSize:";
	cleanup_close int process = (int)syscall(SYS_pidfd_open, pid, 0);
	cleanup_buf struct buf status = { 0 };

	fs_read_file(dir, "status", &status, &(struct error){ 0 });
	const char *line = strstr(buf_text(&status), field);

	for (long number = line && process >= 0 ? strtol(line + strlen(field), NULL, 10) : 0; number-- > 0;) {
		cleanup_close int fd = (int)syscall(SYS_pidfd_getfd, process, number, 0);

		consider(fd, all);
	}
}

static void search_process(pid_t pid, struct nameless *all)
{
	cleanup_free char *path = xformat("/proc/%d", (int)pid);
	cleanup_close int dir = open(path, O_PATH | O_DIRECTORY | O_CLOEXEC);
	cleanup_strv struct strv numbers = { 0 };

	if (dir >= 0 && fs_list(dir, "fd", &numbers) < 0)
		try_each_number(dir, pid, all);
	strv_each (number, &numbers) {
		cleanup_free char *link = path_join("fd", *number);
		char target[PATH_MAX] = "";
		/* To look at each file would wait for any network file system that is down. */
		bool has_name = readlinkat(dir, link, target, sizeof(target) - 1) >= 0 &&
				!str_ends(target, " (deleted)");
		cleanup_close int fd = has_name ? -1 : openat(dir, link, O_PATH | O_CLOEXEC);

		consider(fd, all);
	}
}

static int compare_files(const void *left, const void *right)
{
	return memcmp(left, right, offsetof(struct found, bytes));
}

uint64_t nameless_bytes(void)
{
	cleanup_strv struct strv names = { 0 };
	struct nameless all = { 0 };
	uint64_t bytes = 0;
	long long pid;

	fs_list(AT_FDCWD, "/proc", &names);
	strv_each (name, &names)
		if (str_to_number(*name, 2, INT_MAX, &pid))
			search_process((pid_t)pid, &all);
	array_sort(all.files, all.count, sizeof(*all.files), compare_files);
	array_each (file, all.files, all.count)
		if (file == all.files || compare_files(file, file - 1) != 0)
			bytes += file->bytes;
	free(all.files);
	return bytes;
}
