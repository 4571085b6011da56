/*
 * The git objects of one command. What is put here stays private and goes with the process;
 * directories that are added are only read.
 */
#pragma once

#include "box/source.h"

struct objects;
#define cleanup_objects CLEANUP(objects_close)

/* They start with SHA-1. */
int objects_open(struct store *store, struct objects **objects, struct error *err);
void objects_close(struct objects **objects);
enum hash objects_hash_kind(const struct objects *objects);
/* What was put here before keeps its ids. The directories that were added are dropped. */
void objects_use_hash(struct objects *objects, enum hash hash);
/* Keeps a private blob under its id of that hash too, and gives that id. Any other id stays as it is. */
int objects_rehash(struct objects *objects, enum hash hash, struct oid *id, struct error *err);
/* Of the same hash, with no directory yet. */
struct source *objects_new_source(const struct objects *objects);
/* A trusted object directory, with its alternates. */
int objects_add_dir(struct objects *objects, const char *dir, struct error *err);
/* The id that objects_put would give, with nothing kept. */
int objects_hash(const struct objects *objects, git_object_t type, const void *data, size_t length,
		 struct oid *id, struct error *err);
int objects_put(struct objects *objects, git_object_t type, const void *data, size_t length, struct oid *id,
		struct error *err);
/* The id of a blob that is the user's own, and so needs no search for an attack on SHA-1. */
struct oid objects_hash_users(const struct objects *objects, const struct buf *content);
/* Keeps a blob under the id that one of those two has given. They can be called on any thread. */
int objects_put_hashed(struct objects *objects, const struct buf *content, const struct oid *id,
		       struct error *err);
/* Whether it was put here. */
bool objects_is_private(const struct objects *objects, const struct oid *id);
/* Here or in a directory that was added. */
bool objects_has(struct objects *objects, const struct oid *id, git_object_t type);
/* Of a private object. */
git_object_t objects_type(const struct objects *objects, const struct oid *id);
size_t objects_size(const struct objects *objects, const struct oid *id);
/* Appends the object's bytes. While nothing is put, any thread can get a private one. */
int objects_get(struct objects *objects, const struct oid *id, struct buf *out, struct error *err);
/* The same, but an object of another type is an error. */
int objects_get_as(struct objects *objects, const struct oid *id, git_object_t type, struct buf *out,
		   struct error *err);

/* Appends a version's bytes; none if it has no blob. */
int version_read(struct objects *objects, const struct version *version, struct buf *out, struct error *err);

struct id_list {
	struct oid *items;
	size_t count;
};
#define cleanup_ids CLEANUP(id_list_free)
void id_list_add(struct id_list *ids, const struct oid *id);
void id_list_free(struct id_list *ids);

/* "ab/cdef...". The caller frees it. */
char *loose_path(const struct oid *id);
/* Writes an object into a directory that nobody reads yet. `mode` is that of its directories. */
int loose_write(const struct oid *id, git_object_t type, const struct buf *text, int dir, mode_t mode,
		struct error *err);
/* The same for a private one. */
int objects_write_loose(struct objects *objects, const struct oid *id, int dir, mode_t mode,
			struct error *err);
/* Appends what its file would hold. */
int objects_encode_loose(struct objects *objects, const struct oid *id, struct buf *out, struct error *err);

/* A pack and its index, in two empty files. */
struct pack_files {
	int pack, index;
	struct oid name; /* once they are written */
};
/* Packs private objects, all different, from *next on, which moves past them. A gigabyte ends a pack. */
int objects_pack(struct objects *objects, const struct id_list *ids, size_t *next, struct pack_files *files,
		 struct error *err);

/* As git_diff_buffers, and faster. Any objects must have been opened before. See error_git if it fails. */
int texts_compare(const struct buf *before, const struct buf *after, const git_diff_options *options,
		  git_diff_hunk_cb on_hunk, git_diff_line_cb on_line, void *context);

/* The id that a blob has under SHA-1, for checksums and keys that are the same in every repository. */
int blob_sha1(const void *data, size_t length, struct oid *id, struct error *err);

/* Where box/trees.h keeps what it has parsed, until the objects are closed. */
struct objects_cache {
	void *data;
	void (*free)(void *data);
};
struct objects_cache *objects_tree_cache(struct objects *objects);
