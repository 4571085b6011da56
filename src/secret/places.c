/* Where tools keep secrets, and in what format. */
#include <fnmatch.h>
#include <stdlib.h>
#include <string.h>

#include "box/secret.h"

/* clang-format off */
#define WHOLE(path) { path, SECRET_WHOLE, true }
#define SETTINGS(path, format) { path, SECRET_##format, false }
#define LOGINS(path, format) { path, SECRET_##format, true }
#define NAME(pattern, format) { pattern, sizeof(pattern) - 1, SECRET_##format }

const struct secret_place secret_home_places[] = {
	/* Keys and password stores */
	WHOLE(".ssh"), WHOLE(".gnupg"), WHOLE(".pki"), WHOLE(".password-store"), WHOLE(".vault-token"),
	WHOLE(".1password"), WHOLE(".config/op"), WHOLE(".config/1Password"), WHOLE(".config/Bitwarden"),
	WHOLE(".config/Bitwarden CLI"), WHOLE(".config/keepassxc"), WHOLE(".config/sops"), WHOLE(".config/age"),
	WHOLE(".local/share/keyrings"), WHOLE(".local/share/kwalletd"), WHOLE(".Xauthority"),
	WHOLE(".ICEauthority"), WHOLE(".env"), WHOLE(".env.local"),
	/* Clouds and clusters */
	WHOLE(".aws"), WHOLE(".azure"), WHOLE(".oci"), WHOLE(".kube"), WHOLE(".docker"), WHOLE(".terraform.d"),
	WHOLE(".terraformrc"), WHOLE(".pulumi/credentials.json"), WHOLE(".s3cfg"), WHOLE(".boto"),
	WHOLE(".fly/config.yml"), WHOLE(".config/gcloud"), WHOLE(".config/doctl"), WHOLE(".config/hcloud"),
	WHOLE(".config/rclone"), WHOLE(".config/containers/auth.json"),
	/* Forges, registries and databases */
	WHOLE(".git-credentials"), WHOLE(".config/git/credentials"), WHOLE(".netrc"), WHOLE(".authinfo"),
	WHOLE(".config/gh"), WHOLE(".config/hub"), WHOLE(".config/glab-cli"), WHOLE(".config/github-copilot"),
	WHOLE(".cargo/credentials"), WHOLE(".cargo/credentials.toml"), WHOLE(".gem/credentials"),
	WHOLE(".m2/settings-security.xml"), WHOLE(".config/composer/auth.json"), WHOLE(".cache/huggingface/token"),
	WHOLE(".pgpass"), WHOLE(".mylogin.cnf"), WHOLE(".config/pypoetry/auth.toml"),
	WHOLE(".composer/auth.json"), WHOLE(".huggingface/token"), WHOLE(".cache/huggingface/stored_tokens"),
	WHOLE(".local/share/uv/credentials"),
	/* Browsers, mail and chat */
	WHOLE(".mozilla"), WHOLE(".librewolf"), WHOLE(".thunderbird"), WHOLE(".config/mozilla"),
	WHOLE(".config/google-chrome"), WHOLE(".config/chromium"), WHOLE(".config/BraveSoftware"),
	WHOLE(".config/microsoft-edge"), WHOLE(".config/vivaldi"), WHOLE(".config/opera"),
	WHOLE(".config/google-chrome-beta"), WHOLE(".config/google-chrome-unstable"),
	WHOLE(".config/google-chrome-canary"), WHOLE(".config/microsoft-edge-beta"), WHOLE(".config/microsoft-edge-dev"),
	WHOLE(".config/vivaldi-snapshot"), WHOLE(".zen"), WHOLE(".floorp"), WHOLE(".waterfox"), WHOLE(".config/falkon"),
	WHOLE(".local/share/epiphany"), WHOLE(".local/share/qutebrowser"), WHOLE("snap/brave"), WHOLE("snap/opera"),
	WHOLE(".config/Signal"), WHOLE(".config/Slack"), WHOLE(".config/discord"),
	WHOLE(".local/share/evolution"), WHOLE(".msmtprc"), WHOLE(".mbsyncrc"), WHOLE(".var/app"),
	WHOLE("snap/firefox"), WHOLE("snap/chromium"), WHOLE("snap/thunderbird"),
	/* Histories */
	WHOLE(".bash_history"), WHOLE(".zsh_history"), WHOLE(".histfile"), WHOLE(".sh_history"),
	WHOLE(".python_history"), WHOLE(".node_repl_history"), WHOLE(".psql_history"), WHOLE(".mysql_history"),
	WHOLE(".sqlite_history"), WHOLE(".rediscli_history"), WHOLE(".local/share/fish/fish_history"),
	WHOLE(".local/share/atuin"),
	/* Agents' logins */
	WHOLE(".claude/.credentials.json"), WHOLE(".codex/auth.json"), WHOLE(".gemini/oauth_creds.json"),
	WHOLE(".local/share/opencode/auth.json"), WHOLE(".pi/agent/auth.json"), WHOLE(".qwen/oauth_creds.json"),
	WHOLE(".qwen/mcp-oauth-tokens.json"), WHOLE(".local/share/amp/secrets.json"), WHOLE(".amp/oauth"),
	WHOLE(".config/cursor/auth.json"), WHOLE(".cursor/auth.json"),
	WHOLE(".config/Cursor/User/globalStorage"), WHOLE(".config/goose/secrets.yaml"),
	WHOLE(".config/goose/githubcopilot"), WHOLE(".config/goose/databricks"), WHOLE(".aider/oauth-keys.env"),
	WHOLE(".factory/auth.json"), WHOLE(".cline/data/secrets.json"),
	/* Other boxes, where this one's state and config have been moved elsewhere */
	WHOLE(".local/state/box"), WHOLE(".config/box"),
	/* Settings of git and of package managers */
	LOGINS(".gitconfig", GIT), LOGINS(".config/git/config", GIT), LOGINS(".npmrc", LINES),
	LOGINS(".yarnrc.yml", LINES), LOGINS(".pypirc", LINES), LOGINS(".gradle/gradle.properties", LINES),
	LOGINS(".my.cnf", LINES), SETTINGS(".yarnrc", LINES), SETTINGS(".config/pnpm/rc", LINES),
	SETTINGS(".bunfig.toml", LINES), SETTINGS(".config/pip/pip.conf", LINES),
	SETTINGS(".pip/pip.conf", LINES), SETTINGS(".config/uv/uv.toml", LINES), SETTINGS(".condarc", LINES),
	SETTINGS(".cargo/config.toml", LINES), SETTINGS(".cargo/config", LINES), SETTINGS(".gemrc", LINES),
	SETTINGS(".config/go/env", LINES), SETTINGS(".hgrc", LINES), SETTINGS(".curlrc", SHELL),
	LOGINS(".m2/settings.xml", XML), SETTINGS(".mavenrc", SHELL), SETTINGS(".wgetrc", LINES),
	/* Start-up files of shells */
	SETTINGS(".profile", SHELL), SETTINGS(".bashrc", SHELL), SETTINGS(".bash_profile", SHELL),
	SETTINGS(".bash_login", SHELL), SETTINGS(".bash_aliases", SHELL), SETTINGS(".zshrc", SHELL),
	SETTINGS(".zshenv", SHELL), SETTINGS(".zprofile", SHELL), SETTINGS(".envrc", SHELL),
	SETTINGS(".config/fish/config.fish", SHELL),
	SETTINGS(".config/fish/conf.d/*.fish", SHELL), SETTINGS(".bashrc.d/*", SHELL), SETTINGS(".zshrc.local", SHELL),
	SETTINGS(".bashrc.local", SHELL), SETTINGS(".config/environment.d/*.conf", LINES),
	/* Agents' settings */
	SETTINGS(".claude/settings.json", JSON), SETTINGS(".claude/settings.local.json", JSON),
	SETTINGS(".mcp.json", JSON), SETTINGS(".gemini/settings.json", JSON),
	SETTINGS(".qwen/settings.json", JSON), SETTINGS(".config/opencode/opencode.json", JSON),
	SETTINGS(".config/opencode/opencode.jsonc", JSON), SETTINGS(".config/opencode/config.json", JSON),
	SETTINGS(".pi/agent/models.json", JSON), SETTINGS(".copilot/mcp-config.json", JSON),
	SETTINGS(".config/amp/settings.json", JSON), SETTINGS(".cursor/mcp.json", JSON),
	SETTINGS(".cursor/cli-config.json", JSON), SETTINGS(".config/crush/crush.json", JSON),
	SETTINGS(".continue/config.json", JSON), LOGINS(".copilot/config.json", JSON),
	LOGINS(".local/share/crush/crush.json", JSON), SETTINGS(".codex/config.toml", LINES),
	SETTINGS(".codex/.env", LINES), SETTINGS(".gemini/.env", LINES), SETTINGS(".qwen/.env", LINES),
	SETTINGS(".config/goose/config.yaml", LINES), SETTINGS(".aider.conf.yml", LINES),
	SETTINGS(".continue/config.yaml", LINES), SETTINGS(".continue/.env", LINES),
	SETTINGS(".codex/*.config.toml", LINES),
	{ 0 },
};

