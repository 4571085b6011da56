/* Git's index file, as gitformat-index(5) describes it. A split one is not read. */
#pragma once

#include <sys/stat.h>

#include "box/text.h"

#define INDEX_STAT_SIZE 36

struct dircache_entry {
	const char *name;
	uint32_t start; /* in the file */
	bool is_submodule;
	bool is_plain; /* merged, and with none of the flags that keep git from looking at the file */
	bool is_trusted; /* git takes the file for unchanged unless the hook names it */
};

struct dircache {
	const unsigned char *data;
	size_t length, hash_size;
	size_t entries_end; /* where the extensions start */
	struct timespec written;
	mode_t mode;
	struct dircache_entry *entries; /* in the order of their bytes */
	size_t count;
	bool is_sparse; /* some entries stand for whole directories */
	const char *token; /* or NULL */
	struct strv dirs; /* those in the untracked cache, sorted; the top is "" */
	struct buf names;
};
#define cleanup_dircache CLEANUP(dircache_free)

/* Fails with errno, which is EINVAL for a file that is not understood. */
int dircache_read(const char *path, struct dircache *index);
void dircache_free(struct dircache *index);

struct dircache_extension {
	const unsigned char *start; /* of its header */
	size_t length; /* with that */
};

/* Starts as { 0 }. */
bool dircache_next_extension(const struct dircache *index, struct dircache_extension *extension);
bool dircache_extension_is(const struct dircache_extension *extension, const char *signature);

struct dircache_range {
	const struct dircache_entry *start, *end;
};

/* The first entry of that name, or NULL. */
const struct dircache_entry *dircache_find(const struct dircache *index, const char *path);
const unsigned char *dircache_id(const struct dircache *index, const struct dircache_entry *entry);
struct dircache_range dircache_below(const struct dircache *index, const char *dir);
/* Whether git, with core.checkStat=minimal, calls such a file unchanged without reading it. */
bool dircache_matches(const struct dircache *index, const struct dircache_entry *entry,
		      const struct stat *st);
