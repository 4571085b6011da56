/* Options that exclude each other. */
#include <string.h>

#include "box/config.h"

/* A side is a setting as it is stored, or KEY= for any value of that key. */
static const struct conflict {
	const char *one, *other, *reason;
} conflicts[] = {
	{ "root=true", "allow-exec=",
	  "root could put any program at an allowed path, and containers need to mount, which that rule forbids" },
};

static bool is_set(const struct options *options, const char *side)
{
	strv_each (setting, &options->settings)
		if (str_ends(side, "=") ? str_starts(*setting, side) : str_equal(*setting, side))
			return true;
	return false;
}

static char *key_of(const char *side)
{
	return xstrndup(side, strcspn(side, "="));
}

static char *flag_of(const char *side)
{
	cleanup_free char *key = key_of(side);
	const char *value = side + strlen(key) + 1;

	return *value && !str_equal(value, "true") ? xformat("--%s %s", key, value) : xformat("--%s", key);
}

int options_check_together(const struct options *options, struct error *err)
{
	array_each (conflict, conflicts, COUNT(conflicts)) {
		if (!is_set(options, conflict->one) || !is_set(options, conflict->other))
			continue;
		cleanup_free char *one = flag_of(conflict->one), *other = flag_of(conflict->other);
		cleanup_free char *one_key = key_of(conflict->one), *other_key = key_of(conflict->other);

		error_usage(err, "%s and %s exclude each other: %s", one, other, conflict->reason);
		return error_hint(
			err,
			"Leave one out. '--unset %s' or '--unset %s' takes back one from the box or the config.",
			one_key, other_key);
	}
	return 0;
}
