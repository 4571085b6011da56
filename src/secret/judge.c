/* Decides whether a name, a value or a piece of text is a secret. */
#include "judge.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

#define SHORTEST_TOKEN 20
/* What stands alone before the "@" of a URL is a user's name if it is shorter. */
#define SHORTEST_LOGIN 16
/* A shorter "key" is one on the keyboard. */
#define SHORTEST_KEY 8
/* In running text, a shorter value is a colour or a count. */
#define SHORTEST_VALUE 4
#define LONGEST_NAME 128
#define VARIABLE_CHARACTERS "ABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_"

/* clang-format off */
/* Whole words only: "*AUTH*" would take GIT_AUTHOR_NAME, and "*CERT*" SSL_CERT_FILE. */
static const char *const secret_names[] = {
	"*_TOKEN", "*_TOKEN_*", "TOKEN", "*_KEY", "*_KEY_ID", "*APIKEY", "*_SECRET*", "SECRET", "SECRET_*",
	"*PASSWORD", "*_PASSWORD_*", "*PASSWD", "*_PASS", "*PASSPHRASE", "MYSQL_PWD", "*_CREDENTIALS", "*_PAT",
	"*_AUTH", "*AUTHTOKEN", "*_DSN", "*_COOKIE", "*_WEBHOOK_URL", "*_CONNECTION_STRING", "DATABASE_URL",
	"OP_SESSION_*", "BW_SESSION", NULL,
};

/* Further ones that files use. */
static const char *const secret_keys[] = {
	"*TOKEN", "*SECRET", "PASS", "SMTPPASS", "AUTH", "*AUTHORIZATION", "COOKIE", "CREDENTIALS", "*_AUTH_IDENT",
	"*EXTRAHEADER", "*EXTRA_HEADER", "*WEBHOOK", NULL,
};

/* These say where a secret is or how it is used. Their values are still judged by their shape. */
static const char *const harmless_keys[] = {
	"SIGNING_KEY", "*PUBLIC_KEY", "ENV_KEY", "*_ENV_VAR", "*_FILE", "*_PATH", "*_DIR", "*_HELPER", "*_COMMAND",
	"*_CMD", "*ASK_PASS", "*_LIMIT", "*_TTL*", "*_TYPE", "*_STORE", "*_ENDPOINT", "*_TOKEN_URL", "*_URI",
	"DATABASE_URL", "*_DSN",
	/* Java cannot read a trust store without this, and what it guards is public. */
	"*TRUST_STORE_PASSWORD", NULL,
};

static const char *const switches[] = {
	"", "0", "1", "true", "false", "yes", "no", "on", "off", "null", "none", NULL,
};

/* How the tokens of well-known services start. */
static const char *const token_prefixes[] = {
	"sk-", "sk_live_", "sk_test_", "rk_live_", "ghp_", "gho_", "ghs_", "ghu_", "ghr_", "github_pat_", "glpat-",
	"xoxb-", "xoxp-", "xapp-", "AKIA", "ASIA", "AIza", "ya29.", "npm_", "pypi-AgE", "hf_", "gsk_", "xai-", "sgamp_",
	"dop_v1_", "dckr_pat_", "hvs.", "AGE-SECRET-KEY-", "eyJ", NULL,
};

static const char *const header_schemes[] = { "Bearer ", "Basic ", "token ", NULL };
/* clang-format on */

/* A pattern may start and end with "*". This runs for each variable of each command, where fnmatch is slow.
 */
static bool matches(const char *const *patterns, const char *name)
{
	size_t length = strlen(name);

	for (; *patterns; patterns++) {
		bool any_start = **patterns == '*';
		const char *text = *patterns + any_start;
		size_t size = strcspn(text, "*");

		if (size > length || (!any_start && !text[size] && size != length))
			continue;
		if (any_start && text[size] ? memmem(name, length, text, size) != NULL
					    : memcmp(name + (any_start ? length - size : 0), text, size) == 0)
			return true;
	}
	return false;
}

/* As the tables spell it: "--api-key" is "__API_KEY", and with `humps` so is "__apiKey". */
static void spell(const char *text, size_t length, bool humps, char name[2 * LONGEST_NAME + 1])
{
	for (size_t i = length > LONGEST_NAME ? length - LONGEST_NAME : 0; i < length; i++) {
		if (humps && i && isupper((unsigned char)text[i]) && islower((unsigned char)text[i - 1]))
			*name++ = '_';
		*name++ = text[i] == '-' || text[i] == '.' ? '_' : (char)toupper((unsigned char)text[i]);
	}
	*name = '\0';
}

