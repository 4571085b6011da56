/*
 * From box-init's start to its work. It arrives with every capability over the new namespaces and none over
 * the host's, with the mounts built but not entered, and as the only process of its PID namespace.
 */
#include <errno.h>
#include <signal.h>
#include <sys/prctl.h>
#include <sys/signalfd.h>
#include <unistd.h>

#include "init.h"

/* Every signal has been blocked since before the exec. */
static int watch_children(struct init *init, struct error *err)
{
	sigset_t children;

	sigemptyset(&children);
	sigaddset(&children, SIGCHLD);
	signal(SIGCHLD, SIG_DFL);
	init->signals = signalfd(-1, &children, SFD_CLOEXEC | SFD_NONBLOCK);
	return init->signals < 0 ? error_sys(err, "cannot watch for signals") : 0;
}

/*
 * Our descriptors lead to the host, and the exec has made us dumpable again. That is undone before the first
 * command, so that neither we nor the copies of us that become commands can be read through /proc. Landlock
 * comes after the change of root, since under --strict it forbids that and looks its paths up in the box. It
 * is applied here, once, so that all commands share one domain and can signal each other.
 */
static int set_up(const struct orders *orders, struct init *init, struct error *err)
{
	if (prctl(PR_SET_DUMPABLE, 0, 0, 0, 0) < 0)
		return error_sys(err, "cannot protect init's memory");
	if (meter_open(&init->meter, orders, init->log_dir, err) < 0)
		return -1;
	if (watch_children(init, err) < 0 || mounts_enter(&init->mounts, err) < 0)
		return -1;
	if (init->mounts.ids && ids_set_up(init, err) < 0)
		return -1;
	if (programs_enforce(&orders->programs, &init->programs, err) < 0)
		return -1;
	if (meter_set(&init->meter, &orders->settings.limits, err) < 0)
		return -1;
	return landlock_apply(orders->settings.strict ? &orders->sockets : NULL,
			      init->programs.has_allow_list ? &init->programs.allowed : NULL, err);
}

/* Returns only if it fails. */
static void serve(const struct orders *orders, struct error *err)
{
	const int *fds = orders->settings.fds;
	cleanup_free char *log_dir = xformat("/proc/self/fd/%d", fds[FD_LOGS]);
	struct init init = {
		.state = { .dir = fds[FD_RUN_DIR], .live = fds[FD_LIVE] },
		.mounts = { .root = fds[FD_ROOT],
			    .live = orders->overlays,
			    .live_count = orders->overlay_count,
			    .ids = orders->settings.has_root ? &orders->settings.ids : NULL,
			    .system_devices = orders->system_devices,
			    .built_at = orders->settings.built_at },
		.server = fds[FD_SERVER],
		.gateway = fds[FD_GATEWAY],
		.inner = -1,
		.log_dir = log_dir,
	};

	if (set_up(orders, &init, err) == 0)
		init_serve(&init, fds[FD_CHANNEL]);
	meter_stop(&init.meter);
	run_state_abandon(&init.state, orders->settings.maybe_in_use);
}

static int take_orders(struct orders *orders, struct error *err)
{
	if (orders_unpack(STDIN_FILENO, orders) == 0 && orders_keep_open(orders, false) == 0 &&
	    dup2(STDOUT_FILENO, STDIN_FILENO) == STDIN_FILENO)
		return 0;
	if (errno != EPROTONOSUPPORT)
		return error_sys(err, "box-init cannot read its orders");
	error_set(err, "box-init belongs to another version of box");
	return error_hint(err, "Try again. If box was not being upgraded just now, install it again.");
}

void sandbox_init_main(struct error *err)
{
	cleanup_orders struct orders orders;

	orders_init(&orders, ORDERS_SERVE);
	/* Init ends by killing every process that it can see, so it must never run anywhere else. */
	if (getpid() != 1) {
		error_set(err, "box-init runs only as the first process of a box");
		error_hint(err, "'box run' starts it.");
		return;
	}
	/* Older kernels name a program that was executed by descriptor after the number. */
	prctl(PR_SET_NAME, "box-init", 0, 0, 0);
	if (take_orders(&orders, err) == 0)
		(orders.settings.kind == ORDERS_INSPECT ? inspector_run : serve)(&orders, err);
	wire_fail(orders.settings.fds[FD_CHANNEL], err);
	_exit(STATUS_BOX_FAILED);
}
