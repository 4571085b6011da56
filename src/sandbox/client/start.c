/* Starts a box: makes the namespaces, builds its mounts and its network there, and hands them to box-init. */
#include <errno.h>
#include <fcntl.h>
#include <malloc.h>
#include <sched.h>
#include <signal.h>
#include <unistd.h>

#include "../confine/confine.h"
#include "../limits/cgroup.h"
#include "../wire.h"
#include "box/alongside.h"
#include "box/fs.h"
#include "box/net.h"
#include "box/proc.h"
#include "box/system.h"
#include "programs.h"
#include "root.h"

/* How often the host is surveyed when a build has found it changed, and when that is only likely. */
#define MOST_SURVEYS 20
#define MOST_SURVEYS_IN_DOUBT 3

/* With a cgroup namespace of its own, a box could mount the cgroup that it is in, whose files root owns. */
static int forbid_cgroup_mounts(struct error *err)
{
	if (fs_write_setting("/proc/sys/user/max_cgroup_namespaces", "0") < 0)
		return error_sys(err, "cannot keep the box from the host's cgroups");
	return 0;
}

struct network {
	const struct net_config *config;
	int gateway, namespace;
};

/* Only this thread moves to the new namespace, so the survey still finds the host's sockets. */
static int make_network(void *context, struct error *err)
{
	struct network *network = context;

	if (unshare(CLONE_NEWNET) < 0 ||
	    (network->namespace = open("/proc/thread-self/ns/net", O_RDONLY | O_CLOEXEC)) < 0)
		return error_sys(err, "cannot make a network namespace");
	return net_enter(network->config, network->gateway, err);
}

/* These are also what a lasting fault gives, such as a share that is not there. */
static bool may_be_race(int code)
{
	return fs_is_absent(code) || code == EEXIST || code == EINVAL || code == EROFS || code == ESTALE;
}

static int build_file_system(const struct sandbox_spec *spec, struct mounts *mounts, struct error *err)
{
	/* First, so that the survey sees the very mounts that the box gets. */
	if (mounts_isolate(err) < 0)
		return -1;
	for (int surveys = 1, doubts = 0;; surveys++) {
		cleanup_survey struct survey survey = { 0 };
		cleanup_mount_plan struct mount_plan plan = { 0 };

		if (survey_host(spec, &survey, err) < 0 || plan_box(spec, &survey, &plan, err) < 0)
			return -1;
		mounts->large_files = &survey.large_files;
		int result = mounts_build(&plan, mounts, err);

		mounts->large_files = NULL;
		if (result == 0)
			return 0;
		bool again =
			err->code == EAGAIN || (may_be_race(err->code) && ++doubts < MOST_SURVEYS_IN_DOUBT);

		if (err->code == EAGAIN)
			error_hint(err, "The host keeps changing it. Try again.");
		if (!again || surveys == MOST_SURVEYS || mounts_discard(mounts, &(struct error){ 0 }) < 0)
			return -1;
	}
}

static int build(const struct sandbox_spec *spec, int gateway, struct mounts *mounts, struct error *err)
{
	struct network network = { spec->net, gateway, -1 };
	cleanup_alongside struct alongside making = { 0 };
	bool own_network = spec->options->net != NET_HOST;

	if ((own_network && alongside_start_apart(&making, make_network, &network, err) < 0) ||
	    build_file_system(spec, mounts, err) < 0 || alongside_end(&making, 0, err) < 0)
		return -1;
	cleanup_close int namespace = network.namespace;

	if (own_network && setns(namespace, CLONE_NEWNET) < 0)
		return error_sys(err, "cannot enter the box's network");
	return 0;
}

static struct run_state state_of(const struct orders *orders)
{
	return (struct run_state){ orders->settings.fds[FD_RUN_DIR], orders->settings.fds[FD_LIVE] };
}

/*
 * Here we have every capability over the new namespaces, and none over the host's. The pid is noted before
 * anything is mounted, so that if we are killed the next start waits for our overlays to go. The ids are
 * mapped before the build, as a process without them can create no file. Returns only if it fails.
 */
static int found_box(const struct sandbox_spec *spec, struct founder *founder, struct error *err)
{
	const struct orders_settings *settings = &founder->orders.settings;
	cleanup_free char *skeleton = skeleton_dir(spec->box_home);
	struct mounts mounts = { .home_dir = spec->home_dir,
				 .system_dir = spec->system_dir,
				 .skeleton = skeleton,
				 .ids = &settings->ids,
				 .program_path = founder->program,
				 .maybe_in_use = settings->maybe_in_use };
	sigset_t all;

	/* A heap for each of our short threads would cost more than they allocate. */
	mallopt(M_ARENA_MAX, 1);
	sigfillset(&all);
	sigprocmask(SIG_SETMASK, &all, NULL);
	if (founder_leave_caller(founder, err) < 0)
		return -1;
	const struct run_state state = state_of(&founder->orders);

	if (run_state_sign(&state) < 0)
		return error_sys(err, "cannot write %s/live", spec->run_dir);
	if (founder_enter_cgroup(founder, err) < 0 || founder_take_ids(founder, err) < 0 ||
	    (founder->uid == 0 && forbid_cgroup_mounts(err) < 0) ||
	    build(spec, settings->fds[FD_GATEWAY], &mounts, err) < 0)
		return -1;
	return founder_become_init(founder, &mounts, err);
}

