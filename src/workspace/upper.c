/* One upper directory that nothing writes to. */
#include <errno.h>
#include <fcntl.h>

#include "box/fs.h"
#include "instant.h"
#include "state.h"

int upper_copy(const char *from, const char *to, struct error *err)
{
	cleanup_mirrors struct mirrors mirrors = { 0 };

	*array_push(mirrors.items, mirrors.count) =
		(struct mirror){ .from = xstrdup(from), .to = xstrdup(to) };
	return mirrors_make(&mirrors, NULL, err);
}

int upper_open_dir(const char *upper, const char *path, bool *covered)
{
	cleanup_close int dir = open(upper, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
	cleanup_strv struct strv names = { 0 };

	strv_split(&names, path, "/");
	for (size_t i = 0; dir >= 0 && i < names.count; i++) {
		cleanup_close int above = fd_take(&dir);

		dir = fs_open_beneath(above, names.items[i], O_RDONLY | O_DIRECTORY, 0);
		*covered |= dir < 0 ? errno != ENOENT : fs_is_opaque(dir);
	}
	return fd_take(&dir);
}
