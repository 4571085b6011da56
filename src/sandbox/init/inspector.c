/* The inside of sandbox_inspect. The program takes our place as pid 1, so all that it started ends with it.
 */
#include <errno.h>
#include <fcntl.h>
#include <linux/capability.h>
#include <sys/resource.h>
#include <unistd.h>

#include "box/fs.h"
#include "init.h"

/* After the change of root, so that the /dev/null is the sandbox's own, whose mode root cannot change. */
static int take_streams(const int *fds)
{
	cleanup_close int null = open("/dev/null", O_RDWR | O_CLOEXEC);

	if (null < 0 || dup2(fds[FD_INPUT], 0) < 0 || dup2(fds[FD_OUTPUT], 1) < 0 || dup2(null, 2) < 0)
		return -1;
	fd_close(&null);
	return confine_close_others(&fds[FD_CHANNEL], 1);
}

/*
 * We hold every capability over the new namespaces until confine_drop, so the change of root comes before
 * that. The filter comes after it, as a process without capabilities may load one only under no_new_privs.
 * The one capability that stays reads the user's own files whatever their modes, and only the box's are here.
 */
static int confine(const struct orders *orders, struct error *err)
{
	const int *fds = orders->settings.fds;
	cleanup_message struct message go_ahead = { 0 };
	cleanup_buf struct buf filter = { 0 };
	int listener;

	if (mounts_enter(&(struct mounts){ .root = fds[FD_ROOT] }, err) < 0)
		return -1;
	if (take_streams(fds) < 0 || chdir(buf_text(&orders->dir)) < 0)
		return error_sys(err, "cannot enter %s", buf_text(&orders->dir));
	/* The client has compiled the filter meanwhile. */
	if (!wire_receive(fds[FD_CHANNEL], &go_ahead) || !go_ahead.fd_count ||
	    fs_read_all(go_ahead.fds[0], SIZE_MAX, &filter) < 0)
		return error_set(err, "the sandbox got no system-call filter");
	if (landlock_apply(NULL, NULL, err) < 0 || confine_drop(CAP_DAC_READ_SEARCH, err) < 0)
		return -1;
	return filter_load(&filter, 0, &listener, err);
}

void inspector_run(const struct orders *orders, struct error *err)
{
	/* Not the address space, which git fills with packs that it only maps. */
	const struct rlimit memory = { orders->settings.memory, orders->settings.memory }, none = { 0, 0 };

	if (confine(orders, err) < 0)
		return;
	environ = orders->env.items;
	if (wire_say(orders->settings.fds[FD_CHANNEL], SAY_STARTED, 0) == 0 &&
	    setrlimit(RLIMIT_CORE, &none) == 0 &&
	    (!memory.rlim_cur || setrlimit(RLIMIT_DATA, &memory) == 0 || errno == EPERM))
		execvp(orders->argv.items[0], orders->argv.items);
	error_sys(err, "cannot run %s", orders->argv.items[0]);
}