__attribute__((noreturn)) static void give_up(const struct orders *orders, const struct error *err)
{
	const struct run_state state = state_of(orders);

	run_state_abandon(&state, orders->settings.maybe_in_use);
	wire_fail(orders->settings.fds[FD_CHANNEL], err);
	_exit(1);
}

/* Under --strict, a box may connect only to the sockets that were shared by name, and to its watcher's. */
static void order_landlock(const struct options *options, struct orders *orders)
{
	orders->settings.strict = options->strict;
	if (!options->strict)
		return;
	strv_add(&orders->sockets, SANDBOX_TURN_DIR);
	strv_extend(&orders->sockets, &options->ro);
	strv_extend(&orders->sockets, &options->rw);
	strv_extend(&orders->sockets, &options->show);
}

static void order_limits(const struct sandbox_spec *spec, const struct cgroup *cgroup, struct orders *orders)
{
	orders->settings.limits = spec->options->limits;
	orders->settings.fds[FD_CGROUP] = cgroup->dir;
	orders->settings.fds[FD_CGROUP_ENTRANCE] = cgroup->entrance;
	orders->settings.fds[FD_CGROUP_EXIT] = cgroup->exit;
	/* Also without a limit, as `box set` may bring one. */
	array_each (tree, spec->trees->items, spec->trees->count)
		if (tree->work)
			strv_add(&orders->kept_dirs, tree->upper);
	if (spec->home_dir)
		strv_add(&orders->kept_dirs, spec->home_dir);
	if (spec->system_dir)
		strv_add(&orders->kept_dirs, spec->system_dir);
}

static int start_in(const struct sandbox_spec *spec, const struct run_state *state,
		    const struct cgroup *cgroup, struct error *err)
{
	cleanup_close int server = -1, logs = -1, ours = -1, theirs = -1;
	cleanup_net_link struct net_link link = { -1, -1, -1 };
	cleanup_founder struct founder founder = { 0 };
	int *fds = founder.orders.settings.fds;

	if (founder_prepare(&founder, ORDERS_SERVE, err) < 0)
		return -1;
	if (programs_order(spec, &founder.orders.programs, err) < 0)
		return -1;
	founder.orders.settings.maybe_in_use = run_state_await_killed(state);
	if (root_prepare(spec, state, &founder, err) < 0 || net_link_open(spec->net, &link, err) < 0)
		return -1;
	server = run_state_listen(state);
	if (server < 0)
		return error_sys(err, "cannot listen at %s/socket", spec->run_dir);
	logs = open(spec->log_dir, O_PATH | O_DIRECTORY | O_CLOEXEC);
	if (logs < 0)
		return error_sys(err, "cannot open %s", spec->log_dir);
	if (wire_pair(&ours, &theirs, err) < 0)
		return -1;
	fds[FD_CHANNEL] = theirs;
	fds[FD_RUN_DIR] = state->dir;
	fds[FD_LIVE] = state->live;
	fds[FD_SERVER] = server;
	fds[FD_LOGS] = logs;
	fds[FD_GATEWAY] = link.inside;
	order_landlock(spec->options, &founder.orders);
	order_limits(spec, cgroup, &founder.orders);
	pid_t pid = confine_fork(false, err);

	if (pid == 0) {
		found_box(spec, &founder, err);
		give_up(&founder.orders, err);
	}
	if (pid < 0 || founder_give_ids(&founder, pid, ours, err) < 0)
		return -1;
	return net_start(spec->net, &link, err) < 0 ? -1 : fd_take(&ours);
}

int init_start(const struct sandbox_spec *spec, const struct run_state *state, struct error *err)
{
	cleanup_cgroup struct cgroup cgroup = CGROUP_INIT;
	cleanup_free struct sandbox_bind *binds = NULL;
	struct sandbox_spec limited = *spec;
	char target[] = CGROUP_ROOT;

	if (!cgroup_is_needed(&spec->options->limits))
		return start_in(spec, state, &cgroup, err);
	if (cgroup_make(&cgroup, spec->name, spec->run_dir, &spec->options->limits, err) < 0)
		return -1;
	/* Java, Node, Go and cargo look there, and fit their heaps and threads to the limits. */
	limited.bind_count = 0;
	array_each (bind, spec->binds, spec->bind_count)
		*array_push(binds, limited.bind_count) = *bind;
	*array_push(binds, limited.bind_count) = (struct sandbox_bind){ cgroup.path, target, false };
	limited.binds = binds;
	return start_in(&limited, state, &cgroup, err);
}
