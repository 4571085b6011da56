#include "box/git_env.h"

#include "box/proc.h"

#define MOST_GIVEN 10000

static int count_settings(const struct strv *env)
{
	const char *given = proc_env_value(env, "GIT_CONFIG_COUNT");
	long long count;

	return given && str_to_number(given, 0, INT32_MAX - 1, &count) ? (int)count : 0;
}

static void set(struct strv *env, int index, const char *key, const char *value)
{
	cleanup_free char *key_change = xformat("GIT_CONFIG_KEY_%d=%s", index, key);
	cleanup_free char *value_change = xformat("GIT_CONFIG_VALUE_%d=%s", index, value);

	proc_env_change(env, key_change);
	proc_env_change(env, value_change);
}

void git_env_add(struct strv *env, const char *key, const char *value)
{
	int count = count_settings(env);
	cleanup_free char *total = xformat("GIT_CONFIG_COUNT=%d", count + 1);

	set(env, count, key, value);
	proc_env_change(env, total);
}

void git_env_fill_gaps(struct strv *env)
{
	if (count_settings(env) > MOST_GIVEN)
		proc_env_change(env, "GIT_CONFIG_COUNT");
	for (int i = 0, count = count_settings(env); i < count; i++) {
		cleanup_free char *key = xformat("GIT_CONFIG_KEY_%d", i);
		cleanup_free char *value = xformat("GIT_CONFIG_VALUE_%d", i);

		if (!proc_env_value(env, key) || !proc_env_value(env, value))
			set(env, i, "box.withheld", "true");
	}
}
