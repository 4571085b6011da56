/* How much room a directory takes. */
#include <fcntl.h>
#include <string.h>

#include "box/fs.h"
#include "box/proc.h"
#include "box/subids.h"
#include "box/walk.h"

struct tree_size fs_tree_size(int dir, const char *path)
{
	cleanup_walk struct walk walk = walk_start(dir, path, "", WALK_DEEPEST, 0);
	const struct stat *st = &walk.st;
	struct tree_size size = { 0 };

	while (walk_next(&walk)) {
		if (walk_stat(&walk) < 0)
			continue;
		bool is_shared = !S_ISDIR(st->st_mode) && st->st_nlink > 1;

		size.bytes += (uint64_t)st->st_blocks * 512 / (is_shared ? st->st_nlink : 1);
		size.empty_files += !st->st_blocks && !is_shared;
		if (S_ISDIR(st->st_mode) && (!walk.depth || st->st_dev == walk.in->st.st_dev) &&
		    walk_enter(&walk) < 0)
			size.too_deep |= errno == WALK_TOO_DEEP;
	}
	return size;
}

static int measure(void *path, struct buf *out, struct error *err)
{
	uint64_t bytes = fs_tree_size(AT_FDCWD, path).bytes;

	(void)err;
	buf_add(out, &bytes, sizeof(bytes));
	return 0;
}

uint64_t disk_use(const char *path)
{
	cleanup_buf struct buf answer = { 0 };
	uint64_t bytes;

	if (!subids_are_needed() ||
	    proc_call_as_owner(measure, (void *)path, &answer, &(struct error){ 0 }) < 0)
		return fs_tree_size(AT_FDCWD, path).bytes;
	memcpy(&bytes, answer.data, sizeof(bytes));
	return bytes;
}
