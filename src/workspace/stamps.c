#include "stamps.h"

#include <fcntl.h>
#include <linux/magic.h>
#include <stdlib.h>
#include <string.h>
#include <sys/fsuid.h>
#include <sys/prctl.h>
#include <sys/vfs.h>
#include <unistd.h>

#include "box/fs.h"

#define SECOND INT64_C(1000000000)

struct file_stamp stamp_of(const struct stat *st)
{
	return (struct file_stamp){ st->st_ino, st->st_ctim.tv_sec * SECOND + st->st_ctim.tv_nsec };
}

bool stamp_matches(struct file_stamp stamp, const struct stat *st)
{
	return stamp.inode == st->st_ino && stamp.ctime == stamp_of(st).ctime;
}

/* On tmpfs, for one, a write through a mapping moves no time. */
bool stamps_work_on(int fd)
{
	struct statfs system;
	uint32_t kind = fstatfs(fd, &system) < 0 ? 0 : (uint32_t)system.f_type;

	return kind == EXT4_SUPER_MAGIC || kind == XFS_SUPER_MAGIC || kind == BTRFS_SUPER_MAGIC ||
	       kind == F2FS_SUPER_MAGIC;
}

/* A time without nanoseconds may be from a file system that keeps none. */
bool stamp_is_settled(const struct stat *st, int64_t now)
{
	return stamp_of(st).ctime + (st->st_ctim.tv_nsec ? 0 : SECOND) < now;
}

/* The caller ignores SIGIO, which is sent if someone opens the file in between. */
static bool refuses_lease(int file)
{
	return fcntl(file, F_SETLEASE, F_RDLCK) < 0 || fcntl(file, F_SETLEASE, F_UNLCK) < 0;
}

/* Only its owner gets a lease on a file. A change of id cuts the tie to our parent, which is made again. */
bool stamp_has_writer(int file, const struct stat *st)
{
	int tie = 0;

	if (st->st_uid == geteuid() || geteuid() == 0)
		return refuses_lease(file);
	prctl(PR_GET_PDEATHSIG, &tie);
	setfsuid(st->st_uid);
	bool refused = refuses_lease(file);

	setfsuid(geteuid());
	prctl(PR_SET_PDEATHSIG, tie);
	return refused;
}

void stamps_add(struct buf *data, const char *path, struct file_stamp stamp)
{
	buf_add(data, &stamp, sizeof(stamp));
	buf_put_field(data, path);
}

static int compare_paths(const void *a, const void *b)
{
	return strcmp(*(const char *const *)a, *(const char *const *)b);
}

void stamps_read(struct stamps *stamps, const char *file)
{
	if (!file || fs_read_file(AT_FDCWD, file, &stamps->data, &(struct error){ 0 }) < 0)
		return;
	for (size_t at = sizeof(struct file_stamp); at < stamps->data.length;) {
		const char *path = stamps->data.data + at;

		at += strlen(path) + 1;
		if (at <= stamps->data.length)
			*array_push(stamps->paths, stamps->count) = path;
		at += sizeof(struct file_stamp);
	}
	array_sort(stamps->paths, stamps->count, sizeof(*stamps->paths), compare_paths);
}

bool stamps_have(const struct stamps *stamps, const char *path, const struct stat *st)
{
	const char **found = array_find(&path, stamps->paths, stamps->count, sizeof(path), compare_paths);
	struct file_stamp stamp;

	if (!found)
		return false;
	memcpy(&stamp, *found - sizeof(stamp), sizeof(stamp));
	return stamp_matches(stamp, st);
}

void stamps_free(struct stamps *stamps)
{
	buf_free(&stamps->data);
	free(stamps->paths);
	*stamps = (struct stamps){ 0 };
}
