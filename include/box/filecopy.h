/* The one way to copy a file. Nothing here follows a link or replaces a file. A failure is -1 with errno. */
#pragma once

#include <sys/stat.h>

/* What a copy keeps besides the bytes. */
enum filecopy_keeps {
	KEEP_MODE = 1, /* all of it; otherwise a new file has the permissions that the umask leaves */
	KEEP_TIMES = 2,
	KEEP_ATTRIBUTES = 4, /* the user's extended ones, and whether a directory is opaque */
	KEEP_OWNER = 8, /* as filecopy_owner does */
	KEEP_ALL = KEEP_MODE | KEEP_TIMES | KEEP_ATTRIBUTES | KEEP_OWNER,
};

/*
 * Makes `name` in `dir` from the open file `from`: a reflink if possible, and holes stay holes. The size,
 * mode and times are taken from `st`, which the caller may have changed. A `name` with a slash must be
 * trusted.
 */
int filecopy_file(int from, const struct stat *st, int dir, const char *name, unsigned keeps);
/* The same for the link at `path` beneath `root`. It gets the times in `st`, unless that is NULL. */
int filecopy_link(int root, const char *path, const struct stat *st, int dir, const char *name);
/* Anything but a directory, whiteouts too. A regular file keeps all. */
int filecopy_entry(int from_dir, const char *from_name, int dir, const char *name);

/* Gives the open file or directory `to` what `from` has besides its content. */
int filecopy_traits(int from, const struct stat *st, int to, unsigned keeps);
/* Gives `path`, which the caller knows to be no link, the mode and times in `st`. */
int filecopy_looks(int dir, const char *path, const struct stat *st);
/* Gives `path`, or `dir` itself for "", the owner and group in `st`, unless our user namespace lacks them. */
int filecopy_owner(int dir, const char *path, const struct stat *st);
