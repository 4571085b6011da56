/* The files that tools run or obey without being asked. Review flags them, and a jail protects them. */
#include <fnmatch.h>
#include <string.h>

#include "box/config.h"

/* A pattern matches at any depth, and covers all that is beneath what it matches. */
static const struct autorun_rule {
	const char *patterns, *reason;
} rules[] = {
	{ ".envrc", "direnv runs it" },
	{ "mise.toml .mise.toml mise.*.toml .mise.*.toml .config/mise*", "mise runs it" },
	{ ".vscode .idea", "editors run its tasks" },
	{ ".devcontainer .devcontainer.json", "editors run its commands" },
	{ ".github/workflows .gitlab-ci.yml", "CI runs it" },
	{ ".husky .githooks .pre-commit-config.yaml lefthook*.y*ml .lefthook*", "git hooks run it" },
	{ ".gitattributes", "git picks filters by it" },
	{ ".gitmodules", "git fetches from it" },
	{ ".mcp.json .claude .codex .gemini .cursor .opencode opencode.json opencode.jsonc",
	  "agents run its commands" },
	{ "CLAUDE.md CLAUDE.local.md AGENTS.md GEMINI.md .cursorrules", "agents obey it" },
	{ ".npmrc .yarnrc* .pnpmfile.cjs", "package managers obey it" },
	{ ".cargo/config* build.rs", "cargo runs it" },
	{ "*.pth sitecustomize.py usercustomize.py", "Python runs it at start-up" },
	{ "conftest.py", "pytest runs it" },
	{ ".profile .bashrc .bash_profile .bash_login .bash_logout .zshrc .zshenv .zprofile .zlogin .zlogout "
	  "config.fish",
	  "shells run it" },
};

static bool matches_at_any_depth(const char *pattern, const char *path)
{
	/* Whatever the case, as some file systems ignore it. */
	while (fnmatch(pattern, path, FNM_PATHNAME | FNM_LEADING_DIR | FNM_CASEFOLD) != 0) {
		path = strchr(path, '/');
		if (!path++)
			return false;
	}
	return true;
}

const char *autorun_reason(const char *relative_path)
{
	array_each (rule, rules, COUNT(rules)) {
		cleanup_strv struct strv patterns = { 0 };

		strv_split(&patterns, rule->patterns, " ");
		strv_each (pattern, &patterns)
			if (matches_at_any_depth(*pattern, relative_path))
				return rule->reason;
	}
	return NULL;
}
