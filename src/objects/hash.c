#include "hash.h"

#include <nettle/nettle-meta.h>
#include <nettle/version.h>

void object_header(struct buf *out, git_object_t type, size_t length)
{
	buf_printf(out, "%s %zu%c", git_object_type2string(type), length, '\0');
}

static const struct nettle_hash *method_of(const struct checksum *sum)
{
	return sum->hash == HASH_SHA1 ? &nettle_sha1 : &nettle_sha256;
}

void checksum_start(struct checksum *sum, enum hash hash)
{
	sum->hash = hash;
	method_of(sum)->init(&sum->state);
}

void checksum_add(struct checksum *sum, const void *data, size_t length)
{
	if (length)
		method_of(sum)->update(&sum->state, length, data);
}

struct oid checksum_end(struct checksum *sum)
{
	struct oid id = { .length = (unsigned char)sum->hash };

#if NETTLE_VERSION_MAJOR >= 4
	method_of(sum)->digest(&sum->state, id.bytes);
#else
	method_of(sum)->digest(&sum->state, sum->hash, id.bytes);
#endif
	return id;
}

struct oid hash_checksum(enum hash hash, const struct buf *bytes)
{
	struct checksum sum;

	checksum_start(&sum, hash);
	checksum_add(&sum, bytes->data, bytes->length);
	return checksum_end(&sum);
}

struct oid hash_trusted(enum hash hash, git_object_t type, const void *data, size_t length)
{
	cleanup_buf struct buf header = { 0 };
	struct checksum sum;

	object_header(&header, type, length);
	checksum_start(&sum, hash);
	checksum_add(&sum, header.data, header.length);
	checksum_add(&sum, data, length);
	return checksum_end(&sum);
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
