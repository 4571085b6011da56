/*
 * What a company's network asks of the user's tools: proxies, and certificates to trust. They are named in
 * variables and in each tool's own settings. A project's files have no say, but for git's config.
 */
#include <ctype.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>

#include "box/fs.h"
#include "box/secret.h"
#include "link.h"
#include "rules.h"

/* clang-format off */
const char *const net_trust_variables[] = {
	"SSL_CERT_FILE", "SSL_CERT_DIR", "CURL_CA_BUNDLE", "NODE_EXTRA_CA_CERTS", "REQUESTS_CA_BUNDLE",
	"GIT_SSL_CAINFO", "GIT_SSL_CAPATH", "AWS_CA_BUNDLE", "PIP_CERT", "CARGO_HTTP_CAINFO", "DENO_CERT",
	"NPM_CONFIG_CAFILE", "npm_config_cafile", "YARN_HTTPS_CA_FILE_PATH", "NIX_SSL_CERT_FILE",
	"GRPC_DEFAULT_SSL_ROOTS_FILE_PATH", "CLOUDSDK_CORE_CUSTOM_CA_CERTS_FILE", "CODEX_CA_CERTIFICATE",
	"BUNDLE_SSL_CA_CERT", "HEX_CACERTS_PATH", "CONDA_SSL_VERIFY", NULL,
};

const char *const net_proxy_variables[] = {
	"https_proxy", "HTTPS_PROXY", "http_proxy", "HTTP_PROXY", "all_proxy", "ALL_PROXY", NULL,
};

/* Each is in the home, unless its variable names the file or, with a `name`, its directory. */
static const struct settings_file {
	const char *path, *variable, *name;
} settings_files[] = {
	{ ".gitconfig", "GIT_CONFIG_GLOBAL", "" }, { ".config/git/config", "XDG_CONFIG_HOME", "git/config" },
	{ ".npmrc", "NPM_CONFIG_USERCONFIG", "" }, { ".yarnrc", NULL, NULL }, { ".yarnrc.yml", NULL, NULL },
	{ ".config/pip/pip.conf", "PIP_CONFIG_FILE", "" }, { ".pip/pip.conf", NULL, NULL },
	{ ".cargo/config.toml", "CARGO_HOME", "config.toml" }, { ".curlrc", NULL, NULL }, { ".wgetrc", NULL, NULL },
	{ ".gemrc", NULL, NULL }, { ".gradle/gradle.properties", "GRADLE_USER_HOME", "gradle.properties" },
	{ ".m2/settings.xml", NULL, NULL }, { ".mavenrc", NULL, NULL },
	{ ".claude/settings.json", "CLAUDE_CONFIG_DIR", "settings.json" },
};
static const char *const system_files[] = { "/etc/gitconfig", "/etc/npmrc", "/etc/pip.conf" };

/* In small letters, and without "-" and "_". */
#define PROXY_KEYS " proxy httpproxy httpsproxy allproxy "
#define CERTIFICATE_KEYS " sslcainfo sslcapath cainfo cafile cacert cacertificate capath cert cafilepath " \
	"httpscafilepath sslcacert nodeextracacerts sslcertfile "
/* clang-format on */

/* As Java and Maven spell a proxy. */
struct proxy_parts {
	char *host, *port, *user, *password;
};

struct reading {
	struct net_site *site;
	struct proxy_parts parts[2]; /* for HTTP and for HTTPS */
	bool in_maven_proxy, is_inactive;
};

bool link_proxy_target(const char *url, struct target *target)
{
	const char *start = str_starts(url, "http://") ? url + strlen("http://") : url;
	const char *at = strrchr(start, '@'), *host = at ? at + 1 : start;
	cleanup_free char *authority = xstrndup(host, strcspn(host, "/"));

	if (strstr(start, "://") || !target_parse(authority, target) || (!target->port && start == url))
		return false;
	if (!target->port)
		target->port = 80;
	return true;
}

static void add_proxy(struct net_site *site, const char *url)
{
	if (url && link_proxy_target(url, &(struct target){ 0 }))
		strv_add_unique(&site->proxies, url);
}

static void add_path(struct strv *paths, const char *written)
{
	struct error ignored;
	cleanup_free char *path = *written == '~' ? fs_absolute(written, &ignored) : xstrdup(written);

	if (path && *path == '/')
		strv_add_unique(paths, path);
}

static void put_escaped(struct buf *url, const char *text)
{
	for (; text && *text; text++)
		buf_printf(url, isalnum((unsigned char)*text) ? "%c" : "%%%02X", (unsigned char)*text);
}

static void end_parts(struct reading *reading, struct proxy_parts *parts)
{
	cleanup_buf struct buf url = { 0 };

	if (parts->host && !reading->is_inactive) {
		buf_puts(&url, "http://");
		put_escaped(&url, parts->user);
		buf_puts(&url, parts->user ? ":" : "");
		put_escaped(&url, parts->user ? parts->password : NULL);
		buf_printf(&url, "%s%s:%s", parts->user ? "@" : "", parts->host,
			   parts->port ? parts->port : "80");
		add_proxy(reading->site, url.data);
	}
	free(parts->host);
	free(parts->port);
	free(parts->user);
	free(parts->password);
	*parts = (struct proxy_parts){ 0 };
	reading->is_inactive = false;
}

