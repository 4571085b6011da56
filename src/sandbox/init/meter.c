#include "meter.h"

#include <errno.h>
#include <string.h>

#include "../kernel.h"
#include "../limits/cgroup.h"
#include "box/logs.h"
#include "box/proc.h"

#define DISK_TICK_US 20000
#define SAMPLE_MS 1000

int meter_open(struct meter *meter, const struct orders *orders, const char *log_dir, struct error *err)
{
	const int *fds = orders->settings.fds;

	*meter = (struct meter){ .lock = PTHREAD_MUTEX_INITIALIZER,
				 .state = { fds[FD_RUN_DIR], fds[FD_LIVE] },
				 .log_dir = log_dir,
				 .file = -1,
				 .cgroup = fds[FD_CGROUP],
				 .entrance = fds[FD_CGROUP_ENTRANCE] };
	return disk_open(&meter->disk, &orders->kept_dirs, err);
}

static void note_hit(struct meter *meter, enum limit which)
{
	struct limit_hit *hit = &meter->usage.use.hits[which];

	*hit = (struct limit_hit){ usage_now_ms(), meter->limits.of[which] };
	if (!usage_is_news(which, hit->time_ms, meter->logged_ms[which]))
		return;
	cleanup_free char *summary = limit_describe_hit(which, hit);

	meter->logged_ms[which] = hit->time_ms;
	log_append(meter->log_dir, "events",
		   json_pack("{s:s, s:s, s:s}", "event", "limit", "limit", limit_name(which), "summary",
			     summary));
}

/* `count` is the kernel's, of how often the limit has acted. */
static void follow(struct meter *meter, enum limit which, uint64_t *seen, uint64_t count)
{
	if (count == USE_UNKNOWN)
		return;
	if (count > *seen && meter->limits.of[which])
		note_hit(meter, which);
	*seen = count;
}

static void follow_events(struct meter *meter)
{
	/* The kills also count those of a host that has itself run out of memory. */
	if (cgroup_number(meter->cgroup, "memory.events", "oom"))
		follow(meter, LIMIT_MEMORY, &meter->kills,
		       cgroup_number(meter->cgroup, "memory.events", "oom_kill"));
	follow(meter, LIMIT_PIDS, &meter->refusals, cgroup_number(meter->cgroup, "pids.events", "max"));
}

static void sample(struct meter *meter)
{
	uint64_t *used = meter->usage.use.used,
		 cpu_us = cgroup_number(meter->cgroup, "cpu.stat", "usage_usec");
	int64_t now = proc_now_ms(), passed = now - meter->sampled_at;

	used[LIMIT_MEMORY] = cgroup_memory_used(meter->cgroup);
	used[LIMIT_PIDS] = cgroup_number(meter->cgroup, "pids.current", "");
	used[LIMIT_CPUS] = cpu_us == USE_UNKNOWN
				   ? USE_UNKNOWN
				   : (cpu_us - meter->cpu_us) * ONE_CPU / ((uint64_t)passed * 1000);
	meter->cpu_us = cpu_us;
	meter->sampled_at = now;
	follow_events(meter);
}

static void publish(struct meter *meter)
{
	struct usage *usage = &meter->usage;
	bool watches = meter->limits.of[LIMIT_DISK];

	usage->use.used[LIMIT_DISK] = watches ? disk_used(&meter->disk) : USE_UNKNOWN;
	usage->kept = watches ? meter->disk.kept : USE_UNKNOWN;
	if (memcmp(usage, &meter->written, sizeof(*usage)) != 0 &&
	    pwrite(meter->file, usage, sizeof(*usage), 0) == sizeof(*usage))
		meter->written = *usage;
}

/* Which program is to blame cannot be told, and any that goes on could be the one. */
static bool enforce_disk(struct meter *meter, bool now)
{
	uint64_t limit = meter->limits.of[LIMIT_DISK];

	if (!limit || !disk_is_overrun(&meter->disk, limit, now))
		return false;
	kill(-1, SIGKILL);
	note_hit(meter, LIMIT_DISK);
	/* A write that was under way may yet finish. */
	meter->disk.ceiling = UINT64_MAX;
	return true;
}