const struct secret_move secret_moves[] = {
	{ "XDG_CONFIG_HOME", ".config" }, { "XDG_DATA_HOME", ".local/share" }, { "XDG_STATE_HOME", ".local/state" },
	{ "XDG_CACHE_HOME", ".cache" }, { "GNUPGHOME", ".gnupg" }, { "CARGO_HOME", ".cargo" },
	{ "DOCKER_CONFIG", ".docker" }, { "KUBECONFIG", ".kube" }, { "AWS_SHARED_CREDENTIALS_FILE", ".aws" },
	{ "AZURE_CONFIG_DIR", ".azure" }, { "CLOUDSDK_CONFIG", ".config/gcloud" },
	{ "GOOGLE_APPLICATION_CREDENTIALS", ".config/gcloud" }, { "GH_CONFIG_DIR", ".config/gh" },
	{ "PASSWORD_STORE_DIR", ".password-store" }, { "NETRC", ".netrc" }, { "PGPASSFILE", ".pgpass" },
	{ "HISTFILE", ".histfile" },
	{ "GIT_CONFIG_GLOBAL", ".gitconfig" }, { "GIT_CONFIG_SYSTEM", ".gitconfig" },
	{ "NPM_CONFIG_USERCONFIG", ".npmrc" }, { "npm_config_userconfig", ".npmrc" },
	{ "NPM_CONFIG_GLOBALCONFIG", ".npmrc" }, { "PIP_CONFIG_FILE", ".pip/pip.conf" },
	{ "UV_CONFIG_FILE", ".config/uv/uv.toml" }, { "GRADLE_USER_HOME", ".gradle" },
	{ "COMPOSER_HOME", ".composer" }, { "HF_HOME", ".cache/huggingface" }, { "ZDOTDIR", "" },
	{ "CLAUDE_CONFIG_DIR", ".claude" }, { "CODEX_HOME", ".codex" }, { "GEMINI_CLI_HOME", "" },
	{ "OPENCODE_CONFIG", ".config/opencode/opencode.json" }, { "OPENCODE_CONFIG_DIR", ".config/opencode" },
	{ "PI_CODING_AGENT_DIR", ".pi/agent" }, { "COPILOT_HOME", ".copilot" },
	{ "CURSOR_CONFIG_DIR", ".cursor" }, { "AMP_SETTINGS_FILE", ".config/amp/settings.json" },
	{ 0 },
};

