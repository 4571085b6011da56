/* The files that tools run or obey without being asked. Review flags them, and a jail protects them. */
#include <fnmatch.h>
#include <string.h>

#include "box/config.h"

/* A pattern matches at any depth, and covers all that is beneath what it matches. */
static const struct autorun_rule {
	const char *reason;
	const char *patterns[20]; /* the last stays NULL */
} rules[] = {
	{ "direnv runs it", { ".envrc" } },
	{ "mise runs it",
	  { "mise.toml", ".mise.toml", "mise.*.toml", ".mise.*.toml", ".config/mise*", ".mise", "mise-tasks",
	    ".mise-tasks" } },
	{ "editors run its tasks",
	  { ".vscode", ".idea", ".zed", "*.code-workspace", ".exrc", ".nvim.lua", ".dir-locals.el" } },
	{ "editors run its commands", { ".devcontainer", ".devcontainer.json" } },
	{ "CI runs it",
	  { ".github/workflows", ".github/actions", ".gitlab-ci.yml", ".circleci", ".forgejo", ".gitea" } },
	{ "git hooks run it",
	  { ".husky", ".githooks", ".pre-commit-config.yaml", "lefthook*.y*ml", ".lefthook*",
	    ".lintstagedrc*", "lint-staged.config.*" } },
	{ "git picks filters by it", { ".gitattributes" } },
	{ "git fetches from it", { ".gitmodules", ".lfsconfig" } },
	{ "agents run its commands",
	  { ".mcp.json", ".claude", ".codex", ".gemini", ".cursor", ".opencode", "opencode.json",
	    "opencode.jsonc", ".agents", ".crush", "crush.json", ".crush.json", "conductor.json",
	    ".conductor", ".aider.conf.yml", ".github/hooks" } },
	{ "agents run its commands",
	  { ".qwen", ".pi", ".amp", ".goose", ".kiro", ".roo", ".windsurf", ".continue", ".factory" } },
	{ "agents obey it",
	  { "CLAUDE.md", "CLAUDE.local.md", "AGENTS.md", "GEMINI.md", ".cursorrules", "AGENTS.override.md",
	    "QWEN.md", "CRUSH.md", ".windsurfrules", ".clinerules", ".goosehints",
	    ".github/copilot-instructions.md", ".github/instructions", ".github/agents", ".github/skills" } },
	{ "package managers obey it",
	  { ".npmrc", ".yarnrc*", ".pnpmfile.*js", ".yarn/plugins", ".yarn/releases", "bunfig.toml" } },
	{ "cargo runs it", { ".cargo/config*", "build.rs" } },
	{ "Python runs it at start-up", { "*.pth", "sitecustomize.py", "usercustomize.py" } },
	{ "pytest runs it", { "conftest.py" } },
	{ "shells run it",
	  { ".profile", ".bashrc", ".bash_profile", ".bash_login", ".bash_logout", ".zshrc", ".zshenv",
	    ".zprofile", ".zlogin", ".zlogout", "config.fish" } },
};

/* Whatever the case, as some file systems ignore it. */
static bool matches(const char *pattern, const char *path)
{
	/* This is asked of every file in a project, and the first letter settles most. One bit tells its
	 * case. */
	if (*pattern != '*' && (*pattern | 0x20) != (*path | 0x20))
		return false;
	return fnmatch(pattern, path, FNM_PATHNAME | FNM_LEADING_DIR | FNM_CASEFOLD) == 0;
}

const char *autorun_reason(const char *relative_path)
{
	for (const char *rest = relative_path; *rest; rest += strspn(rest, "/")) {
		array_each (rule, rules, COUNT(rules))
			for (const char *const *pattern = rule->patterns; *pattern; pattern++)
				if (matches(*pattern, rest))
					return rule->reason;
		rest += strcspn(rest, "/");
	}
	return NULL;
}
