/*
 * Holds every process of the box still, from a child of init. It traces them: unlike a stop by a signal, that
 * is not told to a parent, cannot be ended from inside, and ends by itself when the tracer does.
 *
 * The box can kill this child, and a process that cannot be traced can be woken. So the client relies on the
 * pause only once it has been told that nothing has moved.
 */
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <poll.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ptrace.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

#include "box/fs.h"
#include "box/pause.h"
#include "box/proc.h"
#include "init.h"

#define CATCH_PATIENCE_MS 5000
#define NUDGE_PATIENCE_MS 50
#define ROUND_US 100

struct hold {
	int64_t began;
	struct buf census; /* of the last round: equal for two rounds only if nothing has run in between */
	bool moving; /* something in that round had yet to stop */
	pid_t *traced, *signalled; /* those of the last round; all that got a SIGSTOP, parents first */
	size_t traced_count, signalled_count;
};

static void read_about(pid_t task, const char *what, struct buf *text)
{
	cleanup_free char *path = xformat("/proc/%d/%s", (int)task, what);

	fs_read_file(AT_FDCWD, path, text, &(struct error){ 0 });
}

/* A line's value in /proc/PID/status; "" if the task has gone. */
static const char *field(const struct buf *status, const char *name)
{
	const char *line = strstr(buf_text(status), name);

	return line ? line + strlen(name) : "";
}

static long number(const struct buf *status, const char *name)
{
	return strtol(field(status, name), NULL, 10);
}

static bool has_state(const struct buf *status, const char *letters)
{
	char state = *field(status, "\nState:\t");

	return state && strchr(letters, state);
}

/* Such a task cannot be stopped, but nor does it go on while we hold its child. */
static bool waits_in_vfork(pid_t task)
{
	cleanup_buf struct buf text = { 0 };

	read_about(task, "syscall", &text);
	long call = strtol(buf_text(&text), NULL, 10);

#ifdef SYS_vfork
	if (call == SYS_vfork)
		return true;
#endif
	return call == SYS_clone || call == SYS_clone3;
}

/*
 * For a task that has another tracer, or a host that forbids tracing. A traced one stops at any signal, and
 * debuggers pass SIGURG on in silence. A SIGSTOP waits until the parent cannot see it.
 */
static void stop_by_signal(struct hold *hold, pid_t process, pid_t task, const struct buf *status)
{
	pid_t above = (pid_t)number(status, "\nPPid:");
	cleanup_buf struct buf parent = { 0 };

	if (number(status, "\nTracerPid:") && proc_now_ms() - hold->began < NUDGE_PATIENCE_MS) {
		tgkill(process, task, SIGURG);
		return;
	}
	read_about(above, "status", &parent);
	if ((above != 1 && has_state(&parent, "RS")) || tgkill(process, task, SIGSTOP) < 0)
		return;
	array_each (known, hold->signalled, hold->signalled_count)
		if (*known == process)
			return;
	*array_push(hold->signalled, hold->signalled_count) = process;
}

static void catch_task(struct hold *hold, pid_t process, pid_t task)
{
	cleanup_buf struct buf status = { 0 };
	siginfo_t info;

	/* This works only for a task that is ours, and has stopped. */
	if (ptrace(PTRACE_GETSIGINFO, task, 0, &info) == 0) {
		*array_push(hold->traced, hold->traced_count) = task;
		buf_printf(&hold->census, "%d,", (int)task);
		return;
	}
	if (ptrace(PTRACE_SEIZE, task, 0, 0) == 0) {
		ptrace(PTRACE_INTERRUPT, task, 0, 0);
		hold->moving = true;
		return;
	}
	read_about(task, "status", &status);
	if (has_state(&status, "ZX"))
		return;
	bool ours = ptrace(PTRACE_INTERRUPT, task, 0, 0) == 0;
	bool still = (!ours && has_state(&status, "tT")) || (has_state(&status, "D") && waits_in_vfork(task));

	buf_printf(&hold->census, "%d %ld %ld,", (int)task, number(&status, "\nvoluntary_ctxt_switches:"),
		   number(&status, "\nnonvoluntary_ctxt_switches:"));
	hold->moving |= !still;
	if (!still && !ours && status.length)
		stop_by_signal(hold, process, task, &status);
}

static void catch_process(struct hold *hold, pid_t process)
{
	cleanup_free char *dir = xformat("/proc/%d/task", (int)process);
	cleanup_strv struct strv tasks = { 0 };
	long long task;

	hold->moving |= fs_list(AT_FDCWD, dir, &tasks) < 0 && !fs_is_absent(errno);
	strv_each (name, &tasks)
		if (str_to_number(*name, 1, INT_MAX, &task))
			catch_task(hold, process, (pid_t)task);
}

