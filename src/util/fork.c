/* Running our own functions in other processes. */
#include <errno.h>
#include <fcntl.h>
#include <sched.h>
#include <signal.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/socket.h>
#include <unistd.h>

#include "box/channel.h"
#include "box/fs.h"
#include "box/proc.h"
#include "box/subids.h"

static int write_proc(const char *path, const char *text, struct error *err)
{
	return fs_write_setting(path, text) < 0 ? error_sys(err, "cannot write %s", path) : 0;
}

int proc_map_self(uid_t uid, gid_t gid, struct error *err)
{
	cleanup_free char *users = xformat("%u %u 1\n", uid, uid);
	cleanup_free char *groups = xformat("%u %u 1\n", gid, gid);

	if (write_proc("/proc/self/setgroups", "deny", err) < 0 ||
	    write_proc("/proc/self/uid_map", users, err) < 0)
		return -1;
	return write_proc("/proc/self/gid_map", groups, err);
}

/* Enters a new user namespace. A child that stays outside has the subordinate ids mapped in it. */
static int unshare_with(const struct subids *ids, struct error *err)
{
	cleanup_close int ours = -1, theirs = -1;
	pid_t self = getpid(), helper = channel_pair(&ours, &theirs, SOCK_SEQPACKET) < 0 ? -1 : fork();
	char go = 0;

	if (helper < 0)
		return error_sys(err, "cannot start a process");
	if (helper == 0) {
		fd_close(&ours);
		if (read(theirs, &go, 1) == 1 && subids_map(ids, self, err) < 0)
			_exit(fs_write_all(theirs, err, sizeof(*err)) < 0 ? 2 : 1);
		_exit(0);
	}
	fd_close(&theirs);
	int result = 0;

	if (unshare(CLONE_NEWUSER) < 0 || write(ours, &go, 1) != 1)
		result = error_sys(err, "cannot make a user namespace");
	else if (read(ours, err, sizeof(*err)) > 0)
		result = -1;
	fd_close(&ours);
	proc_wait(helper);
	return result;
}

/* Set in the child, whose own such calls need no further namespace, and could not map these ids in one. */
static bool has_subids;

/* Where namespaces or the ids are refused the function still runs, with the rights that we have. */
static void become_owner(void)
{
	struct error ignored;
	struct subids ids;
	uid_t uid = geteuid();
	gid_t gid = getegid();

	if (uid == 0 || has_subids)
		return;
	if (subids_are_needed() && subids_find(&ids, &ignored) == 0) {
		has_subids = unshare_with(&ids, &ignored) == 0;
		if (!has_subids)
			proc_map_self(uid, gid, &ignored);
	} else if (unshare(CLONE_NEWUSER) == 0) {
		proc_map_self(uid, gid, &ignored);
	}
}

__attribute__((noreturn)) static void call_and_answer(proc_function *function, void *context, bool as_owner,
						      int answer)
{
	struct error err = { 0 };
	struct buf out = { 0 };

	if (as_owner)
		become_owner();
	prctl(PR_SET_PDEATHSIG, SIGKILL);
	if (function(context, &out, &err) < 0)
		_exit(fs_write_all(answer, &err, sizeof(err)) < 0 ? 2 : 1);
	_exit(fs_write_all(answer, out.data, out.length) < 0 ? 2 : 0);
}

static int call_in_child(proc_function *function, void *context, bool as_owner, struct buf *out,
			 struct error *err)
{
	cleanup_buf struct buf unwanted = { 0 };
	cleanup_close int reader = -1, writer = -1;

	if (channel_pipe(&reader, &writer, 0) < 0)
		return error_sys(err, "cannot make a pipe");
	pid_t pid = fork();

	if (pid < 0)
		return error_sys(err, "cannot start a process");
	if (pid == 0)
		call_and_answer(function, context, as_owner, writer);
	fd_close(&writer);
	if (!out)
		out = &unwanted;
	size_t start = out->length;
	int got = fs_read_all(reader, SIZE_MAX, out);

	fd_close(&reader);
	int status = proc_wait(pid);

	if (got == 0 && status == 0)
		return 0;
	if (status == 1 && out->length - start == sizeof(*err))
		memcpy(err, out->data + start, sizeof(*err));
	else
		error_set(err, "a helper process ended with status %d", status);
	out->length = start;
	return -1;
}

int proc_call_as_owner(proc_function *function, void *context, struct buf *out, struct error *err)
{
	return call_in_child(function, context, true, out, err) < 0 ? subids_explain(err) : 0;
}

static int try_ids(void *ids, struct buf *out, struct error *err)
{
	(void)out;
	return unshare_with(ids, err);
}

int subids_try(const struct subids *ids, struct error *err)
{
	return call_in_child(try_ids, (void *)ids, false, NULL, err);
}

int proc_call_with_access(proc_function *function, void *context, struct buf *out, struct error *err)
{
	size_t start = out->length;

	if (function(context, out, err) == 0)
		return 0;
	out->length = start;
	buf_puts(out, "");
	bool is_shut_out = err->code == EACCES || (err->code == EPERM && subids_are_needed());

	return is_shut_out ? proc_call_as_owner(function, context, out, err) : -1;
}

void proc_background(void (*function)(void *context), void *context)
{
	pid_t pid = fork();

	if (pid != 0) {
		if (pid > 0)
			proc_wait(pid);
		return;
	}
	/* Descriptors go first, so that no lock or pipe of the caller's is held once it returns. */
	close_range(0, ~0U, 0);
	if (open("/dev/null", O_RDWR) != 0 || dup(0) != 1 || dup(0) != 2 || chdir("/") < 0 || setsid() < 0)
		_exit(1);
	if (fork() == 0) {
		setpriority(PRIO_PROCESS, 0, 19);
		function(context);
	}
	_exit(0);
}
