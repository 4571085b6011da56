/* The paths in a project that the user's own git would run or include, going by its real configuration. */
#pragma once

#include "box/text.h"

/* Starts as { 0 }. */
struct host_code {
	struct host_path {
		char *path; /* relative; it may not exist yet, and covers all that is beneath it */
		const char *reason;
	} * paths;
	size_t count;
};
#define cleanup_host_code CLEANUP(host_code_free)

/*
 * Finds those below `root`, which has its links resolved. `repos` are the directories in which git is asked:
 * the project's first, then those of nested repositories. Submodules need not be among them. Nothing is run
 * but `git config`. Fails if git cannot read the first one's config.
 */
int host_code_find(const char *root, const struct strv *repos, struct host_code *code, struct error *err);
/* Those that decide what the hooks in `hooks_dir` do at a commit, with the settings of hook managers. */
void host_code_of_commit(const char *root, const char *hooks_dir, struct host_code *code);
/* Why git would run or include this file, or follow this link on its way to one; or NULL. */
const char *host_code_reason(const struct host_code *code, const char *file);
void host_code_free(struct host_code *code);
