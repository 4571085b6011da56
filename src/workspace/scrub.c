/* Takes the credentials out of a git config. */
#include <string.h>
#include <strings.h>

#include "state.h"

static bool is_secret_setting(const char *line)
{
	static const char *const keys[] = { "extraheader", "password", "smtppass", "token", "oauthtoken" };

	line += strspn(line, " \t");
	size_t length = strcspn(line, " \t=\n");

	array_each (key, keys, COUNT(keys))
		if (strlen(*key) == length && strncasecmp(line, *key, length) == 0)
			return true;
	return false;
}

/* Over HTTP a token often stands in the user's place; an SSH user's name is no secret. */
static void add_without_userinfo(struct buf *out, const char *line)
{
	for (const char *scheme_end; (scheme_end = strstr(line, "://"));) {
		const char *host = scheme_end + strlen("://");
		const char *at = memrchr(host, '@', strcspn(host, "/ \t\"\n"));
		bool http = (scheme_end - line >= 4 && strncmp(scheme_end - 4, "http", 4) == 0) ||
			    (scheme_end - line >= 5 && strncmp(scheme_end - 5, "https", 5) == 0);

		buf_add(out, line, (size_t)(host - line));
		line = at && (http || memchr(host, ':', (size_t)(at - host))) ? at + 1 : host;
	}
	buf_puts(out, line);
}

bool mask_scrub_config(const char *config, struct buf *scrubbed)
{
	for (const char *next = config; *next;) {
		size_t length = strcspn(next, "\n");
		cleanup_free char *line = xstrndup(next, length + 1);

		if (!is_secret_setting(line))
			add_without_userinfo(scrubbed, line);
		next += strlen(line);
	}
	return !str_equal(buf_text(scrubbed), config);
}
