#include "box/version.h"

#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

#include "box/text.h"

static const char digits[] = "0123456789abcdef";

struct oid oid_from_bytes(const void *bytes, enum hash hash)
{
	struct oid id = { .length = (unsigned char)hash };

	memcpy(id.bytes, bytes, hash);
	return id;
}

int oid_compare(const struct oid *a, const struct oid *b)
{
	return memcmp(a->bytes, b->bytes, sizeof(a->bytes));
}

bool oid_equal(const struct oid *a, const struct oid *b)
{
	return oid_compare(a, b) == 0;
}

bool oid_is_none(const struct oid *id)
{
	return !id || oid_equal(id, &(struct oid){ 0 });
}

struct id_text oid_text(const struct oid *id)
{
	struct id_text text = { "" };

	for (int i = 0; i < 2 * (id->length == HASH_SHA256 ? HASH_SHA256 : HASH_SHA1); i++)
		text.text[i] = digits[id->bytes[i / 2] >> (i % 2 ? 0 : 4) & 0xf];
	return text;
}

const char *oid_parse_start(const char *text, struct oid *id)
{
	size_t length = strspn(text, digits);

	*id = (struct oid){ 0 };
	if (length != 2 * (size_t)HASH_SHA1 && length != 2 * (size_t)HASH_SHA256)
		return NULL;
	id->length = (unsigned char)(length / 2);
	for (size_t i = 0; i < length; i++)
		id->bytes[i / 2] |= (unsigned char)((strchr(digits, text[i]) - digits) << (i % 2 ? 0 : 4));
	return text + length;
}

bool oid_parse(const char *text, struct oid *id)
{
	const char *rest = oid_parse_start(text, id);

	return rest && !*rest;
}

bool version_equal(const struct version *a, const struct version *b)
{
	return a->mode == b->mode && (!a->mode || oid_equal(&a->id, &b->id));
}

bool version_has_blob(const struct version *version)
{
	return S_ISREG(version->mode) || S_ISLNK(version->mode);
}

unsigned version_mode_of(unsigned st_mode)
{
	if (S_ISREG(st_mode))
		return st_mode & S_IXUSR ? GIT_FILEMODE_BLOB_EXECUTABLE : GIT_FILEMODE_BLOB;
	return st_mode & S_IFMT;
}

struct version version_from_text(unsigned mode, const char *id)
{
	struct version version = { .mode = mode };

	return mode && oid_parse(id, &version.id) ? version : (struct version){ 0 };
}

struct id_text version_id(const struct version *version)
{
	return version->mode && !oid_is_none(&version->id) ? oid_text(&version->id) : (struct id_text){ "" };
}

static struct version parse_version(const char *mode_text, const char *id)
{
	unsigned long mode = strtoul(mode_text, NULL, 8);
	bool known = mode == GIT_FILEMODE_BLOB || mode == GIT_FILEMODE_BLOB_EXECUTABLE ||
		     mode == GIT_FILEMODE_LINK || mode == GIT_FILEMODE_COMMIT;

	return version_from_text(known ? (unsigned)mode : 0, id);
}

char version_parse_change(const char *field, struct version *before, struct version *after)
{
	cleanup_strv struct strv words = { 0 };

	strv_split(&words, field, ": \n");
	if (words.count != 5)
		return 0;
	*before = parse_version(words.items[0], words.items[2]);
	*after = parse_version(words.items[1], words.items[3]);
	return words.items[4][0];
}