__attribute__((noreturn)) static void *run(void *context)
{
	struct meter *meter = context;

	for (;;) {
		pthread_mutex_lock(&meter->lock);
		bool is_due = proc_now_ms() - meter->sampled_at >= SAMPLE_MS;
		useconds_t rest = meter->limits.of[LIMIT_DISK] ? DISK_TICK_US : SAMPLE_MS * 1000 / 4;

		if (is_due)
			sample(meter);
		if (enforce_disk(meter, false) || is_due)
			publish(meter);
		pthread_mutex_unlock(&meter->lock);
		usleep(rest);
	}
}

static int start(struct meter *meter, struct error *err)
{
	pthread_t thread;

	usage_read(meter->state.dir, USAGE_FILE, &meter->usage);
	meter->usage.init = run_state_signer(&meter->state);
	meter->usage.started_ms = usage_now_ms();
	meter->usage.has_cgroup = meter->cgroup >= 0;
	meter->file = openat(meter->state.dir, USAGE_FILE, O_WRONLY | O_CREAT | O_CLOEXEC, 0600);
	if (meter->file < 0)
		return error_sys(err, "cannot note what the box uses");
	sample(meter);
	errno = pthread_create(&thread, NULL, run, meter);
	meter->running = !errno;
	return meter->running ? 0 : error_sys(err, "cannot watch what the box uses");
}

/*
 * Files in /tmp count as memory, and no kill frees them. At half of it a write fails, and the programs live.
 * The limit holds even where this is refused.
 */
static void fit_scratch(int scratch, uint64_t memory)
{
	cleanup_close int context = (int)syscall(SYS_fspick, scratch, "", FSPICK_CLOEXEC | FSPICK_EMPTY_PATH);
	uint64_t all = (uint64_t)sysconf(_SC_PHYS_PAGES) * (uint64_t)getpagesize();
	cleanup_free char *size =
		xformat("%llu", (unsigned long long)(memory && memory < all ? memory : all) / 2);

	if (context >= 0 && sys_fsconfig(context, FSCONFIG_SET_STRING, "size", size) == 0)
		sys_fsconfig(context, FSCONFIG_CMD_RECONFIGURE, NULL, NULL);
}

int meter_set(struct meter *meter, const struct limits *limits, struct error *err)
{
	if (!meter->running && !limits_any(limits))
		return 0;
	pthread_mutex_lock(&meter->lock);
	int result = meter->running ? 0 : start(meter, err);

	if (meter->cgroup >= 0 && limits->of[LIMIT_MEMORY] != meter->limits.of[LIMIT_MEMORY])
		fit_scratch(meter->disk.scratch, limits->of[LIMIT_MEMORY]);
	if (limits->of[LIMIT_DISK] && limits->of[LIMIT_DISK] != meter->limits.of[LIMIT_DISK])
		disk_begin(&meter->disk, limits->of[LIMIT_DISK]);
	meter->limits = *limits;
	publish(meter);
	pthread_mutex_unlock(&meter->lock);
	return result;
}

int meter_reload(struct meter *meter, struct error *err)
{
	cleanup_close int file = openat(meter->state.dir, LIMITS_FILE, O_RDONLY | O_CLOEXEC);
	struct limits limits;

	if (file < 0 || read(file, &limits, sizeof(limits)) != sizeof(limits))
		return error_sys(err, "cannot read the box's new limits");
	return meter_set(meter, &limits, err);
}

int meter_confine(const struct meter *meter)
{
	return meter->entrance < 0 ? 0 : cgroup_join(meter->entrance);
}

bool meter_settle(struct meter *meter, int64_t began_ms)
{
	if (!meter->running)
		return false;
	pthread_mutex_lock(&meter->lock);
	follow_events(meter);
	enforce_disk(meter, true);
	bool ended = meter->usage.use.hits[LIMIT_DISK].time_ms >= began_ms;

	publish(meter);
	pthread_mutex_unlock(&meter->lock);
	return ended;
}

void meter_stop(struct meter *meter)
{
	if (meter->running)
		pthread_mutex_lock(&meter->lock);
}
