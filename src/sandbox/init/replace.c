/*
 * Nothing can be renamed onto a file that is shared by itself, as that is a mount point. An agent that saves
 * its login so would lose each renewal, and with it the login. So the new contents are copied in.
 */
#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include "box/fs.h"
#include "init.h"

#define LARGEST_FILE (1 << 20)
#define OPEN_FLAGS (O_NOFOLLOW | O_NONBLOCK | O_NOCTTY | O_CLOEXEC)

static bool is_file(int dir, const char *name, bool mounted)
{
	struct statx st;

	return statx(dir, name, AT_SYMLINK_NOFOLLOW | AT_EMPTY_PATH, STATX_TYPE | STATX_MODE | STATX_UID,
		     &st) == 0 &&
	       S_ISREG(st.stx_mode) && ((st.stx_attributes & STATX_ATTR_MOUNT_ROOT) != 0) == mounted &&
	       st.stx_uid == geteuid();
}

bool replace_is_needed(int dir, const char *name)
{
	return is_file(dir, name, true);
}

bool replace_shared(int from_dir, const char *from, int to_dir, const char *to)
{
	cleanup_close int source = openat(from_dir, from, O_RDONLY | OPEN_FLAGS);
	cleanup_close int target = openat(to_dir, to, O_WRONLY | OPEN_FLAGS);
	cleanup_buf struct buf text = { 0 };

	/* Cut to length afterwards, so that a reader never finds it empty. */
	return is_file(source, "", false) && is_file(target, "", true) &&
	       fs_read_all(source, LARGEST_FILE, &text) == 0 &&
	       fs_write_all(target, buf_text(&text), text.length) == 0 &&
	       ftruncate(target, (off_t)text.length) == 0 && fdatasync(target) == 0 &&
	       unlinkat(from_dir, from, 0) == 0;
}
