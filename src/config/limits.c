/* The values of limits, as people write them. */
#include <stdlib.h>
#include <string.h>

#include "box/config.h"

#define DIGITS "0123456789"
#define UNITS "KMGT"
#define MEGA (UINT64_C(1) << 20)
#define MOST_BYTES (UINT64_C(1) << 50)

static const struct scale {
	const char *name, *example;
	uint64_t least, most;
} scales[LIMITS] = {
	[LIMIT_MEMORY] = { "memory", "a size, such as 512M or 4G", 16 * MEGA, MOST_BYTES },
	[LIMIT_CPUS] = { "cpus", "a number of processors, such as 1.5", ONE_CPU / 100,
			 UINT64_C(10000) * ONE_CPU },
	[LIMIT_PIDS] = { "pids", "a whole number, such as 2000", 8, 4000000 },
	[LIMIT_DISK] = { "disk", "a size, such as 500M or 20G", MEGA, MOST_BYTES },
};

const char *limit_name(enum limit which)
{
	return scales[which].name;
}

enum limit limit_find(const char *name)
{
	enum limit which = 0;

	while (which < LIMITS && !str_equal(scales[which].name, name))
		which++;
	return which;
}

bool limits_any(const struct limits *limits)
{
	limits_each(which) if (limits->of[which]) return true;
	return false;
}

/* G, GB, Gi and GiB are all the same, in either case. 0 for what is no unit. */
static double size_unit(const char *text)
{
	static const char *const endings[] = { "", "B", "i", "iB" };

	text += *text == ' ' && text[1];
	if (!*text || strcasecmp(text, "B") == 0)
		return 1;
	for (size_t power = 0; UNITS[power]; power++)
		array_each (ending, endings, COUNT(endings))
			if (strncasecmp(text, &UNITS[power], 1) == 0 && strcasecmp(text + 1, *ending) == 0)
				return (double)(UINT64_C(1024) << (10 * power));
	return 0;
}

int limit_parse(enum limit which, const char *text, uint64_t *value, struct error *err)
{
	const struct scale *scale = &scales[which];
	cleanup_free char *number = xstrndup(text, strspn(text, which == LIMIT_PIDS ? DIGITS : DIGITS "."));
	const char *rest = text + strlen(number);
	double unit = which == LIMIT_CPUS ? !*rest * ONE_CPU : which == LIMIT_PIDS ? !*rest : size_unit(rest);
	char *end;
	double amount = strtod(number, &end) * unit + 0.5;

	if (str_equal(text, "none")) {
		*value = 0;
		return 0;
	}
	if (end == number || *end || unit == 0) {
		error_usage(err, "'%s' is not a value of %s: it takes %s", text, scale->name, scale->example);
	} else if (amount < (double)scale->least || amount >= (double)scale->most + 1) {
		cleanup_free char *least = limit_format(which, scale->least),
				  *most = limit_format(which, scale->most);

		error_usage(err, "%s takes %s, from %s to %s, and not %s", scale->name, scale->example, least,
			    most, text);
	} else {
		*value = (uint64_t)amount;
		return 0;
	}
	return error_hint(err, "For no limit, say 'none'.");
}

char *limit_format(enum limit which, uint64_t value)
{
	double size = (double)value / 1024;
	size_t power = 0;

	if (which == LIMIT_CPUS)
		return xformat("%g", (double)value / ONE_CPU);
	if (which == LIMIT_PIDS)
		return xformat("%llu", (unsigned long long)value);
	for (; size >= 1024 && UNITS[power + 1]; power++)
		size /= 1024;
	return xformat("%.*g%c", size < 999 ? 3 : 4, size < 0.1 ? 0 : size, UNITS[power]);
}
