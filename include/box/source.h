/*
 * Trusted object directories, which are only read: by libgit2 under SHA-1, and by the user's git under
 * SHA-256. Neither sees a repository's config, so nothing is fetched or replaced.
 */
#pragma once

#include <git2.h>

#include "box/ledger.h"

struct source;
#define cleanup_source CLEANUP(source_close)

/* libgit2 must have been started, as objects_open does. */
struct source *source_open(struct store *store, enum hash hash);
void source_close(struct source **source);
/* With its alternates. A directory that is there already is passed over. */
int source_add_dir(struct source *source, const char *dir, struct error *err);
/* GIT_OBJECT_INVALID if the object is not to be had. */
git_object_t source_type(struct source *source, const struct oid *id);
/* Quick for one that is absent, as it does not look for packs that are newer than the source. */
bool source_had(struct source *source, const struct oid *id);
/* Appends the object's bytes. */
int source_read(struct source *source, const struct oid *id, git_object_t *type, struct buf *out,
		struct error *err);

/* An error in libgit2's words. */
int error_git(struct error *err, const char *what);
/* Parses "ID TYPE SIZE\n", as `git cat-file --batch` prints it. Gives what follows, or NULL. */
const char *batch_header_parse(const char *text, git_object_t *type, size_t *size);
