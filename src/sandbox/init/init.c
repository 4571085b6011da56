/* Init's event loop. */
#include "init.h"

#include <errno.h>
#include <poll.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/signalfd.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include "box/proc.h"

enum {
	POLL_SIGNALS,
	POLL_SERVER,
	POLLS_OF_INIT
};
enum {
	POLL_CLIENT,
	POLL_CHANNEL,
	POLL_LISTENER,
	POLL_CONSOLE,
	POLLS_OF_JOB
};

static bool has_commands(const struct init *init)
{
	array_each (job, init->jobs, init->job_count)
		if ((*job)->leader)
			return true;
	return false;
}

/*
 * Every other process is dead before the box counts as idle, so that nothing can write to it while it is
 * reviewed. It counts as idle before anyone is told, and no one waits for the unmount, which syncs the disk.
 */
__attribute__((noreturn)) static void shut_down(struct init *init)
{
	fd_close(&init->server);
	trap_finish(init);
	kill(-1, SIGKILL);
	while (waitpid(-1, NULL, __WALL) > 0 || errno == EINTR)
		continue;
	meter_stop(&init->meter);
	fd_close(&init->gateway);
	run_state_record(&init->state, -1, false);
	run_state_release(&init->state);
	array_each (job, init->jobs, init->job_count)
		job_report(*job);
	run_state_sync(&init->state);
	_exit(0);
}

static void stop_all(struct init *init)
{
	array_each (job, init->jobs, init->job_count)
		job_end(*job, 0);
	kill(-1, SIGTERM);
	kill(-1, SIGCONT);
}

/* The newest interface or, with none, the newest detached command. */
static struct job *find_held(const struct init *init)
{
	struct job *found = NULL;

	array_each (job, init->jobs, init->job_count)
		if ((*job)->leader && (*job)->started && (*job)->console.master >= 0 &&
		    (!found || (*job)->request.settings.interface || !found->request.settings.interface))
			found = *job;
	return found;
}

/* Hands the connection over to that command. */
static int attach(struct init *init, struct job *asking, struct error *err)
{
	struct job *found = find_held(init);

	if (!found) {
		error_set(err, "nothing in the box runs detached");
		return error_hint(err, "'box shell' opens a shell beside what is running.");
	}
	struct console *console = &found->console;
	cleanup_close int history = console_history(console),
			  output = history < 0 ? -1 : console_view(console);
	int flags = (found->request.settings.interface ? ATTACHED_TO_INTERFACE : 0) |
		    (console->is_cut ? ATTACHED_HISTORY_IS_CUT : 0);

	if (output < 0 || wire_send(asking->client, SAY_ACCEPTED, flags,
				    (int[]){ console->master, output, history }, 3) < 0)
		return error_sys(err, "cannot attach");
	wire_say(found->client, SAY_DISPLACED, 0);
	fd_close(&found->client);
	found->client = fd_take(&asking->client);
	job_detach(init, found);
	return 0;
}

static int take_limits(struct init *init, struct job *asking, struct error *err)
{
	if (meter_reload(&init->meter, err) < 0)
		return -1;
	wire_say(asking->client, SAY_ACCEPTED, 0);
	fd_close(&asking->client);
	return 0;
}

static int obey(struct init *init, struct job *job, const struct message *message, struct error *err)
{
	if (message->kind == ASK_SIGNAL) {
		job_signal(job, message->value);
		return 0;
	}
	if (message->kind == ASK_STOP) {
		stop_all(init);
		return 0;
	}
	if (message->value != WIRE_VERSION) {
		error_set(err, "the box was started by another version of box");
		return error_hint(err, "Run 'box stop', then try again.");
	}
	if (message->kind == ASK_PAUSE) {
		job->wants_pause = true;
		return 0;
	}
	if (message->kind == ASK_LIMITS)
		return take_limits(init, job, err);
	if (message->kind == ASK_ATTACH)
		return attach(init, job, err);
	if (has_commands(init))
		mounts_refresh(&init->mounts);
	return job_start(init, job, message, err);
}

static void on_client(struct init *init, struct job *job)
{
	cleanup_message struct message message = { 0 };
	struct error err;

	if (!wire_receive(job->client, &message)) {
		fd_close(&job->client);
		fd_close(&job->console.viewer);
		if (job->request.settings.interface)
			job_detach(init, job);
		else if (!job->request.settings.detach)
			job_end(job, SIGHUP);
	} else if (obey(init, job, &message, &err) < 0) {
		wire_fail(job->client, &err);
		fd_close(&job->client);
	}
}

static void on_child(struct init *init, pid_t pid, int status)
{
	if (pause_on_child(init, pid, status))
		return;
	array_each (each, init->jobs, init->job_count) {
		struct job *job = *each;

		if (job->leader != pid)
			continue;
		if (WIFSTOPPED(status)) {
			if (job->group != pid)
				kill(pid, SIGCONT); /* not the command, but one of ours */
			return;
		}
		job_on_exit(init, job, proc_exit_status(status));
		if (has_commands(init))
			job_report(job);
	}
	if (!WIFSTOPPED(status))
		trap_on_exit(init, pid);
}

