#include "box/logs.h"
#include "box/fs.h"

#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>

#define READ_SIZE (64 * 1024)

/* A mark is part of the file's inode number above its size, so that it outlasts a rename. */
#define MARK_FILE(mark) ((mark) >> 32)
#define MARK_OFFSET(mark) ((mark)&UINT32_MAX)

/* Of several writers that find the log full, only the first still finds it under its name. */
static void rotate(int fd, const char *path)
{
	struct stat ours, named;

	if (fstat(fd, &ours) < 0 || ours.st_size < LOG_LIMIT || flock(fd, LOCK_EX) < 0)
		return;
	cleanup_free char *older = xformat("%s.1", path);

	if (stat(path, &named) == 0 && named.st_ino == ours.st_ino)
		rename(path, older);
}

int log_write(const char *dir, const char *name, const void *data, size_t length)
{
	cleanup_free char *path = path_join(dir, name);
	cleanup_close int fd = open(path, O_WRONLY | O_APPEND | O_CREAT | O_CLOEXEC, 0600);

	if (fd < 0 || fs_write_all(fd, data, length) < 0)
		return -1;
	rotate(fd, path);
	return 0;
}

int log_append(const char *dir, const char *name, json_t *entry)
{
	cleanup_json json_t *stamped = json_pack("{s:o}", "time", json_time(time(NULL)));

	json_object_update_new(stamped, entry);
	cleanup_free char *text = json_dumps(stamped, JSON_ENSURE_ASCII | JSON_COMPACT);
	cleanup_free char *line = xformat("%s\n", text ? text : "{}");

	return log_write(dir, name, line, strlen(line));
}

static int64_t mark_of(int fd)
{
	struct stat st;

	if (fd < 0 || fstat(fd, &st) < 0)
		return 0;
	return (int64_t)(st.st_ino & INT32_MAX) << 32 | MARK_OFFSET(st.st_size);
}

static bool same_file(int fd, int64_t mark)
{
	return mark && MARK_FILE(mark_of(fd)) == MARK_FILE(mark);
}

static int open_log(const char *path)
{
	return open(path, O_RDONLY | O_CLOEXEC | O_NOFOLLOW | O_NONBLOCK);
}

struct log_reader log_open(const char *dir, const char *name, int64_t mark)
{
	struct log_reader log = { .path = path_join(dir, name) };
	cleanup_free char *older = xformat("%s.1", log.path);

	log.next_fd = open_log(log.path);
	log.fd = open_log(older);
	if (log.fd < 0 || same_file(log.next_fd, mark) || same_file(log.next_fd, mark_of(log.fd))) {
		fd_close(&log.fd);
		log.fd = fd_take(&log.next_fd);
	}
	if (same_file(log.fd, mark))
		lseek(log.fd, MARK_OFFSET(mark), SEEK_SET);
	return log;
}

int64_t log_mark(const char *dir, const char *name)
{
	cleanup_log struct log_reader log = log_open(dir, name, 0);

	return mark_of(log.next_fd >= 0 ? log.next_fd : log.fd);
}

bool log_read(struct log_reader *log, struct buf *out)
{
	for (;;) {
		/* Look for a successor first: once there is one, nothing more is added to this file. */
		if (log->next_fd < 0)
			log->next_fd = open_log(log->path);
		if (same_file(log->fd, mark_of(log->next_fd)))
			fd_close(&log->next_fd);
		ssize_t count = log->fd < 0 ? 0 : read(log->fd, buf_reserve(out, READ_SIZE), READ_SIZE);

		if (count > 0) {
			buf_grew(out, count);
			return true;
		}
		if (log->next_fd < 0)
			return false;
		fd_close(&log->fd);
		log->fd = fd_take(&log->next_fd);
	}
}

static bool refill(struct log_reader *log)
{
	buf_drop(&log->pending, log->taken);
	log->taken = 0;
	return log_read(log, &log->pending);
}

json_t *log_next(struct log_reader *log)
{
	do {
		const char *line = buf_text(&log->pending) + log->taken;
		const char *end = memchr(line, '\n', log->pending.length - log->taken);

		json_decref(log->entry);
		log->entry = NULL;
		if (end) {
			log->taken += end - line + 1;
			log->entry = json_loadb(line, end - line, 0, NULL);
		} else if (!refill(log)) {
			return NULL;
		}
	} while (!json_is_object(log->entry));
	return log->entry;
}

void log_close(struct log_reader *log)
{
	fd_close(&log->fd);
	fd_close(&log->next_fd);
	free(log->path);
	buf_free(&log->pending);
	json_decref(log->entry);
}