/* Goes over all tasks once. Returns whether they are still, and have been since the round before. */
static bool catch_all(struct hold *hold)
{
	cleanup_buf struct buf before = hold->census, load = { 0 };
	cleanup_strv struct strv names = { 0 };
	bool was_moving = hold->moving;
	long long process;

	hold->census = (struct buf){ 0 };
	mem_free_pointer(&hold->traced);
	hold->traced_count = 0;
	hold->moving = fs_list(AT_FDCWD, "/proc", &names) < 0;
	strv_each (name, &names)
		if (str_to_number(*name, 2, INT_MAX, &process) && process != getpid())
			catch_process(hold, (pid_t)process);
	/* The last pid that was given out tells of a process that has slipped past the listing. */
	fs_read_file(AT_FDCWD, "/proc/loadavg", &load, &(struct error){ 0 });
	const char *last_pid = strrchr(buf_text(&load), ' ');

	buf_puts(&hold->census, last_pid ? last_pid : "");
	return !was_moving && !hold->moving && buf_equal(&before, &hold->census);
}

/* A task that was caught as it took a signal gets that signal. One that was stopped before stops again. */
static void let_go(const struct hold *hold)
{
	siginfo_t info;

	for (size_t i = hold->signalled_count; i-- > 0;)
		kill(hold->signalled[i], SIGCONT);
	array_each (task, hold->traced, hold->traced_count)
		if (ptrace(PTRACE_GETSIGINFO, *task, 0, &info) == 0)
			syscall(SYS_ptrace, PTRACE_DETACH, *task, 0L,
				info.si_code >> 8 == PTRACE_EVENT_STOP ? 0L : (long)info.si_signo);
}

/* An exec waits for its other threads to be reaped, with a lock that our PTRACE_SEIZE may be waiting for. */
static void reap_traced(int signal)
{
	int code = errno;

	(void)signal;
	while (waitpid(-1, NULL, WNOHANG | __WALL) > 0)
		continue;
	errno = code;
}

static void take_signals(void)
{
	sigset_t wanted;

	sigaction(SIGCHLD,
		  &(struct sigaction){ .sa_handler = reap_traced, .sa_flags = SA_NOCLDSTOP | SA_RESTART },
		  NULL);
	signal(SIGALRM, SIG_DFL);
	sigemptyset(&wanted);
	sigaddset(&wanted, SIGCHLD);
	sigaddset(&wanted, SIGALRM);
	sigprocmask(SIG_UNBLOCK, &wanted, NULL);
	/* Whatever becomes of us, the box goes on. */
	alarm(2 * SANDBOX_LONGEST_PAUSE);
}

static bool has_word(int client, int64_t deadline)
{
	for (;;) {
		int64_t left = deadline - proc_now_ms();
		int ready = poll(&(struct pollfd){ client, POLLIN, 0 }, 1, left > 0 ? (int)left : 0);

		if (ready >= 0 || errno != EINTR)
			return ready > 0;
	}
}

static int hold_for(struct hold *hold, int client, struct error *err)
{
	cleanup_message struct message message = { 0 };

	while (!catch_all(hold)) {
		if (proc_now_ms() - hold->began > CATCH_PATIENCE_MS || has_word(client, 0))
			return error_set(err, "a process in the box did not pause");
		if (hold->moving)
			usleep(ROUND_US + 10 * (useconds_t)(proc_now_ms() - hold->began));
	}
	if (wire_say(client, SAY_PAUSED, 0) < 0 ||
	    !has_word(client, hold->began + SANDBOX_LONGEST_PAUSE * INT64_C(1000)) ||
	    !wire_receive(client, &message))
		return error_set(err, "the box is not paused for more than %d seconds",
				 SANDBOX_LONGEST_PAUSE);
	return catch_all(hold) ? 0 : error_set(err, "a process in the box ran during the pause");
}

void hold_box(int client)
{
	struct hold hold = { .began = proc_now_ms(), .moving = true };
	struct error err = { 0 };

	if (confine_close_others(&client, 1) < 0)
		_exit(1);
	take_signals();
	int result = hold_for(&hold, client, &err);

	let_go(&hold);
	if (result < 0)
		wire_fail(client, &err);
	else
		wire_say(client, SAY_RESUMED, 0);
	_exit(0);
}
