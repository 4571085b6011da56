/* Keeps secrets that are on a command line out of the logs. */
#include <string.h>

#include "box/sandbox.h"
#include "secrets.h"

#define REDACTED "[hidden]"
/* A shorter value, such as "1" or "true", turns up in commands by chance. */
#define SHORTEST_VALUE 5

/* Whether a secret follows the word: "API_KEY=", "--password ", "X-Api-Key: ", "Bearer ". */
static bool announces_secret(const char *word, size_t length)
{
	if (length && strchr("=:", word[length]) && word[length])
		return secret_is_name(word, length) || str_starts(word, "key=");
	if (word[length] && word[length] != ' ')
		return false;
	return (*word == '-' && secret_is_name(word, length)) || str_starts(word, "Bearer ") ||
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
		size_t length = secret_word_length(text);

		if (str_starts(text, "://") && secret_login_length(text + 3)) {
			buf_puts(&out, "://" REDACTED);
			text += 3 + secret_login_length(text + 3);
		} else if (secret_is_token(text, length)) {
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

void sandbox_redact(const struct strv *argv, const struct strv *values, struct strv *safe)
{
	bool announced = false;

	strv_each (arg, argv) {
		cleanup_free char *known = redact_known(*arg, values);
		size_t length = secret_word_length(*arg);

		strv_add_owned(safe, announced ? xstrdup(REDACTED) : redact_shapes(known));
		announced = !(*arg)[length] && announces_secret(*arg, length);
	}
}

void secret_add_values(char *const *variables, struct strv *values)
{
	for (; variables && *variables; variables++)
		if (strchr(*variables, '=') && secret_is_variable(*variables))
			strv_add_unique(values, strchr(*variables, '=') + 1);
}
