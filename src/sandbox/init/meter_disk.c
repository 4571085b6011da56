/*
 * How much room a box takes. To count means to walk all that it has written, which can take long, so that is
 * done seldom; but at once when the host's free space has fallen by more than the box had left.
 */
#include <fcntl.h>
#include <sys/param.h>
#include <sys/statvfs.h>

#include "../mount/plan.h"
#include "box/fs.h"
#include "box/proc.h"
#include "meter.h"

/* What a full box may still write, as a shell or git does even to delete something. */
#define LEEWAY (UINT64_C(4) << 20)
/* For the inode, which a disk can run out of too. */
#define EMPTY_FILE_BYTES 512
/* So far past the ceiling, as it seems, the next count does not wait for a rest after the last. */
#define URGENT (UINT64_C(64) << 20)
#define LEAST_INTERVAL_MS 1000
/* Counts that nothing has called for take this part of the time at most. */
#define IDLE_SHARE 50

int disk_open(struct disk_watch *disk, const struct strv *dirs, struct error *err)
{
	disk->scratch = open(SCRATCH, O_PATH | O_DIRECTORY | O_CLOEXEC);
	if (disk->scratch < 0)
		return error_sys(err, "cannot open the box's /tmp");
	strv_each (dir, dirs) {
		int fd = open(*dir, O_PATH | O_DIRECTORY | O_CLOEXEC);

		if (fd < 0)
			return error_sys(err, "cannot open %s", *dir);
		*array_push(disk->dirs, disk->dir_count) = fd;
	}
	return 0;
}

uint64_t disk_used(const struct disk_watch *disk)
{
	return disk->kept + disk->nameless + disk->in_memory;
}

/* Takes two system calls. */
static void glance(struct disk_watch *disk)
{
	struct statvfs fs;

	if (fstatvfs(disk->scratch, &fs) == 0)
		disk->in_memory = (uint64_t)(fs.f_blocks - fs.f_bfree) * fs.f_frsize;
	if (!disk->dir_count || fstatvfs(*disk->dirs, &fs) < 0)
		return;
	uint64_t left = (uint64_t)fs.f_bfree * fs.f_frsize;

	disk->taken += disk->free > left ? disk->free - left : 0;
	disk->free = left;
}

/* A directory that is too deep to be counted could hold anything. */
static void count(struct disk_watch *disk, uint64_t limit)
{
	int64_t began = proc_now_ms();

	glance(disk);
	disk->taken = disk->kept = 0;
	array_each (dir, disk->dirs, disk->dir_count) {
		struct tree_size size = fs_tree_size(*dir, "");

		disk->kept += size.bytes + size.empty_files * EMPTY_FILE_BYTES + (size.too_deep ? limit : 0);
	}
	disk->nameless = nameless_bytes();
	int64_t now = proc_now_ms();

	disk->rested_at = now + (now - began);
	disk->due_at = now + MAX(LEAST_INTERVAL_MS, IDLE_SHARE * (now - began));
}

static void lower_ceiling(struct disk_watch *disk, uint64_t limit)
{
	uint64_t used = disk_used(disk);

	disk->ceiling = used <= limit ? limit : MIN(disk->ceiling, used + LEEWAY);
}

void disk_begin(struct disk_watch *disk, uint64_t limit)
{
	disk->ceiling = UINT64_MAX;
	count(disk, limit);
	lower_ceiling(disk, limit);
}

bool disk_is_overrun(struct disk_watch *disk, uint64_t limit, bool now)
{
	glance(disk);
	int64_t time = proc_now_ms();
	uint64_t most = disk_used(disk) + disk->taken;
	bool is_likely = most > disk->ceiling, is_urgent = is_likely && most - disk->ceiling > URGENT;

	if (!now && !is_urgent && time < (is_likely ? disk->rested_at : disk->due_at))
		return false;
	count(disk, limit);
	/* A directory that was moved during the walk may have been counted twice. */
	if (!is_likely && disk_used(disk) > disk->ceiling)
		count(disk, limit);
	if (disk_used(disk) > disk->ceiling)
		return true;
	lower_ceiling(disk, limit);
	return false;
}
