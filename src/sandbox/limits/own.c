/* The cgroup that this process is in. */
#include <fcntl.h>

#include "box/fs.h"
#include "place.h"

char *place_own_cgroup(struct error *err)
{
	cleanup_buf struct buf text = { 0 };
	cleanup_strv struct strv lines = { 0 };

	if (fs_read_file(AT_FDCWD, "/proc/self/cgroup", &text, err) < 0)
		return NULL;
	strv_split(&lines, buf_text(&text), "\n");
	strv_each (line, &lines)
		if (str_starts(*line, "0::/"))
			return path_join(CGROUP_ROOT, *line + sizeof("0::/") - 1);
	error_set(err, "this process is in no cgroup of version 2");
	return NULL;
}
