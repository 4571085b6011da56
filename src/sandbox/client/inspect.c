/* Runs one program on a box's files, in a sandbox that has nothing else. */
#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "../confine/confine.h"
#include "../wire.h"
#include "box/channel.h"
#include "box/fs.h"
#include "box/git_env.h"
#include "box/proc.h"
#include "founder.h"

#define SYSTEM_PATH "/usr/local/bin:/usr/bin:/bin:/run/current-system/sw/bin"

/* The user's git may be installed anywhere, even with the home as its prefix: only its code is shown. */
static void find_git(struct strv *dirs, struct strv *env)
{
	static const char *const parts[] = { "lib", "lib64", "libexec" };
	cleanup_free char *found = proc_which("git");
	cleanup_free char *git = found ? realpath(found, NULL) : NULL;
	cleanup_free char *bin = path_dir(git ? git : "/usr/bin/git"), *prefix = path_dir(bin);

	strv_addf(env, "PATH=%s:" SYSTEM_PATH, bin);
	if (!str_equal(path_base(bin), "bin")) {
		strv_add(dirs, git);
		return;
	}
	strv_add(dirs, bin);
	array_each (part, parts, COUNT(parts))
		strv_add_owned(dirs, path_join(prefix, *part));
}

/*
 * Here we have every capability over the new namespaces, and none over the host's. The tie to the caller
 * comes first, so that no mount outlasts a caller that is killed, and it holds across the exec. Returns only
 * if it fails.
 */
static int found_sandbox(struct founder *founder, const struct mount_plan *plan, struct error *err)
{
	struct mounts mounts = { .program_path = founder->program };

	if (prctl(PR_SET_PDEATHSIG, SIGKILL) < 0)
		return error_sys(err, "cannot tie the sandbox to this process");
	if (founder_leave_caller(founder, err) < 0 || founder_take_ids(founder, err) < 0 ||
	    mounts_isolate(err) < 0 || mounts_build(plan, &mounts, err) < 0)
		return -1;
	return founder_become_init(founder, &mounts, err);
}

/* Returns once the program has started. */
static int send_filter(int channel, struct error *err)
{
	cleanup_buf struct buf filter = { 0 };
	cleanup_message struct message answer = { 0 };

	if (filter_build(0, &filter, err) < 0)
		return -1;
	cleanup_close int file = fs_memory_file(filter.data, filter.length);

	if (file < 0 || (wire_send(channel, ASK_RUN, 0, &file, 1) < 0 && errno != EPIPE))
		return error_sys(err, "cannot hand over the system-call filter");
	/* Without that word, the status of a box-init that could not be loaded would pass for the program's.
	 */
	if (wire_expect(channel, &answer, "start its program", err) < 0)
		return confine_explain(err);
	if (!wire_receive(channel, &answer))
		return 0;
	*err = answer.error;
	return confine_explain(err);
}

static int past_limit(struct error *err, int code, const char *what)
{
	error_set(err, "reading the box %s", what);
	err->code = code;
	return -1;
}

/* We hold the pipe's other end too, so only the program's exit ends this, not its closing the pipe. */
static int copy_output(const struct sandbox_inspection *inspection, int from, int process, int to,
		       struct error *err)
{
	int64_t deadline = proc_now_ms() + inspection->seconds * INT64_C(1000);
	char chunk[65536];

	for (size_t total = 0;;) {
		struct pollfd polls[] = { { from, POLLIN, 0 }, { process, POLLIN, 0 } };
		int64_t left = deadline - proc_now_ms();

		if (inspection->seconds && left <= 0)
			return past_limit(err, ETIMEDOUT, "took too long");
		if (poll(polls, COUNT(polls), inspection->seconds ? (int)left : -1) <= 0)
			continue;
		ssize_t got = read(from, chunk, sizeof(chunk));

		if (got < 0 && polls[1].revents)
			return 0;
		if (got <= 0)
			continue;
		total += (size_t)got;
		if (inspection->output_limit && total > inspection->output_limit)
			return past_limit(err, EFBIG, "gave too much output");
		if (fs_write_all(to, chunk, (size_t)got) < 0)
			return error_sys(err, "cannot keep what was read from the box");
	}
}

static int supervise(const struct sandbox_inspection *inspection, pid_t pid, int channel, int from, int to,
		     struct error *err)
{
	cleanup_close int process = (int)syscall(SYS_pidfd_open, pid, 0);

	if (process < 0)
		error_sys(err, "cannot watch the sandbox");
	else if (send_filter(channel, err) == 0 && copy_output(inspection, from, process, to, err) == 0)
		return proc_wait(pid);
	kill(pid, SIGKILL);
	proc_wait(pid);
	return -1;
}

static void plan_and_order(const struct sandbox_trees *trees, const struct sandbox_inspection *inspection,
			   struct mount_plan *plan, struct orders *orders)
{
	cleanup_strv struct strv tools = { 0 };

	find_git(&tools, &orders->env);
	strv_add(&orders->env, "HOME=/nonexistent");
	/* That cache in the box's index is right only for a git that asks the box's hook. */
	strv_add(&orders->env, "GIT_DISABLE_UNTRACKED_CACHE=1");
	strv_each (variable, &inspection->env)
		proc_env_change(&orders->env, *variable);
	for (const char *const *arg = inspection->argv; *arg; arg++)
		strv_add(&orders->argv, *arg);
	buf_puts(&orders->dir, trees->count ? trees->items[0].path : "/");
	orders->settings.memory = inspection->memory;
	plan_inspection(trees, inspection->writable, &tools, plan);
}

int sandbox_inspect(const struct sandbox_trees *trees, const struct sandbox_inspection *inspection,
		    int output_fd, struct error *err)
{
	const struct buf *text = inspection->input ? inspection->input : &(struct buf){ 0 };
	cleanup_close int input = -1, reader = -1, writer = -1, ours = -1, theirs = -1;
	cleanup_mount_plan struct mount_plan plan = { 0 };
	cleanup_founder struct founder founder = { 0 };
	int *fds = founder.orders.settings.fds;

	if (founder_prepare(&founder, ORDERS_INSPECT, err) < 0 || wire_pair(&ours, &theirs, err) < 0)
		return -1;
	plan_and_order(trees, inspection, &plan, &founder.orders);
	/* Git refuses a repository that is not the user's, as one that a box's root has made is not. */
	if (founder.has_subids)
		git_env_add(&founder.orders.env, "safe.directory", "*");
	input = fs_memory_file(text->data, text->length);
	if (input < 0 || channel_pipe(&reader, &writer, 0) < 0)
		return error_sys(err, "cannot prepare the sandbox's input and output");
	fcntl(reader, F_SETFL, O_NONBLOCK);
	fds[FD_CHANNEL] = theirs;
	fds[FD_INPUT] = input;
	fds[FD_OUTPUT] = writer;
	pid_t pid = confine_fork(true, err);

	if (pid == 0) {
		found_sandbox(&founder, &plan, err);
		wire_fail(fds[FD_CHANNEL], err);
		_exit(STATUS_BOX_FAILED);
	}
	fd_close(&theirs);
	if (pid > 0 && founder_give_ids(&founder, pid, ours, err) < 0) {
		kill(pid, SIGKILL);
		proc_wait(pid);
		return -1;
	}
	return pid < 0 ? -1 : supervise(inspection, pid, ours, reader, output_fd, err);
}
