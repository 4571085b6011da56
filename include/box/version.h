/* Git's ids, of either hash, and a file's version. A program needs no libgit2 for these. */
#pragma once

#include <git2/types.h>
#include <stdbool.h>

/* Each is the length of its ids in bytes. */
enum hash {
	HASH_SHA1 = 20,
	HASH_SHA256 = 32
};

#define OID_TEXT_SIZE (2 * HASH_SHA256 + 1)

/* The bytes past `length` are zero. If all are, it stands for no object. */
struct oid {
	unsigned char bytes[HASH_SHA256];
	unsigned char length;
};

/* A value, so that `oid_text(id).text` needs no buffer. */
struct id_text {
	char text[OID_TEXT_SIZE];
};

struct oid oid_from_bytes(const void *bytes, enum hash hash);
/* True for NULL too. */
bool oid_is_none(const struct oid *id);
bool oid_equal(const struct oid *a, const struct oid *b);
int oid_compare(const struct oid *a, const struct oid *b);
/* An id with no length gives 40 zeros. */
struct id_text oid_text(const struct oid *id);
/* 40 or 64 lowercase digits, and nothing else. */
bool oid_parse(const char *text, struct oid *id);
/* The same at the start of a longer text. Gives what follows it, or NULL. */
const char *oid_parse_start(const char *text, struct oid *id);

/* A file as git sees it. The mode is 0 where there is none. */
struct version {
	unsigned mode;
	struct oid id;
};

bool version_equal(const struct version *a, const struct version *b);
/* A file or a link: something with bytes. */
bool version_has_blob(const struct version *version);
unsigned version_mode_of(unsigned st_mode);
/* Absent if the id is not one. */
struct version version_from_text(unsigned mode, const char *id);
/* Empty for a version that is absent or has no id, such as a directory's. */
struct id_text version_id(const struct version *version);
/* Git's raw ":OLDMODE NEWMODE OLDID NEWID STATUS". Returns the status letter, or 0. */
char version_parse_change(const char *field, struct version *before, struct version *after);
