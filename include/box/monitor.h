/* Tells git in a box which paths it has to look at: see docs/git.md. */
#pragma once

#include "box/text.h"

/* In a box. Every command's git includes the first file, which includes the second for the roots alone. */
#define MONITOR_CONFIG "/run/box/git/config"
#define MONITOR_SETTINGS "/run/box/git/settings"
#define MONITOR_PROGRAM "/run/box/git/fsmonitor"
/*
 * Each root's upper directory is here, read-only, as PATH-SNAPSHOT-STATE. Those are hashes: of the root's
 * path, of what its lower layers show, and of which layers and which upper directory are mounted.
 */
#define MONITOR_UPPERS "/run/box/git/written"
#define MONITOR_HASH "%016llx"
/* With SNAPSHOT after it: the token of an index that describes the lower layers alone. */
#define MONITOR_FIRST_TOKEN "box-snapshot:"

/* The answer to git's core.fsmonitor hook in its second protocol, for the current directory. */
void monitor_answer(const char *token, struct buf *answer);

struct first_index {
	const char *to; /* the file to make */
	const char *token;
	const char *root; /* the work tree's path */
	const char *index, *exclude; /* the snapshot's index and info/exclude; the second may be "" */
	const char *base, *delta; /* the directories of the work tree's layers; the second may be "" */
	struct strv masked; /* the paths in it that the box does not see as they are, sorted */
};

/* The status of box-index for an index with which the hook would save git nothing. */
#define STATUS_UNSUITED 3
/* Writes the snapshot's index again, with what a first `git status` would have to find out. */
int monitor_write_index(const struct first_index *request, struct error *err);
