/* Makes a box's cgroup, and writes and reads its files. */
#include "cgroup.h"

#include <errno.h>
#include <fcntl.h>
#include <sched.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "../state.h"
#include "box/fs.h"
#include "box/proc.h"
#include "box/sandbox.h"
#include "place.h"

#define CPU_PERIOD_US 100000
#define LINK_NAME "cgroup"
#define REMOVAL_TRIES 100

static int put(const char *cgroup, const char *file, const char *text, struct error *err)
{
	cleanup_free char *path = path_join(cgroup, file);

	return fs_write_setting(path, text) < 0 ? error_sys(err, "cannot write '%s' to %s", text, path) : 0;
}

static int put_limit(const char *cgroup, enum limit which, uint64_t value, struct error *err)
{
	cleanup_free char *file = xformat("%s.max", place_controller(which));
	cleanup_free char *text =
		!value ? xstrdup("max")
		: which == LIMIT_CPUS
			? xformat("%llu %d", (unsigned long long)value * CPU_PERIOD_US / ONE_CPU,
				  CPU_PERIOD_US)
			: xformat("%llu", (unsigned long long)value);

	if (!value && !fs_exists_in(cgroup, file))
		return 0;
	if (which == LIMIT_MEMORY && fs_exists_in(cgroup, "memory.swap.max") &&
	    put(cgroup, "memory.swap.max", value ? "0" : "max", err) < 0)
		return -1;
	return put(cgroup, file, text, err);
}

static int put_limits(const char *cgroup, const struct limits *limits, struct error *err)
{
	limits_each(which) if (place_controller(which) &&
			       put_limit(cgroup, which, limits->of[which], err) <
				       0) return error_wrap(err, "cannot enforce --%s", limit_name(which));
	return 0;
}

static int make_dir(const char *path, struct error *err)
{
	return mkdir(path, 0755) < 0 ? error_sys(err, "cannot make the cgroup %s", path) : 0;
}

/* A cgroup that passes controllers on can hold no process, so we move to one beside the box's. */
static char *divide_scope(const char *unit, struct error *err)
{
	cleanup_free char *scope = systemd_enter_scope(unit, err);
	cleanup_free char *own = scope ? path_join(scope, "init") : NULL;

	if (!own || make_dir(own, err) < 0 || put(own, "cgroup.procs", "0", err) < 0)
		return NULL;
	/* All that can be had, as `box set` may want one later. One that is needed is missed soon enough. */
	limits_each(which)
	{
		cleanup_free char *change =
			place_controller(which) ? xformat("+%s", place_controller(which)) : NULL;

		if (change)
			put(scope, "cgroup.subtree_control", change, &(struct error){ 0 });
	}
	return path_join(scope, "box");
}

struct keeping {
	const char *run_dir;
	const char *cgroup; /* to remove, or NULL if systemd does */
};

/*
 * The keeper stays in the caller's login for as long as the box is live. Without it that login would be empty
 * after a logout, and systemd would stop the user's manager with all its scopes.
 */
static void keep(void *context)
{
	const struct keeping *keeping = context;

	sandbox_wait(keeping->run_dir, &(struct error){ 0 });
	/* The processes of an init that was killed take a moment to go. */
	for (int i = 0; keeping->cgroup && i < REMOVAL_TRIES && rmdir(keeping->cgroup) < 0 && errno == EBUSY;
	     i++)
		usleep(100000);
}

static int open_procs(const char *cgroup, int *fd, struct error *err)
{
	cleanup_free char *path = path_join(cgroup, "cgroup.procs");

	*fd = open(path, O_WRONLY | O_CLOEXEC);
	return *fd < 0 ? error_sys(err, "cannot open %s", path) : 0;
}

