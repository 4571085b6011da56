#include "hash.h"

#include <nettle/nettle-meta.h>
#include <nettle/sha1.h>
#include <nettle/sha2.h>
#include <nettle/version.h>

void object_header(struct buf *out, git_object_t type, size_t length)
{
	buf_printf(out, "%s %zu%c", git_object_type2string(type), length, '\0');
}

static struct oid digest(enum hash hash, const struct buf *start, const void *rest, size_t length)
{
	const struct nettle_hash *method = hash == HASH_SHA1 ? &nettle_sha1 : &nettle_sha256;
	struct oid id = { .length = (unsigned char)hash };
	union {
		struct sha1_ctx sha1;
		struct sha256_ctx sha256;
	} state;

	method->init(&state);
	method->update(&state, start->length, (const uint8_t *)buf_text(start));
	if (length)
		method->update(&state, length, rest);
#if NETTLE_VERSION_MAJOR >= 4
	method->digest(&state, id.bytes);
#else
	method->digest(&state, hash, id.bytes);
#endif
	return id;
}

struct oid hash_checksum(enum hash hash, const struct buf *bytes)
{
	return digest(hash, bytes, NULL, 0);
}

struct oid hash_trusted(enum hash hash, git_object_t type, const void *data, size_t length)
{
	cleanup_buf struct buf header = { 0 };

	object_header(&header, type, length);
	return digest(hash, &header, data, length);
}

/* libgit2's SHA-1, like git's, refuses content that was made to collide. */
int hash_object(enum hash hash, git_object_t type, const void *data, size_t length, struct oid *id,
		struct error *err)
{
	git_oid theirs;

	if (hash == HASH_SHA256) {
		*id = hash_trusted(hash, type, data, length);
		return 0;
	}
	if (git_odb_hash(&theirs, length ? data : "", length, type) < 0)
		return error_git(err, "cannot hash a file");
	*id = oid_from_bytes(theirs.id, HASH_SHA1);
	return 0;
}

int blob_sha1(const void *data, size_t length, struct oid *id, struct error *err)
{
	return hash_object(HASH_SHA1, GIT_OBJECT_BLOB, data, length, id, err);
}
