/* The hashes behind git's ids. */
#pragma once

#include <nettle/sha1.h>
#include <nettle/sha2.h>

#include "box/objects.h"

/* Adds what git puts before an object's bytes, for its id and in its file. */
void object_header(struct buf *out, git_object_t type, size_t length);
/* The same id several times as fast, with no search for content that was made to collide. */
struct oid hash_trusted(enum hash hash, git_object_t type, const void *data, size_t length);
int hash_object(enum hash hash, git_object_t type, const void *data, size_t length, struct oid *id,
		struct error *err);
/* Of the bytes alone, as at the end of a pack. */
struct oid hash_checksum(enum hash hash, const struct buf *bytes);

/* The same, piece by piece. */
struct checksum {
	enum hash hash;
	union {
		struct sha1_ctx sha1;
		struct sha256_ctx sha256;
	} state;
};
void checksum_start(struct checksum *sum, enum hash hash);
void checksum_add(struct checksum *sum, const void *data, size_t length);
struct oid checksum_end(struct checksum *sum);