static int open_all(struct cgroup *cgroup, const char *run_dir, struct error *err)
{
	cleanup_free char *own = place_own_cgroup(err), *link = path_join(run_dir, LINK_NAME);

	if (!own || open_procs(own, &cgroup->exit, err) < 0 ||
	    open_procs(cgroup->path, &cgroup->entrance, err) < 0)
		return -1;
	cgroup->dir = open(cgroup->path, O_PATH | O_DIRECTORY | O_CLOEXEC);
	if (cgroup->dir < 0)
		return error_sys(err, "cannot open %s", cgroup->path);
	unlink(link);
	return symlink(cgroup->path, link) < 0 ? error_sys(err, "cannot write %s", link) : 0;
}

int cgroup_make(struct cgroup *cgroup, const char *name, const char *run_dir, const struct limits *limits,
		struct error *err)
{
	cleanup_place struct place place = { 0 };
	cleanup_free char *unit = xformat("box-%.64s-%d-%llx", name, (int)getpid(), (long long)proc_now_ms());

	if (place_find(limits, &place, err) < 0) {
		limits_check(limits, err);
		return -1;
	}
	cgroup->path = place.by_systemd ? NULL : path_join(place.path, unit);
	proc_background(keep, &(struct keeping){ run_dir, cgroup->path });
	if (place.by_systemd && !(cgroup->path = divide_scope(unit, err)))
		return error_wrap(err, "cannot enforce the box's limits");
	/* With none below it, a command can always join it, and one call removes it. */
	if (make_dir(cgroup->path, err) < 0 || put(cgroup->path, "cgroup.max.descendants", "0", err) < 0 ||
	    open_all(cgroup, run_dir, err) < 0)
		return error_wrap(err, "cannot enforce the box's limits");
	return put_limits(cgroup->path, limits, err);
}

void cgroup_close(struct cgroup *cgroup)
{
	mem_free_pointer(&cgroup->path);
	fd_close(&cgroup->dir);
	fd_close(&cgroup->entrance);
	fd_close(&cgroup->exit);
}

int cgroup_change(const char *run_dir, const struct limits *limits, struct error *err)
{
	cleanup_free char *link = path_join(run_dir, LINK_NAME);
	cleanup_close int dir = open(link, O_PATH | O_DIRECTORY | O_CLOEXEC);
	uint64_t used = cgroup_memory_used(dir), wanted = limits->of[LIMIT_MEMORY];

	/* The kernel would end programs until it fits. */
	if (wanted && used != USE_UNKNOWN && used > wanted && wanted < cgroup_number(dir, "memory.max", "")) {
		cleanup_free char *size = limit_format(LIMIT_MEMORY, used);

		error_set(err, "the box uses %s of memory now, which is more than that limit", size);
		return error_hint(err, "Nothing was changed. Give it more, or end it first with 'box stop'.");
	}
	return put_limits(link, limits, err) < 0 && sandbox_is_live(run_dir) ? -1 : 0;
}

int cgroup_join(int procs)
{
	return fs_write_all(procs, "0", 1);
}

int cgroup_make_namespace(int entrance, int exit, struct error *err)
{
	if (cgroup_join(entrance) < 0 || unshare(CLONE_NEWCGROUP) < 0 || cgroup_join(exit) < 0)
		return error_sys(err, "cannot put the box in its cgroup");
	return 0;
}

uint64_t cgroup_number(int dir, const char *file, const char *key)
{
	cleanup_buf struct buf text = { 0 };
	cleanup_free char *start = xformat("\n%s%s", key, *key ? " " : "");
	char *end;

	buf_puts(&text, "\n");
	if (dir < 0 || fs_read_beneath(dir, file, SIZE_MAX, &text) < 0)
		return USE_UNKNOWN;
	const char *line = strstr(text.data, start);

	if (!line)
		return USE_UNKNOWN;
	uint64_t number = strtoull(line + strlen(start), &end, 10);

	return end == line + strlen(start) ? USE_UNKNOWN : number;
}

uint64_t cgroup_memory_used(int dir)
{
	uint64_t all = cgroup_number(dir, "memory.current", "");
	uint64_t cached = cgroup_number(dir, "memory.stat", "active_file") +
			  cgroup_number(dir, "memory.stat", "inactive_file");

	return all == USE_UNKNOWN ? all : all > cached ? all - cached : 0;
}