/* The first match wins. A pattern with a slash names the file's directory too. */
static const struct {
	const char *pattern;
	size_t length;
	enum secret_format format;
} project_names[] = {
	NAME(".env*.example", UNKNOWN), NAME(".env*.sample", UNKNOWN),
	NAME(".env*.template", UNKNOWN), NAME(".env*.dist", UNKNOWN),
	NAME("example.env", UNKNOWN), NAME("sample.env", UNKNOWN), NAME(".env", WHOLE),
	NAME(".env.*", WHOLE), NAME(".netrc", WHOLE), NAME(".git-credentials", WHOLE),
	NAME(".pgpass", WHOLE), NAME(".vault-token", WHOLE), NAME("*.p12", WHOLE),
	NAME("*.pfx", WHOLE), NAME("master.key", WHOLE), NAME("credentials/*.key", WHOLE),
	NAME("*.env", LINES), NAME(".dev.vars", LINES), NAME(".npmrc", LINES),
	NAME(".yarnrc", LINES), NAME(".yarnrc.yml", LINES), NAME(".pypirc", LINES),
	NAME(".my.cnf", LINES), NAME("pip.conf", LINES), NAME("gradle.properties", LINES),
	NAME(".aider.conf.yml", LINES), NAME(".codex/config.toml", LINES),
	NAME("*.tfvars", LINES), NAME(".envrc", SHELL), NAME(".envrc.*", SHELL),
	NAME(".claude/settings.json", JSON), NAME(".claude/settings.local.json", JSON),
	NAME(".gemini/settings.json", JSON), NAME(".qwen/settings.json", JSON),
	NAME(".mcp.json", JSON), NAME("mcp.json", JSON), NAME("opencode.json", JSON),
	NAME("opencode.jsonc", JSON), NAME("crush.json", JSON), NAME(".crush.json", JSON),
	NAME("client_secret*.json", JSON), NAME("id_*", KEY), NAME("*.pem", KEY),
	NAME("*.key", KEY), NAME("*.ppk", KEY), NAME("*_rsa", KEY), NAME("*_ed25519", KEY),
	NAME("*.json", KEY),
};
/* clang-format on */

