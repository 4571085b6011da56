/* Starts a box: makes the namespaces, and in them does all that comes before the first command. */
#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <sys/prctl.h>
#include <sys/signalfd.h>
#include <unistd.h>

#include "box/fs.h"
#include "box/net.h"
#include "box/proc.h"
#include "init.h"

struct start {
	const struct sandbox_spec *spec;
	struct plan plan;
	uid_t uid;
	gid_t gid;
	int logs, client;
};

/* Init outlives the command that started it, so it must hold none of its pipes, locks or terminal. */
static int leave_caller(const struct start *start, const struct init *init, struct error *err)
{
	const int keep[] = { start->logs,      start->client, init->state.dir,
			     init->state.live, init->server,  init->gateway };

	if (setsid() < 0 || confine_close_others(keep, COUNT(keep)) < 0)
		return error_sys(err, "cannot close the caller's files");
	cleanup_close int null = open("/dev/null", O_RDWR | O_CLOEXEC);

	if (null < 0 || dup2(null, 0) < 0 || dup2(null, 1) < 0 || dup2(null, 2) < 0)
		return error_sys(err, "cannot open /dev/null");
	return 0;
}

static int watch_children(struct init *init, struct error *err)
{
	sigset_t all, children;

	sigfillset(&all);
	sigemptyset(&children);
	sigaddset(&children, SIGCHLD);
	signal(SIGCHLD, SIG_DFL);
	sigprocmask(SIG_SETMASK, &all, NULL);
	init->signals = signalfd(-1, &children, SFD_CLOEXEC | SFD_NONBLOCK);
	return init->signals < 0 ? error_sys(err, "cannot watch for signals") : 0;
}

/* With a cgroup namespace of its own, a box could mount the cgroup that it is in, whose files root owns. */
static int forbid_cgroup_mounts(struct error *err)
{
	cleanup_close int limit = open("/proc/sys/user/max_cgroup_namespaces", O_WRONLY | O_CLOEXEC);

	if (limit < 0 || fs_write_all(limit, "0", 1) < 0)
		return error_sys(err, "cannot keep the box from the host's cgroups");
	return 0;
}

/* Here we have every capability, over the new namespaces alone. */
static int set_up(const struct start *start, struct init *init, struct error *err)
{
	const struct sandbox_spec *spec = start->spec;

	if (leave_caller(start, init, err) < 0 || watch_children(init, err) < 0)
		return -1;
	if (run_state_sign(&init->state) < 0)
		return error_sys(err, "cannot write %s/live", spec->run_dir);
	if (proc_map_self(start->uid, start->gid, err) < 0 ||
	    (start->uid == 0 && forbid_cgroup_mounts(err) < 0))
		return -1;
	if (spec->options->net != NET_HOST && net_enter(spec->net, init->gateway, err) < 0)
		return -1;
	if (mounts_carry_out(&start->plan, &init->mounts, err) < 0)
		return -1;
	init->inner = confine_nest(err);
	/* One Landlock domain for the whole box, so that its commands can signal each other. */
	if (init->inner < 0 || confine_scope(err) < 0)
		return -1;
	/* Our memory has the host's environment in it. Last, as this would keep uid_map from being written.
	 */
	if (prctl(PR_SET_DUMPABLE, 0, 0, 0, 0) < 0)
		return error_sys(err, "cannot protect init's memory");
	return 0;
}

__attribute__((noreturn)) static void become_init(const struct start *start, struct init *init)
{
	struct error err;

	init->log_dir = xformat("/proc/self/fd/%d", start->logs);
	if (set_up(start, init, &err) == 0)
		init_serve(init, start->client);
	if (!init->mounts.maybe_in_use)
		run_state_release(&init->state);
	wire_fail(start->client, &err);
	_exit(1);
}

static void start_free(struct start *start)
{
	plan_free(&start->plan);
	fd_close(&start->logs);
	fd_close(&start->client);
}

int init_start(const struct sandbox_spec *spec, const struct run_state *state, struct error *err)
{
	CLEANUP(start_free) struct start start = { spec, { 0 }, geteuid(), getegid(), -1, -1 };
	cleanup_survey struct survey survey = { 0 };
	cleanup_close int server = run_state_listen(state), gateway = -1, connection = -1;

	if (server < 0)
		return error_sys(err, "cannot listen at %s/socket", spec->run_dir);
	start.logs = open(spec->log_dir, O_PATH | O_DIRECTORY | O_CLOEXEC);
	if (start.logs < 0)
		return error_sys(err, "cannot open %s", spec->log_dir);
	bool was_killed = run_state_await_killed(state);

	if (survey_host(spec, &survey, err) < 0 || plan_box(spec, &survey, &start.plan, err) < 0 ||
	    net_start(spec->net, &gateway, err) < 0 || wire_pair(&connection, &start.client, err) < 0)
		return -1;
	pid_t pid = confine_fork(spec->options->net != NET_HOST, err);

	if (pid == 0)
		become_init(&start,
			    &(struct init){
				    .state = *state,
				    .mounts = { .home_dir = spec->home_dir, .maybe_in_use = was_killed },
				    .server = server,
				    .gateway = gateway,
			    });
	return pid < 0 ? -1 : fd_take(&connection);
}
