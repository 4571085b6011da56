#include "secrets.h"

#include <ctype.h>
#include <fnmatch.h>
#include <string.h>

/* clang-format off */
const char *const home_secrets[] = {
	/* Keys and password stores */
	".ssh", ".gnupg", ".pki", ".password-store", ".vault-token", ".1password", ".config/op",
	".config/1Password", ".config/Bitwarden", ".config/Bitwarden CLI", ".config/keepassxc", ".config/sops",
	".config/age", ".local/share/keyrings", ".local/share/kwalletd", ".Xauthority", ".ICEauthority",
	/* Clouds and clusters */
	".aws", ".azure", ".oci", ".kube", ".docker", ".terraform.d", ".terraformrc", ".pulumi/credentials.json",
	".s3cfg", ".boto", ".fly/config.yml", ".config/gcloud", ".config/doctl", ".config/hcloud", ".config/rclone",
	".config/containers/auth.json",
	/* Forges, registries and databases */
	".git-credentials", ".config/git/credentials", ".netrc", ".authinfo", ".config/gh", ".config/hub",
	".config/glab-cli", ".config/github-copilot", ".npmrc", ".yarnrc.yml", ".pypirc", ".cargo/credentials",
	".cargo/credentials.toml", ".gem/credentials", ".m2/settings.xml", ".gradle/gradle.properties",
	".config/composer/auth.json", ".cache/huggingface/token", ".pgpass", ".my.cnf",
	/* Browsers, mail and chat */
	".mozilla", ".librewolf", ".thunderbird", ".config/mozilla", ".config/google-chrome", ".config/chromium",
	".config/BraveSoftware", ".config/microsoft-edge", ".config/vivaldi", ".config/opera", ".config/Signal",
	".config/Slack", ".config/discord", ".local/share/evolution", ".msmtprc", ".mbsyncrc", ".var/app",
	"snap/firefox", "snap/chromium", "snap/thunderbird",
	/* Histories */
	".bash_history", ".zsh_history", ".histfile", ".sh_history", ".python_history", ".node_repl_history",
	".psql_history", ".mysql_history", ".sqlite_history", ".rediscli_history",
	".local/share/fish/fish_history", ".local/share/atuin",
	/* Agents' logins */
	".claude/.credentials.json", ".codex/auth.json", ".gemini/oauth_creds.json",
	".local/share/opencode/auth.json",
	/* Other boxes, where this one's state and config have been moved elsewhere */
	".local/state/box", ".config/box",
	NULL,
};

const struct moved_secrets moved_secrets[] = {
	{ "XDG_CONFIG_HOME", ".config" }, { "XDG_DATA_HOME", ".local/share" }, { "XDG_STATE_HOME", ".local/state" },
	{ "XDG_CACHE_HOME", ".cache" }, { "GNUPGHOME", ".gnupg" }, { "CARGO_HOME", ".cargo" },
	{ "DOCKER_CONFIG", ".docker" }, { "KUBECONFIG", ".kube" }, { "AWS_SHARED_CREDENTIALS_FILE", ".aws" },
	{ "AZURE_CONFIG_DIR", ".azure" }, { "CLOUDSDK_CONFIG", ".config/gcloud" },
	{ "GOOGLE_APPLICATION_CREDENTIALS", ".config/gcloud" }, { "GH_CONFIG_DIR", ".config/gh" },
	{ "PASSWORD_STORE_DIR", ".password-store" }, { "NETRC", ".netrc" }, { "PGPASSFILE", ".pgpass" },
	{ "HISTFILE", ".histfile" },
	{ NULL, NULL },
};

const char *const root_secrets[] = {
	"/etc/shadow", "/etc/shadow-", "/etc/gshadow", "/etc/gshadow-", "/etc/security/opasswd", "/etc/krb5.keytab",
	"/etc/ssh/ssh_host_*_key", "/etc/ssl/private", "/etc/pki/tls/private", "/etc/letsencrypt", "/etc/wireguard",
	"/etc/NetworkManager/system-connections", "/etc/kubernetes", "/etc/credstore", "/etc/apt/auth.conf.d",
	"/var/backups", "/var/lib/docker", "/var/lib/containers", "/var/lib/kubelet", "/var/lib/cloud",
	NULL,
};

/* Whole words only: "*AUTH*" would take GIT_AUTHOR_NAME, and "*CERT*" SSL_CERT_FILE. */
static const char *const secret_names[] = {
	"*_TOKEN", "*_TOKEN_*", "TOKEN", "*_KEY", "*_KEY_ID", "*APIKEY", "*_SECRET*", "SECRET", "SECRET_*",
	"*PASSWORD", "*_PASSWORD_*", "*PASSWD", "*_PASS", "*PASSPHRASE", "MYSQL_PWD", "*_CREDENTIALS", "*_PAT",
	"*_AUTH", "*AUTHTOKEN", "*_DSN", "*_COOKIE", "*_WEBHOOK_URL", "*_CONNECTION_STRING", "DATABASE_URL",
	"OP_SESSION_*", "BW_SESSION", NULL,
};

/* These lead to the host's services, which a box cannot reach. */
static const char *const host_names[] = {
	"*_SOCK", "KUBECONFIG", "SSH_AGENT_PID", "GPG_AGENT_INFO", "DBUS_SESSION_BUS_ADDRESS", "DISPLAY",
	"WAYLAND_DISPLAY", "XAUTHORITY", "DOCKER_HOST", "TMUX", "TMUX_PANE", "STY", "KRB5CCNAME", NULL,
};

/* All that --strict passes on. */
static const char *const minimal_names[] = {
	"PATH", "HOME", "USER", "LOGNAME", "SHELL", "TERM", "COLORTERM", "NO_COLOR", "LANG", "LANGUAGE", "LC_*", "TZ",
	NULL,
};
/* clang-format on */

static bool matches(const char *const *patterns, const char *name)
{
	for (; *patterns; patterns++) {
		const char *text = *patterns + (**patterns == '*');

		/* fnmatch is slow, and this runs for each variable of each command. */
		if (strchr(name, *text) && fnmatch(*patterns, name, 0) == 0)
			return true;
	}
	return false;
}

/* As the tables spell it: "--api-key" is "__API_KEY". */
static char *spell_name(const char *text, size_t length)
{
	char *name = xstrndup(text, length);

	for (char *c = name; *c; c++)
		*c = *c == '-' || *c == '.' ? '_' : (char)toupper((unsigned char)*c);
	return name;
}

bool secret_is_name(const char *text, size_t length)
{
	cleanup_free char *name = spell_name(text, length);

	return matches(secret_names, name);
}

size_t secret_login_length(const char *text)
{
	const char *at = memrchr(text, '@', strcspn(text, "/ \t\n"));

	return at && memchr(text, ':', (size_t)(at - text)) ? (size_t)(at - text) : 0;
}

bool secret_is_variable(const char *variable)
{
	size_t length = strcspn(variable, "=");

	for (const char *url = variable + length; (url = strstr(url, "://")); url++)
		if (secret_login_length(url + 3))
			return true;
	return secret_is_name(variable, length);
}

bool secret_is_withheld(const struct options *options, const char *variable)
{
	cleanup_free char *name = xstrndup(variable, strcspn(variable, "="));

	if (options->strict)
		return !matches(minimal_names, name);
	return secret_is_variable(variable) || matches(host_names, name);
}
