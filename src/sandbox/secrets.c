#include "secrets.h"

#include <ctype.h>
#include <fnmatch.h>
#include <string.h>

#define REDACTED "[redacted]"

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
	NULL,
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

/* How the tokens of well-known services start. */
static const char *const token_prefixes[] = {
	"sk-", "sk_live_", "ghp_", "gho_", "ghs_", "ghu_", "github_pat_", "glpat-", "xoxb-", "xoxp-", "AKIA", "AIza",
	"npm_", "hf_", "eyJ", NULL,
};
/* clang-format on */

#define SHORTEST_TOKEN 20
#define SHORTEST_VALUE 4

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

static bool is_secret_name(const char *text, size_t length)
{
	cleanup_free char *name = spell_name(text, length);

	return matches(secret_names, name);
}

/* The length of "user:password" if `text` starts with that and an "@". */
static size_t login_length(const char *text)
{
	const char *at = memrchr(text, '@', strcspn(text, "/ \t\n"));

	return at && memchr(text, ':', (size_t)(at - text)) ? (size_t)(at - text) : 0;
}

bool secret_is_variable(const char *variable)
{
	size_t length = strcspn(variable, "=");

	for (const char *url = variable + length; (url = strstr(url, "://")); url++)
		if (login_length(url + 3))
			return true;
	return is_secret_name(variable, length);
}

bool secret_is_withheld(const struct options *options, const char *variable)
{
	cleanup_free char *name = xstrndup(variable, strcspn(variable, "="));

	if (options->strict)
		return !matches(minimal_names, name);
	return secret_is_variable(variable) || matches(host_names, name);
}

static size_t word_length(const char *text)
{
	size_t length = 0;

	while (isalnum((unsigned char)text[length]) || (text[length] && strchr("_-.", text[length])))
		length++;
	return length;
}

static bool is_token(const char *word, size_t length)
{
	for (const char *const *prefix = token_prefixes; *prefix; prefix++)
		if (length >= SHORTEST_TOKEN && str_starts(word, *prefix))
			return true;
	return false;
}

/* Whether a secret follows the word: "API_KEY=", "--password ", "X-Api-Key: ", "Bearer ". */
static bool announces_secret(const char *word, size_t length)
{
	if (length && strchr("=:", word[length]) && word[length])
		return is_secret_name(word, length);
	if (word[length] && word[length] != ' ')
		return false;
	return (*word == '-' && is_secret_name(word, length)) || str_starts(word, "Bearer ") ||
	       str_starts(word, "Basic ");
}

static size_t redact_value(struct buf *out, const char *text)
{
	size_t lead = strspn(text, "=: "), quoted = text[lead] == '"' || text[lead] == '\'';
	const char quote[] = { text[lead], '\0' };
	size_t length = strcspn(text + lead + quoted, quoted ? quote : " \t\n\"'&;");

	buf_add(out, text, lead + quoted);
	if (length)
		buf_puts(out, REDACTED);
	return lead + quoted + length;
}

static char *redact_shapes(const char *text)
{
	cleanup_buf struct buf out = { 0 };

	while (*text) {
		size_t length = word_length(text);

		if (str_starts(text, "://") && login_length(text + 3)) {
			buf_puts(&out, "://" REDACTED);
			text += 3 + login_length(text + 3);
		} else if (is_token(text, length)) {
			buf_puts(&out, REDACTED);
			text += length;
		} else if (announces_secret(text, length)) {
			buf_add(&out, text, length);
			text += length + redact_value(&out, text + length);
		} else {
			buf_add(&out, text, length ? length : 1);
			text += length ? length : 1;
		}
	}
	return buf_take(&out);
}

static char *redact_known(const char *text, const struct strv *values)
{
	cleanup_buf struct buf out = { 0 };

	while (*text) {
		size_t longest = 0;

		strv_each (value, values)
			if (**value == *text && strlen(*value) > longest && str_starts(text, *value))
				longest = strlen(*value);
		if (longest >= SHORTEST_VALUE) {
			buf_puts(&out, REDACTED);
			text += longest;
		} else {
			buf_add(&out, text++, 1);
		}
	}
	return buf_take(&out);
}

void secret_redact(const struct strv *argv, const struct strv *values, struct strv *safe)
{
	bool announced = false;

	strv_each (arg, argv) {
		cleanup_free char *known = redact_known(*arg, values);
		size_t length = word_length(*arg);

		strv_add_owned(safe, announced ? xstrdup(REDACTED) : redact_shapes(known));
		announced = !(*arg)[length] && announces_secret(*arg, length);
	}
}
