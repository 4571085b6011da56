/* Copies of what lands, for the user's difftool. */
#include <fcntl.h>

#include "box/fs.h"
#include "box/show.h"

/* A link becomes a file that holds its target, and nothing is executable: an editor opens these. */
static int write_copy(const struct change_set *set, const char *side, const char *path,
		      const struct version *version, struct error *err)
{
	cleanup_free char *file = path_join(side, path), *dir = path_dir(file);
	cleanup_buf struct buf content = { 0 };

	if (!version_has_blob(version))
		return 0;
	if (version_read(set->objects, version, &content, err) < 0 || fs_mkdirs(dir, 0700, err) < 0)
		return -1;
	return fs_write_file(AT_FDCWD, file, content.data, content.length, 0400, err);
}

int show_copies(const struct change_set *set, const char *before, const char *after, struct error *err)
{
	const struct change_set shown = change_set_shown(set);

	if (fs_mkdirs(before, 0700, err) < 0 || fs_mkdirs(after, 0700, err) < 0)
		return -1;
	array_each (change, shown.changes, shown.count)
		if (change_lands(change) &&
		    (write_copy(set, before, change->path, &change->before, err) < 0 ||
		     write_copy(set, after, change->path, &change->after, err) < 0))
			return -1;
	return 0;
}
