#include "box/digest.h"

#include "hash.h"

#define DIGITS 32

char *digest_of(const struct buf *text)
{
	struct oid sum = hash_checksum(HASH_SHA256, text);

	return xstrndup(oid_text(&sum).text, DIGITS);
}
