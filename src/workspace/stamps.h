/*
 * Which files of a box's present a checkpoint has copies of. While a file's inode and ctime stay the same, so
 * does the file, and no program can set either. So the next checkpoint need not read it.
 */
#pragma once

#include <sys/stat.h>

#include "box/text.h"

struct file_stamp {
	uint64_t inode;
	int64_t ctime; /* in nanoseconds */
};

struct file_stamp stamp_of(const struct stat *st);
bool stamp_matches(struct file_stamp stamp, const struct stat *st);
/* Whether the file system under this descriptor moves the ctime for every kind of write. */
bool stamps_work_on(int fd);
/* Whether a change after `now`, by snapshot_clock, is sure to give another ctime. */
bool stamp_is_settled(const struct stat *st, int64_t now);
/* Whether anyone has the open file open for writing, or mapped so. They can change it and leave the ctime. */
bool stamp_has_writer(int file, const struct stat *st);

struct stamps {
	struct buf data;
	const char **paths; /* sorted; each has its stamp before it */
	size_t count;
};
#define cleanup_stamps CLEANUP(stamps_free)

void stamps_add(struct buf *data, const char *path, struct file_stamp stamp);
/* A file that is NULL or cannot be read gives none. */
void stamps_read(struct stamps *stamps, const char *file);
bool stamps_have(const struct stamps *stamps, const char *path, const struct stat *st);
void stamps_free(struct stamps *stamps);
