/* Keeps secrets that were typed on a command line out of the log. */
#include <string.h>

#include "box/launch.h"

#define MARK "[hidden]"
#define WORD_ENDS " \t\n'\"&;"
/* A shorter value, such as "1" or "true", turns up in commands by chance. */
#define SHORTEST_SECRET 6

/* What follows one of these, to the end of the word, is taken for a secret. */
static const char *const lead_ins[] = {
	"token=", "key=", "secret=", "password=", "passwd=", "bearer ", "authorization: basic ",
};
/* The argument after an option that ends like this is one too. */
static const char *const option_ends[] = { "-token", "-key", "-secret", "-password" };

/* The length of the password in "://user:password@" if one starts at `at`, else 0. */
static size_t url_password(const char *text, const char *at)
{
	if (at == text || at[-1] != ':' || *at == '/')
		return 0;
	const char *slash = memrchr(text, '/', (size_t)(at - text));
	size_t length = strcspn(at, "@/ \t\n");

	return slash && slash - text >= 2 && str_starts(slash - 2, "://") && at[length] == '@' ? length : 0;
}

static size_t secret_length(const char *text, const char *at, const struct strv *secrets)
{
	size_t before = (size_t)(at - text);

	strv_each (secret, secrets)
		if (**secret == *at && strlen(*secret) >= SHORTEST_SECRET && str_starts(at, *secret))
			return strlen(*secret);
	array_each (lead_in, lead_ins, COUNT(lead_ins)) {
		size_t length = strlen(*lead_in);

		if (before < length || strncasecmp(at - length, *lead_in, length) != 0)
			continue;
		const char *closing = *at == '"' || *at == '\'' ? strchr(at + 1, *at) : NULL;

		return closing ? (size_t)(closing + 1 - at) : strcspn(at, WORD_ENDS);
	}
	return url_password(text, at);
}

static char *redact(const char *text, const struct strv *secrets)
{
	cleanup_buf struct buf out = { 0 };

	for (const char *at = text; *at;) {
		size_t length = secret_length(text, at, secrets);

		if (length)
			buf_puts(&out, MARK);
		else
			buf_add(&out, at, 1);
		at += length ? length : 1;
	}
	return buf_take(&out);
}

static bool takes_secret(const char *argument)
{
	array_each (end, option_ends, COUNT(option_ends))
		if (*argument == '-' && str_ends(argument, *end))
			return true;
	return false;
}

void launch_redact(const struct strv *argv, const struct strv *secrets, struct strv *redacted)
{
	for (size_t i = 0; i < argv->count; i++) {
		if (i > 0 && takes_secret(argv->items[i - 1]))
			strv_add(redacted, MARK);
		else
			strv_add_owned(redacted, redact(argv->items[i], secrets));
	}
}