bool secret_is_name(const char *text, size_t length)
{
	char name[2 * LONGEST_NAME + 1];

	spell(text, length, false, name);
	return matches(secret_names, name);
}

bool judge_key(const char *key, size_t length)
{
	char name[2 * LONGEST_NAME + 1];

	spell(key, length, true, name);
	return (matches(secret_names, name) || matches(secret_keys, name)) && !matches(harmless_keys, name);
}

static bool ends_in(const char *key, size_t length, const char *word)
{
	return length >= strlen(word) && strncasecmp(key + length - strlen(word), word, strlen(word)) == 0;
}

/* A table called "auth" says how to log in, and the secrets in it have names of their own. */
bool judge_group(const char *key, size_t length)
{
	return !ends_in(key, length, "auth") &&
	       (judge_key(key, length) || (ends_in(key, length, "s") && judge_key(key, length - 1)));
}

/* "$NAME", "${NAME}", "$(command)" and their like tell where the secret is. "${NAME:-default}" may hold one.
 */
static bool is_reference(const char *value)
{
	const char *fallback = strstr(value, ":-");

	if (str_starts(value, "${"))
		return !fallback || strchr("}$", fallback[2]);
	if (*value == '$' && (isupper((unsigned char)value[1]) || value[1] == '_'))
		return strchr("/@", value[1 + strspn(value + 1, VARIABLE_CHARACTERS)]);
	return str_starts(value, "$(") || *value == '`' || str_starts(value, "{env:") ||
	       str_starts(value, "{file:") || str_starts(value, "op://");
}

/* A key in base64 can start with a slash, but has no dot. */
static bool is_path(const char *value)
{
	return str_starts(value, "~/") || str_starts(value, "./") || str_starts(value, "../") ||
	       (*value == '/' && strchr(value, '.'));
}

static size_t scheme_length(const char *text)
{
	for (const char *const *scheme = header_schemes; *scheme; scheme++)
		if (strncasecmp(text, *scheme, strlen(*scheme)) == 0)
			return strlen(*scheme);
	return 0;
}

bool judge_setting(const char *key, size_t length, const char *value)
{
	value += scheme_length(value);
	for (const char *const *word = switches; *word; word++)
		if (strcasecmp(value, *word) == 0)
			return false;
	if (ends_in(key, length, "key") && strlen(value) < SHORTEST_KEY && !ends_in(key, length, "apikey") &&
	    !ends_in(key, length, "api_key") && !ends_in(key, length, "api-key"))
		return false;
	return judge_key(key, length) && !is_reference(value) && !is_path(value);
}

size_t secret_word_length(const char *text)
{
	size_t length = 0;

	while (isalnum((unsigned char)text[length]) || text[length] == '_' || text[length] == '-' ||
	       text[length] == '.')
		length++;
	return length;
}

/* Words such as "npm_config_registry" start like a token, but go on in small letters alone. */
static bool looks_random(const char *word, size_t length)
{
	for (size_t i = 0; i < length; i++)
		if (isdigit((unsigned char)word[i]) || isupper((unsigned char)word[i]))
			return true;
	return !memchr(word, '_', length) && !memchr(word, '-', length);
}

bool secret_is_token(const char *word, size_t length)
{
	for (const char *const *prefix = token_prefixes; length >= SHORTEST_TOKEN && *prefix; prefix++)
		if (str_starts(word, *prefix) && !str_starts(word, "npm_config_") &&
		    !str_starts(word, "npm_package_"))
			return looks_random(word + strlen(*prefix), length - strlen(*prefix));
	return false;
}

size_t secret_login_length(const char *text)
{
	const char *at = memrchr(text, '@', strcspn(text, "/\" \t\r\n"));
	size_t length = at ? (size_t)(at - text) : 0;

	return length >= SHORTEST_LOGIN || memchr(text, ':', length) ? length : 0;
}

/* A secret in a text, which starts `lead` bytes from where it was noticed. */
struct span {
	size_t lead, length;
	const char *replacement;
};

static struct span in_url(const char *text)
{
	size_t lead = strlen("://"), length = secret_login_length(text + lead);
	cleanup_free char *login = xstrndup(text + lead, length);
	const char *colon = strchr(login, ':');
	bool is_indirect =
		colon ? is_reference(colon + 1) && (is_reference(login) || colon - login < SHORTEST_LOGIN)
		      : is_reference(login);

	return (struct span){ lead, length && !is_indirect ? length + 1 : 0, "" };
}

static struct span in_armour(const char *text)
{
	const char *label = text + strlen("-----BEGIN ");
	size_t length = strcspn(label, "-\r\n");

