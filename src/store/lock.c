/* Named locks. */
#include <errno.h>
#include <fcntl.h>

#include "sql.h"

/* Each key is one byte of one empty file, so locks leave nothing behind and die with their holder. */
static int lock_byte(const struct store *store, const char *key, enum lock_mode mode, int command)
{
	cleanup_free char *path = path_join(store->home, "box.db-lock");
	cleanup_close int fd = open(path, O_RDWR | O_CREAT | O_CLOEXEC, 0600);
	struct flock range = {
		.l_type = mode == LOCK_SHARED ? F_RDLCK : F_WRLCK,
		.l_start = (off_t)(str_hash(key) >> 2),
		.l_len = 1,
	};

	return fd < 0 || fcntl(fd, command, &range) < 0 ? -1 : fd_take(&fd);
}

int store_lock(struct store *store, const char *key, enum lock_mode mode, struct error *err)
{
	int fd = lock_byte(store, key, mode, F_OFD_SETLKW);

	return fd < 0 ? error_sys(err, "cannot lock %s/box.db-lock", store->home) : fd;
}

int store_try_lock(struct store *store, const char *key, enum lock_mode mode)
{
	return lock_byte(store, key, mode, F_OFD_SETLK);
}
