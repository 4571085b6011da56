/*
 * The one test for a git directory, whatever it is called. It asks for the names that git asks for. Git also
 * reads HEAD and commondir, but a later write can change what those say, so here their being there is enough.
 */
#pragma once

#include <stdbool.h>

enum gitdir_kind {
	GITDIR_NONE,
	GITDIR_WHOLE,
	/* Git refuses it for lack of refs/, as archives and commits drop empty directories. Its config is
	 * real. */
	GITDIR_WITHOUT_REFS,
};

/* For any view of files: `has` says whether there is something at a path. */
enum gitdir_kind gitdir_kind(bool (*has)(const void *view, const char *path), const void *view,
			     const char *dir);
/* For `dir` on disk, starting at the descriptor `at`. */
enum gitdir_kind gitdir_kind_at(int at, const char *dir);
/* Git's locks and temporary files. A lock that was copied would never be released, and would stop git. */
bool gitdir_is_litter(const char *name);