/* Packages ship test keys, and break without them. */
static const char *const foreign_dirs[] = { ".git/", "node_modules/", "site-packages/" };

void secret_moved_paths(const struct secret_move *move, const struct secret_place *place, struct strv *paths)
{
	const char *rest = *move->usually ? path_below(place->path, move->usually) : place->path;
	const char *value = rest ? getenv(move->variable) : NULL;
	cleanup_strv struct strv dirs = { 0 };

	if (!value || *value != '/' || str_starts(value, "/dev/"))
		return;
	/* KUBECONFIG is a list, but in another variable a colon may be part of the name. */
	strv_split(&dirs, value, ":");
	strv_add_unique(&dirs, value);
	strv_each (dir, &dirs)
		if (**dir == '/')
			strv_add_owned(paths, path_join(*dir, rest));
}

static enum secret_format format_by_name(const char *path, const char *name)
{
	const char *parent = name > path ? memrchr(path, '/', (size_t)(name - path) - 1) : NULL;
	char last = name[strlen(name) - 1];

	array_each (rule, project_names, COUNT(project_names)) {
		const char *pattern = rule->pattern;
		char end = pattern[rule->length - 1];

		/* This runs on every file of the project, and one character rules out most. */
		if (end == '*' ? *name != *pattern : last != end)
			continue;
		const char *subject = !strchr(pattern, '/') ? name : parent ? parent + 1 : path;

		if ((*pattern == '*' || *pattern == *subject) && fnmatch(pattern, subject, 0) == 0)
			return rule->format;
	}
	return SECRET_UNKNOWN;
}

enum secret_format secret_format_in_project(const char *path)
{
	const char *name = path_base(path);

	if (str_equal(name, "config") || str_equal(name, "config.worktree"))
		return strstr(path, ".git/") ? SECRET_GIT : SECRET_UNKNOWN;
	enum secret_format format = *name ? format_by_name(path, name) : SECRET_UNKNOWN;

	for (size_t i = 0; format && i < COUNT(foreign_dirs); i++)
		for (const char *at = path; (at = strstr(at, foreign_dirs[i])); at++)
			if (at == path || at[-1] == '/')
				return SECRET_UNKNOWN;
	return format;
}
