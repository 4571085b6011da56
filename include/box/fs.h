/* File access relative to descriptors. Functions with no error argument set errno. */
#pragma once

#include <sys/stat.h>

#include "box/text.h"

/* Opens `path` ("" for the root itself) under `root`, following no link and never leaving it. */
int fs_open_beneath(int root, const char *path, int flags, mode_t mode);
/* lstat by the same rule. */
int fs_stat_beneath(int root, const char *path, struct stat *st);
/* An O_PATH descriptor of the directory that holds `path`, by the same rule. */
int fs_open_parent(int root, const char *path);
/* Whether something is mounted on the path, or on as much of the way to it as exists. */
bool fs_crosses_mount(int root, const char *path);
/* Makes the directory `path` and those above it, by the same rule, and returns it opened. */
int fs_mkdirs_beneath(int root, const char *path, mode_t mode);
/* Whether errno says that nothing is at a path, or that a file or link is in the way to it. */
bool fs_is_absent(int code);
/* Appends a regular file's bytes or a link's target; EFBIG past `limit`, EINVAL for other kinds. */
int fs_read_beneath(int root, const char *path, size_t limit, struct buf *out);

/* Whether the file at `path` has the same bytes under both roots. */
bool fs_same_content(int a, int b, const char *path);

int fs_write_all(int fd, const void *data, size_t length);
/* Appends until the end of input; EFBIG past `limit` bytes. */
int fs_read_all(int fd, size_t limit, struct buf *out);
/* The names in a directory, sorted, without "." and "..". */
int fs_list(int dir, const char *path, struct strv *names);
/* Writes to a file of /proc. */
int fs_write_setting(const char *path, const char *text);
/* An unnamed file in memory that holds `data`, positioned at its start. */
int fs_memory_file(const void *data, size_t length);
/* Like renameat, but EEXIST if the new name is taken. */
int fs_rename_new(int from_dir, const char *from, int to_dir, const char *to);
/* Past this many, a sync takes the whole file system, which waits for everybody's writes. */
#define FS_MOST_SYNCED_SINGLY 200
/* Gets these paths under `root` onto the disk, and the directories from `root` down to each. All must exist.
 */
int fs_sync_paths(int root, const struct strv *paths);
int fs_sync_path(int root, const char *path);
/* The same for paths that may have been removed: then it is their absence that lasts. */
int fs_sync_changes(int root, const struct strv *paths);
/* The same for `path` and all that is below it, on one file system. */
int fs_sync_tree(int root, const char *path);
bool fs_is_whiteout(const struct stat *st);
/* Whether overlayfs has marked this directory as hiding the lower ones. */
bool fs_is_opaque(int dir);
bool fs_exists(const char *path);
bool fs_exists_in(const char *dir, const char *name);
bool fs_is_dir(const char *path);

struct tree_size {
	uint64_t bytes; /* on the disk; a file with several links counts in part */
	uint64_t empty_files; /* which take an inode and no more */
	bool too_deep; /* some of it could not be reached */
};
/* Of what can be read, on one file system. */
struct tree_size fs_tree_size(int dir, const char *path);
/* Those bytes. */
uint64_t disk_use(const char *path);

/* These take trusted paths, and follow links. */
int fs_read_file(int dir, const char *path, struct buf *out, struct error *err);
/* Replaces the file in one step. */
int fs_write_file(int dir, const char *path, const void *data, size_t length, mode_t mode, struct error *err);
/* The same for an absolute path, so that a power cut leaves the old file or the new one. */
int fs_save_file(const char *path, const void *data, size_t length, mode_t mode, struct error *err);
int fs_mkdirs(const char *path, mode_t mode, struct error *err);
/* Removes a tree of any depth, whatever its modes, following no link. An absent one is no error. */
int fs_remove_tree(int dir, const char *path, struct error *err);

/* The caller frees these. */
char *fs_home(struct error *err);
/* $variable/box if the variable is an absolute path, else ~/fallback/box. */
char *fs_xdg_dir(const char *variable, const char *fallback, struct error *err);
/* Expands "~", starts from the current directory, and resolves links as far as the path exists. */
char *fs_absolute(const char *path, struct error *err);
/* For messages: the home directory becomes "~". */
char *fs_abbreviate(const char *path);
