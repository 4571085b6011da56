#include "founder.h"

#include <fcntl.h>
#include <stdlib.h>
#include <unistd.h>

#include "../confine/confine.h"
#include "../limits/cgroup.h"
#include "../wire.h"
#include "box/proc.h"

/* All of the caller's environment that init gets: what a build may need to load, and to report its faults. */
static const char *const passed_variables[] = { "LD_LIBRARY_PATH", "ASAN_OPTIONS", "UBSAN_OPTIONS" };

int founder_prepare(struct founder *founder, enum orders_kind kind, struct error *err)
{
	cleanup_free char *path = proc_libexec("box-init", err);

	orders_init(&founder->orders, kind);
	founder->uid = geteuid();
	founder->gid = getegid();
	founder->has_subids =
		subids_are_needed() && subids_find(&founder->orders.settings.ids, &(struct error){ 0 }) == 0;
	if (!path)
		return -1;
	founder->program = realpath(path, NULL);
	return founder->program ? 0 : error_sys(err, "cannot run %s", path);
}

/* Init outlives the command that started it, so it must hold none of its pipes, locks or terminal. */
int founder_leave_caller(struct founder *founder, struct error *err)
{
	int *fds = founder->orders.settings.fds;

	/* Where the caller's standard streams are closed, these may have taken their numbers. */
	array_each (fd, fds, ORDERS_FDS) {
		int moved = *fd < 0 || *fd > STDERR_FILENO ? *fd : fcntl(*fd, F_DUPFD_CLOEXEC, 3);

		if (moved < 0 && *fd >= 0)
			return error_sys(err, "cannot keep the sandbox's files open");
		*fd = moved;
	}
	if (setsid() < 0 || confine_close_others(fds, ORDERS_FDS) < 0)
		return error_sys(err, "cannot close the caller's files");
	int null = open("/dev/null", O_RDWR);

	if (null < 0 || dup2(null, 0) < 0 || dup2(null, 1) < 0 || dup2(null, 2) < 0)
		return error_sys(err, "cannot open /dev/null");
	if (null > STDERR_FILENO)
		fd_close(&null);
	return 0;
}

int founder_enter_cgroup(struct founder *founder, struct error *err)
{
	int *fds = founder->orders.settings.fds;
	cleanup_close int exit = fd_take(&fds[FD_CGROUP_EXIT]);

	return exit < 0 ? 0 : cgroup_make_namespace(fds[FD_CGROUP_ENTRANCE], exit, err);
}

int founder_give_ids(const struct founder *founder, pid_t child, int channel, struct error *err)
{
	if (!founder->has_subids)
		return 0;
	if (subids_map(&founder->orders.settings.ids, child, err) < 0)
		return -1;
	return wire_say(channel, SAY_ACCEPTED, 0) < 0 ? error_sys(err, "cannot reach the new sandbox") : 0;
}

int founder_take_ids(const struct founder *founder, struct error *err)
{
	cleanup_message struct message mapped = { 0 };

	if (!founder->has_subids)
		return proc_map_self(founder->uid, founder->gid, err);
	return wire_expect(founder->orders.settings.fds[FD_CHANNEL], &mapped, "map its ids", err);
}

/*
 * We hold every capability over the new namespaces, and box-init keeps them. So it is executed while the root
 * is still the host's: its loader and its libraries must not come from the file system that was just built,
 * parts of which the box may have written. It enters that file system itself, once it is loaded.
 */
int founder_become_init(struct founder *founder, const struct mounts *mounts, struct error *err)
{
	struct orders *orders = &founder->orders;
	cleanup_strv struct strv argv = { 0 }, env = { 0 };

	orders->settings.fds[FD_ROOT] = mounts->root;
	orders->settings.built_at = mounts->built_at;
	buf_add(&orders->system_devices, buf_text(&mounts->system_devices), mounts->system_devices.length);
	array_each (overlay, mounts->live, mounts->live_count)
		*array_push(orders->overlays, orders->overlay_count) = *overlay;
	cleanup_close int file = orders_pack(orders);

	if (file < 0 || dup2(file, STDIN_FILENO) < 0 || orders_keep_open(orders, true) < 0 || chdir("/") < 0)
		return error_sys(err, "cannot hand the sandbox to %s", founder->program);
	strv_add(&argv, "box-init");
	array_each (name, passed_variables, COUNT(passed_variables))
		if (getenv(*name))
			strv_addf(&env, "%s=%s", *name, getenv(*name));
	if (confine_keep_across_exec(err) < 0)
		return -1;
	fexecve(mounts->program, argv.items, env.count ? env.items : (char *[]){ NULL });
	return error_sys(err, "cannot run %s", founder->program);
}

void founder_free(struct founder *founder)
{
	free(founder->program);
	orders_free(&founder->orders);
}