static void reap(struct init *init)
{
	struct signalfd_siginfo info;
	int status;

	if (read(init->signals, &info, sizeof(info)) < 0)
		return;
	for (pid_t pid; (pid = waitpid(-1, &status, WNOHANG | WUNTRACED | __WALL)) > 0;)
		on_child(init, pid, status);
}

static void add_client(struct init *init, int client)
{
	if (client >= 0)
		*array_push(init->jobs, init->job_count) = job_new(client);
}

static void forget_finished(struct init *init)
{
	size_t kept = 0;

	array_each (job, init->jobs, init->job_count) {
		if ((*job)->leader || (*job)->client >= 0 || (*job)->witness >= 0 || (*job)->listener >= 0)
			init->jobs[kept++] = *job;
		else
			job_free(*job);
	}
	init->job_count = kept;
}

/* Returns how long poll may wait, as far as this job and those before it go. */
static int watch_job(const struct job *job, struct pollfd *polls, int timeout)
{
	const struct console *console = &job->console;
	int64_t left = job->deadline - proc_now_ms();

	/* A signal waits until there is a command to take it. */
	polls[POLL_CLIENT] = (struct pollfd){ job->client, job->leader && !job->started ? 0 : POLLIN, 0 };
	polls[POLL_CHANNEL] = (struct pollfd){ job->channel, POLLIN, 0 };
	polls[POLL_LISTENER] = (struct pollfd){ job->listener, POLLIN, 0 };
	polls[POLL_CONSOLE] = console_is_behind(console) ? (struct pollfd){ console->viewer, POLLOUT, 0 }
							 : (struct pollfd){ console->master, POLLIN, 0 };
	if (!job->deadline || (timeout >= 0 && left > timeout))
		return timeout;
	return left < 0 ? 0 : left > INT32_MAX ? INT32_MAX : (int)left;
}

static void serve_job(struct init *init, struct job *job, const struct pollfd *polls)
{
	if (polls[POLL_CHANNEL].revents)
		job_on_channel(init, job);
	if (polls[POLL_LISTENER].revents & POLLIN)
		trap_handle(init, job);
	else if (polls[POLL_LISTENER].revents)
		fd_close(&job->listener);
	if (polls[POLL_CONSOLE].revents && polls[POLL_CONSOLE].events == POLLOUT)
		console_feed(&job->console);
	else if (polls[POLL_CONSOLE].revents)
		console_read(&job->console, init->log_dir);
	if (polls[POLL_CLIENT].revents && job->client >= 0)
		on_client(init, job);
	if (job->deadline && job->deadline <= proc_now_ms())
		job_on_deadline(job);
}

/* Returns how long poll may wait. */
static int sync_when_due(struct init *init)
{
	int64_t left = init->sync_at - proc_now_ms();

	if (init->sync_at && left > 0)
		return (int)left;
	if (init->sync_at)
		run_state_sync(&init->state);
	init->sync_at = 0;
	return -1;
}

static void serve_once(struct init *init)
{
	size_t jobs = init->job_count, count = POLLS_OF_INIT + jobs * POLLS_OF_JOB;
	cleanup_free struct pollfd *polls = xcalloc(count, sizeof(*polls));
	int timeout = sync_when_due(init);

	polls[POLL_SIGNALS] = (struct pollfd){ init->signals, POLLIN, 0 };
	/* No one joins before the first command has made the namespace that all of them share. */
	polls[POLL_SERVER] = (struct pollfd){ init->inner < 0 ? -1 : init->server, POLLIN, 0 };
	for (size_t i = 0; i < jobs; i++)
		timeout = watch_job(init->jobs[i], polls + POLLS_OF_INIT + i * POLLS_OF_JOB, timeout);
	for (size_t i = pause_is_on(init) ? 0 : jobs; i < jobs; i++)
		polls[POLLS_OF_INIT + i * POLLS_OF_JOB + POLL_LISTENER].fd = -1;
	if (poll(polls, count, timeout) < 0)
		return;
	for (size_t i = 0; i < jobs; i++)
		serve_job(init, init->jobs[i], polls + POLLS_OF_INIT + i * POLLS_OF_JOB);
	if (polls[POLL_SIGNALS].revents)
		reap(init);
	if (polls[POLL_SERVER].revents && has_commands(init))
		add_client(init, accept4(init->server, NULL, NULL, SOCK_CLOEXEC));
	pause_when_due(init);
	forget_finished(init);
}

void init_serve(struct init *init, int first_client)
{
	add_client(init, first_client);
	on_client(init, init->jobs[0]);
	while (has_commands(init))
		serve_once(init);
	shut_down(init);
}
