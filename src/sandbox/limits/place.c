/* Finds where the user may make a cgroup, or says what the machine lacks. */
#include "place.h"

#include <fcntl.h>
#include <linux/magic.h>
#include <mntent.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/statfs.h>
#include <sys/sysinfo.h>
#include <unistd.h>

#include "box/fs.h"

const char *place_controller(enum limit which)
{
	static const char *const names[LIMITS] = {
		[LIMIT_MEMORY] = "memory",
		[LIMIT_CPUS] = "cpu",
		[LIMIT_PIDS] = "pids",
	};

	return names[which];
}

bool cgroup_is_needed(const struct limits *limits)
{
	limits_each(which) if (limits->of[which] && place_controller(which)) return true;
	return false;
}

static bool has_nsdelegate(void)
{
	FILE *mounts = setmntent("/proc/self/mounts", "re");
	bool found = false;

	for (const struct mntent *mount; mounts && !found && (mount = getmntent(mounts));)
		found = str_equal(mount->mnt_type, "cgroup2") && hasmntopt(mount, "nsdelegate");
	if (mounts)
		endmntent(mounts);
	return found;
}

static int check_hierarchy(struct error *err)
{
	struct statfs fs;

	if (statfs(CGROUP_ROOT, &fs) < 0 || fs.f_type != CGROUP2_SUPER_MAGIC) {
		error_set(err, "this machine has no cgroup v2 at " CGROUP_ROOT);
		return error_hint(err,
				  "Boot it with systemd.unified_cgroup_hierarchy=1 or, without systemd, with "
				  "cgroup_no_v1=all and cgroup2 mounted there.");
	}
	if (has_nsdelegate())
		return 0;
	error_set(err, CGROUP_ROOT " is mounted without nsdelegate, so a box could lift its own limits");
	return error_hint(err, "As root: mount -o remount,nsdelegate " CGROUP_ROOT);
}

/* The first controller that these limits need and that is not listed in the file, or NULL. */
static const char *lacking_controller(const char *cgroup, const char *file, const struct limits *limits)
{
	cleanup_free char *path = path_join(cgroup, file);
	cleanup_buf struct buf text = { 0 };
	cleanup_strv struct strv names = { 0 };

	fs_read_file(AT_FDCWD, path, &text, &(struct error){ 0 });
	strv_split(&names, buf_text(&text), " \n");
	limits_each(which) if (limits->of[which] && place_controller(which) &&
			       !strv_has(&names, place_controller(which))) return place_controller(which);
	return NULL;
}

static char *find_manager(const struct limits *limits, struct error *err)
{
	cleanup_free char *manager = systemd_manager_cgroup(err);
	const char *lacking = manager ? lacking_controller(manager, "cgroup.controllers", limits) : NULL;

	if (!lacking)
		return mem_take(&manager);
	error_set(err, "systemd does not delegate the %s controller to you", lacking);
	error_hint(err,
		   "Run 'sudo systemctl edit user@.service', add 'Delegate=cpu memory pids' under [Service], "
		   "and log in again.");
	return NULL;
}

static bool may_write(const char *cgroup)
{
	cleanup_free char *procs = path_join(cgroup, "cgroup.procs");

	return access(cgroup, W_OK) == 0 && access(procs, W_OK) == 0;
}

/* The nearest at or above our own. To move a process between two, one must own all that lie between. */
static char *find_delegated(const struct limits *limits, struct error *err)
{
	cleanup_free char *cgroup = place_own_cgroup(err);

	if (!cgroup)
		return NULL;
	while (path_below(cgroup, CGROUP_ROOT) && may_write(cgroup)) {
		if (!lacking_controller(cgroup, "cgroup.subtree_control", limits))
			return mem_take(&cgroup);
		char *parent = path_dir(cgroup);

		free(cgroup);
		cgroup = parent;
	}
	error_set(err, "systemd does not run here, and no cgroup with that controller is delegated to you");
	error_hint(err,
		   "Have root give you a cgroup with '+cpu +memory +pids' in its cgroup.subtree_control, and "
		   "move your shell to one below it.");
	return NULL;
}

/* Swap is no way round a limit on memory. */
static int check_swap(const char *cgroup, struct error *err)
{
	struct sysinfo machine;

	if (sysinfo(&machine) < 0 || !machine.totalswap || !fs_exists_in(cgroup, "memory.max") ||
	    fs_exists_in(cgroup, "memory.swap.max"))
		return 0;
	error_set(err, "the kernel does not count a cgroup's swap");
	return error_hint(err, "Boot it with swapaccount=1, or turn swap off.");
}

int place_find(const struct limits *limits, struct place *place, struct error *err)
{
	bool has_systemd = systemd_runs();

	if (check_hierarchy(err) < 0)
		return -1;
	place->path = has_systemd ? find_manager(limits, err) : NULL;
	place->by_systemd = place->path != NULL;
	/* A system service has no manager of its own, but may have been given a cgroup. */
	if (!place->path && !(has_systemd && geteuid() == 0))
		place->path = find_delegated(limits, has_systemd ? &(struct error){ 0 } : err);
	if (!place->path)
		return -1;
	return limits->of[LIMIT_MEMORY] ? check_swap(place->path, err) : 0;
}

void place_free(struct place *place)
{
	mem_free_pointer(&place->path);
}

int limits_probe(enum limit which, struct error *err)
{
	cleanup_place struct place place = { 0 };
	struct limits only = { 0 };

	only.of[which] = 1;
	return cgroup_is_needed(&only) ? place_find(&only, &place, err) : 0;
}

int limits_check(const struct limits *limits, struct error *err)
{
	cleanup_place struct place place = { 0 };

	if (!cgroup_is_needed(limits) || place_find(limits, &place, err) == 0)
		return 0;
	limits_each(which)
	{
		if (!limits->of[which] || limits_probe(which, err) == 0)
			continue;
		cleanup_free char *fix = xstrdup(err->hint);

		error_hint(err, "%s%sTo go without the limit, give 'box new' or 'box set' --%s none.", fix,
			   *fix ? "\n" : "", limit_name(which));
		return error_wrap(err, "cannot enforce --%s", limit_name(which));
	}
	return -1;
}
