/* What is in a login: its refresh tokens, and when its access token expires. */
#include <string.h>

#include "box/agent.h"

static const char *const refresh_fields[] = { "refresh", "refreshToken", "refresh_token" };
static const char *const expiry_fields[] = { "expires", "expiresAt", "expires_at", "expiry_date" };

/* No time in seconds is this late, and no time in milliseconds this early. */
#define MILLISECONDS_FROM 1e11

static bool is_any(const char *field, const char *const *names, size_t count)
{
	for (size_t i = 0; i < count; i++)
		if (strcasecmp(field, names[i]) == 0)
			return true;
	return false;
}

/* Emptied rather than removed: some agents refuse a login that lacks a field. */
static void empty(json_t *value)
{
	json_string_set(value, "");
	json_object_clear(value);
	json_array_clear(value);
}

void agent_strip_login(json_t *login, const struct strv *withhold)
{
	const char *field;
	json_t *value;
	size_t i;

	json_array_foreach (login, i, value)
		agent_strip_login(value, withhold);
	json_object_foreach (login, field, value) {
		if (is_any(field, refresh_fields, COUNT(refresh_fields)) || strv_has(withhold, field))
			empty(value);
		else
			agent_strip_login(value, withhold);
	}
}

/* The claims of a JSON Web Token are its second part, in URL-safe base 64. */
static json_t *token_claims(const char *token)
{
	static const char digits[] = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789-_";
	cleanup_buf struct buf text = { 0 };
	const char *at = token ? strchr(token, '.') : NULL;
	unsigned bits = 0, count = 0;

	while (at && *++at && strchr(digits, *at)) {
		bits = bits << 6 | (unsigned)(strchr(digits, *at) - digits);
		count += 6;
		if (count >= 8) {
			count -= 8;
			buf_add(&text, &(unsigned char){ (unsigned char)(bits >> count) }, 1);
		}
	}
	return json_loads(buf_text(&text), 0, NULL);
}

static int64_t unix_time(const json_t *number)
{
	double value = json_number_value(number);

	if (value >= MILLISECONDS_FROM)
		value /= 1000;
	return value > 0 && value < MILLISECONDS_FROM ? (int64_t)value : 0;
}

static int64_t field_expiry(const char *field, json_t *value)
{
	if (is_any(field, expiry_fields, COUNT(expiry_fields)))
		return unix_time(value);
	if (!str_equal(field, "access_token"))
		return agent_login_expiry(value);
	cleanup_json json_t *claims = token_claims(json_string_value(value));

	return unix_time(json_object_get(claims, "exp"));
}

int64_t agent_login_expiry(json_t *login)
{
	const char *field;
	json_t *value;
	int64_t first = 0;

	json_object_foreach (login, field, value) {
		int64_t expiry = field_expiry(field, value);

		if (expiry && (!first || expiry < first))
			first = expiry;
	}
	return first;
}