	if (!memmem(label, length, "PRIVATE KEY", strlen("PRIVATE KEY")))
		return (struct span){ 0 };
	const char *last = strstr(label, "-----END "),
		   *end = last ? strstr(last + strlen("-----"), "-----") : NULL;

	return (struct span){ 0, end ? (size_t)(end - text) + strlen("-----") : strlen(text), WITHHELD };
}

/* After the word of `length` at `text`: NAME=VALUE, "NAME": "VALUE", NAME: VALUE, --NAME VALUE, Bearer VALUE.
 */
static struct span after_name(const char *text, size_t length)
{
	const char *at = text + length + (text[length] == '"' || text[length] == '\'');
	bool is_bearer = str_starts(text, "Bearer "), is_query = length == 3 && str_starts(text, "key=");

	at += strspn(at, BLANKS);
	bool is_assigned = *at == '=', is_joined = is_assigned || *at == ':';

	if (!is_joined && !is_bearer && !(str_starts(text, "--") && text[length] == ' ' && *at != '-'))
		return (struct span){ 0 };
	/* In the shell, what follows "NAME= " is a command. */
	if (is_joined && !(at == text + length && str_starts(at, "= ")))
		at += 1 + strspn(at + 1, BLANKS);
	const char ends[] = { *at, '\r', '\n', '\0' };
	bool is_quoted = *at == '"' || *at == '\'';

	at += is_quoted;
	at += scheme_length(at);
	const char *stops = is_quoted ? ends : " \t\r\n\"'&;,)\\";

	for (size_t i = 0; i < SHORTEST_VALUE; i++)
		if (strchr(stops, at[i]))
			return (struct span){ 0 };
	if (*at == '=' || (*at == '$' && at[1] != '{') || !(is_bearer || is_query || judge_key(text, length)))
		return (struct span){ 0 };
	size_t size = strcspn(at, stops);
	cleanup_free char *value = xstrndup(at, size);
	/* Prose has "the token: see below", too. */
	bool is_sure = (is_assigned && !is_query) || (is_quoted && is_joined) ||
		       (ends_in(text, length, "authorization") && size >= SHORTEST_KEY) ||
		       (size >= (is_query ? SHORTEST_TOKEN : SHORTEST_KEY) && strpbrk(value, "0123456789"));
	bool is_secret = is_bearer || is_query ? judge_setting("token", strlen("token"), value)
					       : judge_setting(text, length, value);

	return (struct span){ (size_t)(at - text), is_sure && is_secret ? size : 0, WITHHELD };
}

static struct span span_at(const char *text, size_t word)
{
	if (*text == ':' && str_starts(text, "://"))
		return in_url(text);
	if (!word)
		return (struct span){ 0 };
	if (*text == '-' && str_starts(text, "-----BEGIN "))
		return in_armour(text);
	if (secret_is_token(text, word))
		return (struct span){ 0, word, WITHHELD };
	return text[word] == ':' && text[word + 1] == '/' ? (struct span){ 0 } : after_name(text, word);
}

bool judge_text(const char *text, struct buf *clean)
{
	const char *copied = text, *start = text;

	while (*text) {
		/* In "${NAME:-sk-...}" the dash is no part of the word. */
		size_t word = *text == '-' && text > start && text[-1] == ':' ? 0 : secret_word_length(text);
		struct span span = span_at(text, word);

		if (!span.length) {
			text += word ? word : 1;
			continue;
		}
		if (!clean)
			return true;
		buf_add(clean, copied, (size_t)(text - copied) + span.lead);
		buf_puts(clean, span.replacement);
		copied = text += span.lead + span.length;
	}
	if (clean)
		buf_puts(clean, copied);
	return copied != start;
}

bool judge_holds_secret(const char *text)
{
	return judge_text(text, NULL);
}

/* Git takes a setting from a pair of variables, of which the other has the name. */
static bool is_git_secret(const char *variable, size_t length)
{
	const size_t prefix = strlen("GIT_CONFIG_VALUE_");

	if (!str_starts(variable, "GIT_CONFIG_VALUE_"))
		return false;
	cleanup_free char *other = xformat("GIT_CONFIG_KEY_%.*s", (int)(length - prefix), variable + prefix);
	const char *key = getenv(other), *dot = key ? strrchr(key, '.') : NULL;

	return dot && judge_setting(dot + 1, strlen(dot + 1), variable + length + 1);
}

bool secret_is_variable(const char *variable)
{
	size_t length = strcspn(variable, "=");

	return secret_is_name(variable, length) ||
	       (variable[length] &&
		(judge_holds_secret(variable + length + 1) || is_git_secret(variable, length)));
}
