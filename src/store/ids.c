/* The ids that name boxes, states, roots, homes and layers. */
#include <fcntl.h>
#include <unistd.h>
#include <uuid/uuid.h>

#include "box/fs.h"
#include "box/records.h"
#include "sql.h"

void store_new_id(char id[ID_SIZE])
{
	uuid_t uuid;

	uuid_generate_random(uuid);
	uuid_unparse_lower(uuid, id);
}

void store_list_ids(const char *dir, struct strv *ids)
{
	cleanup_strv struct strv names = { 0 };
	uuid_t uuid;

	fs_list(AT_FDCWD, dir, &names);
	strv_each (name, &names)
		if (uuid_parse(*name, uuid) == 0)
			strv_add(ids, *name);
}

const char *store_boot_id(void)
{
	static char id[ID_SIZE];

	if (!id[0]) {
		cleanup_close int fd = open("/proc/sys/kernel/random/boot_id", O_RDONLY | O_CLOEXEC);

		/* An id that matches no other start makes every unsynced layer get checked. */
		if (fd < 0 || read(fd, id, ID_SIZE - 1) != ID_SIZE - 1)
			store_new_id(id);
	}
	return id;
}

bool store_any_has(const char *home, const char *kind, const char *part)
{
	cleanup_free char *dir = path_join(home, kind);
	cleanup_strv struct strv ids = { 0 };

	store_list_ids(dir, &ids);
	strv_each (id, &ids) {
		cleanup_free char *path = xformat("%s/%s/%s", dir, *id, part);

		if (fs_exists(path))
			return true;
	}
	return false;
}
