/* Reads what init has measured. */
#include "usage.h"

#include <fcntl.h>
#include <time.h>
#include <unistd.h>

#include "../state.h"

#define REFUSALS_APART_MS 60000

bool usage_read(int dir, const char *path, struct usage *usage)
{
	cleanup_close int fd = openat(dir, path, O_RDONLY | O_CLOEXEC);

	if (fd >= 0 && read(fd, usage, sizeof(*usage)) == sizeof(*usage) && usage->version == USAGE_VERSION)
		return true;
	*usage = (struct usage){ .version = USAGE_VERSION, .kept = USE_UNKNOWN };
	return false;
}

bool usage_has_cgroup(const char *run_dir)
{
	cleanup_free char *path = path_join(run_dir, USAGE_FILE);
	struct usage usage;

	return usage_read(AT_FDCWD, path, &usage) && usage.has_cgroup &&
	       usage.init == run_state_init_pid(run_dir);
}

int64_t usage_now_ms(void)
{
	struct timespec now;

	clock_gettime(CLOCK_REALTIME, &now);
	return now.tv_sec * INT64_C(1000) + now.tv_nsec / 1000000;
}

bool usage_is_news(enum limit which, int64_t time_ms, int64_t last_told_ms)
{
	return time_ms > last_told_ms + (which == LIMIT_PIDS ? REFUSALS_APART_MS : 0);
}

struct limits_use limits_read_use(const char *run_dir)
{
	cleanup_free char *path = path_join(run_dir, USAGE_FILE);
	struct usage usage;
	bool current = usage_read(AT_FDCWD, path, &usage) && usage.init == run_state_init_pid(run_dir);

	limits_each(which)
	{
		if (!current)
			usage.use.used[which] = which == LIMIT_DISK ? usage.kept : USE_UNKNOWN;
		if (usage.use.hits[which].time_ms < usage.started_ms)
			usage.use.hits[which] = (struct limit_hit){ 0 };
	}
	return usage.use;
}

void limits_forget_use(const char *run_dir)
{
	cleanup_free char *path = path_join(run_dir, USAGE_FILE);

	unlink(path);
}

enum limit limits_last_hit(const struct limits_use *use)
{
	enum limit last = LIMITS;

	limits_each(which) if (use->hits[which].time_ms > (last == LIMITS ? 0 : use->hits[last].time_ms))
		last = which;
	return last;
}

char *limit_describe_hit(enum limit which, const struct limit_hit *hit)
{
	cleanup_free char *value = limit_format(which, hit->value);

	if (which == LIMIT_MEMORY)
		return xformat("the memory limit of %s ended a program", value);
	if (which == LIMIT_PIDS)
		return xformat("the pids limit of %s refused a new process or thread", value);
	return xformat("the disk limit of %s ended the box's programs", value);
}

static json_t *amount_json(enum limit which, uint64_t amount)
{
	if (amount == USE_UNKNOWN)
		return json_null();
	return which == LIMIT_CPUS ? json_real((double)amount / ONE_CPU) : json_integer((json_int_t)amount);
}

static json_t *hit_json(const struct limits_use *use)
{
	enum limit which = limits_last_hit(use);

	if (which == LIMITS)
		return json_null();
	cleanup_free char *summary = limit_describe_hit(which, &use->hits[which]);

	return json_pack("{s:s, s:o, s:s}", "limit", limit_name(which), "time",
			 json_time(use->hits[which].time_ms / 1000), "summary", summary);
}

json_t *limits_json(const struct options *options, const char *run_dir)
{
	if (!limits_any(&options->limits))
		return json_null();
	const struct limits_use use = limits_read_use(run_dir);
	json_t *object = json_object();

	limits_each(which)
	{
		uint64_t value = options->limits.of[which];

		json_object_set_new(object, limit_name(which),
				    !value ? json_null()
					   : json_pack("{s:o, s:o}", "limit", amount_json(which, value),
						       "used", amount_json(which, use.used[which])));
	}
	json_object_set_new(object, "reached", hit_json(&use));
	return object;
}