static void take_part(struct proxy_parts *parts, const char *name, const char *value)
{
	char **part = str_equal(name, "host")	    ? &parts->host
		      : str_equal(name, "port")	    ? &parts->port
		      : str_starts(name, "user")    ? &parts->user
		      : str_equal(name, "password") ? &parts->password
						    : NULL;

	if (part) {
		free(*part);
		*part = xstrdup(value);
	}
}

static bool is_among(const char *key, const char *keys)
{
	cleanup_free char *word = xformat(" %s ", key);

	return strstr(keys, word);
}

static void take_setting(struct reading *reading, const char *key, const char *value, bool for_https)
{
	if (reading->in_maven_proxy && str_equal(key, "active"))
		reading->is_inactive = str_equal(value, "false");
	else if (reading->in_maven_proxy)
		take_part(&reading->parts[0], key, value);
	else if (is_among(key, PROXY_KEYS))
		add_proxy(reading->site, value);
	else if (str_starts(key, "proxy"))
		take_part(&reading->parts[for_https], key + strlen("proxy"), value);
	else if (is_among(key, CERTIFICATE_KEYS))
		add_path(&reading->site->certificates, value);
	else if (str_equal(key, "truststore"))
		add_path(&reading->site->trust_stores, value);
}

/* What follows a key in any of the formats: `= VALUE`, `": "VALUE"`, ` VALUE` or `>VALUE<`. */
static char *value_after(const char *text)
{
	text += *text == '"';
	text += strspn(text, " \t");
	text += *text && strchr("=:>", *text);
	text += strspn(text, " \t");
	if (*text == '"' || *text == '\'')
		return xstrndup(text + 1, strcspn(text + 1, *text == '"' ? "\"\r\n" : "'\r\n"));
	return xstrndup(text, strcspn(text, " \t\r\n<\"'"));
}

static size_t read_word(struct reading *reading, const char *text, const char *at)
{
	char key[32] = "";
	size_t length = 0, kept = 0;

	for (; isalnum((unsigned char)at[length]) || at[length] == '_' || at[length] == '-'; length++)
		if (isalnum((unsigned char)at[length]) && kept < sizeof(key) - 1)
			key[kept++] = (char)tolower((unsigned char)at[length]);
	if (kept && (reading->in_maven_proxy ? at[-1] == '<' : at == text || at[-1] != '/')) {
		cleanup_free char *value = value_after(at + length);

		take_setting(reading, key, value, at - text >= 2 && str_starts(at - 2, "s."));
	}
	return length ? length : 1;
}

static void read_text(struct net_site *site, const char *text)
{
	struct reading reading = { .site = site };

	for (const char *at = text; *at;) {
		if (strchr("#;", *at) && (at == text || isspace((unsigned char)at[-1]))) {
			at = strchrnul(at, '\n');
		} else if (str_starts(at, "<!--")) {
			const char *end = strstr(at, "-->");

			at = end ? end : strchr(at, '\0');
		} else if (str_starts(at, "<proxy>") || str_starts(at, "</proxy>")) {
			end_parts(&reading, &reading.parts[0]);
			reading.in_maven_proxy = at[1] != '/';
			at = strchr(at, '>');
		} else {
			at += read_word(&reading, text, at);
		}
	}
	array_each (parts, reading.parts, COUNT(reading.parts))
		end_parts(&reading, parts);
}

static void read_file(struct net_site *site, const char *path)
{
	cleanup_close int fd = open(path, O_RDONLY | O_NONBLOCK | O_CLOEXEC);
	cleanup_buf struct buf text = { 0 };

	if (fd >= 0 && fs_read_all(fd, SECRET_LARGEST_FILE, &text) == 0)
		read_text(site, buf_text(&text));
}

static void read_home(struct net_site *site)
{
	struct error ignored;
	cleanup_free char *home = fs_home(&ignored);

	array_each (file, settings_files, home ? COUNT(settings_files) : 0) {
		const char *moved = file->variable ? getenv(file->variable) : NULL;
		cleanup_free char *path =
			moved && *moved == '/' ? path_join(moved, file->name) : path_join(home, file->path);

		read_file(site, path);
	}
}

void net_site_find(const struct options *options, const char *git_config, struct net_site *site)
{
	for (const char *const *name = net_proxy_variables; *name; name++)
		add_proxy(site, getenv(*name));
	for (const char *const *name = net_trust_variables; *name; name++) {
		cleanup_strv struct strv paths = { 0 };

		strv_split(&paths, getenv(*name) ? getenv(*name) : "", str_ends(*name, "_DIR") ? ":" : "");
		strv_each (path, &paths)
			add_path(&site->certificates, *path);
	}
	for (const char *const *name = secret_java_variables; *name; name++)
		if (getenv(*name))
			read_text(site, getenv(*name));
	if (options->home == HOME_OVERLAY)
		read_home(site);
	array_each (path, system_files, COUNT(system_files))
		read_file(site, *path);
	if (git_config)
		read_file(site, git_config);
}

void net_site_free(struct net_site *site)
{
	strv_free(&site->proxies);
	strv_free(&site->certificates);
	strv_free(&site->trust_stores);
}
