/* What is so of a path and of its bytes. The policy turns these facts into verdicts. */
#pragma once

#include "box/text.h"

/* What is so of a path, and of one version of it. */
enum fact {
	FACT_GIT_HOOK,
	FACT_GIT_CONFIG,
	FACT_IN_GIT,
	FACT_OTHER_STORE, /* of another version control system */
	FACT_BARE_REPO,
	FACT_SPECIAL,
	FACT_SETUID,
	FACT_MASKED,
	FACT_SKIPPED,
	FACT_TOO_DEEP,
	FACT_VENV,
	FACT_BYTECODE,
	FACT_NODE_MODULES,
	FACT_HOOKS_DIR,
	FACT_IGNORED,
	FACT_CACHE, /* the next, in a new directory that says it is a cache */
	FACT_EXCLUDED, /* never set: the selection tells */
	FACT_BOX_IGNORES, /* untracked, and ignored by rules that the snapshot lacks */
	FACT_TOO_LARGE,
	FACT_LINK_LEADS_OUT,
	FACT_SUBMODULE,
	FACT_CONFLICT_MARKERS,
	FACT_NESTED_REPO,
	FACT_UNDOES_USER, /* back to the last commit, from an edit that the user had not committed */
	FACT_KEEPS_CONTENT, /* a tracked file's deletion, mode change or rename as it is */
	FACT_BINARY,
	FACT_UNTRACKED,
	FACT_NEW_DIR, /* in a directory that the snapshot lacks */
	FACT_NEW_TOP_DIR, /* in one at the top that the project has never had */
	FACT_COUNT,
};

struct facts {
	uint32_t set;
	/* Where a fact is about a directory above the path: the length of that directory's path. */
	uint16_t dir[FACT_COUNT];
};
_Static_assert(FACT_COUNT <= 32, "each fact needs a bit of facts.set");

void facts_add(struct facts *facts, enum fact fact, size_t dir_length);
void facts_remove(struct facts *facts, enum fact fact);
bool facts_have(const struct facts *facts, enum fact fact);
/* Adds those that the path's spelling alone tells. */
void facts_from_name(struct facts *facts, const char *path);
/* Whether a file system could take this path component for ".git". */
bool name_is_dot_git(const char *name, size_t length);
/* Relative, within the limit on length, and with no empty part, "." or "..". */
bool path_is_plain(const char *path);

bool content_is_binary(const struct buf *content);
bool content_has_new_markers(const struct buf *before, const struct buf *after);
bool content_has_new_invisibles(const struct buf *before, const struct buf *after);
