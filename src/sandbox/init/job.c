/* One command's life, as init sees it. */
#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <stdlib.h>
#include <unistd.h>

#include "../secrets/secrets.h"
#include "box/logs.h"
#include "box/proc.h"
#include "init.h"

#define GRACE_MS 2000
/* A command that is over sooner than this never waits for the disk. */
#define SYNC_DELAY_MS 50

/* From Linux 6.6: a trapped call wakes us on the caller's own processor, which halves its cost. */
#define LISTENER_SET_FLAGS SECCOMP_IOW(4, uint64_t)
#define LISTENER_SYNC_WAKE_UP 1UL

struct job *job_new(int client)
{
	struct job *job = xcalloc(1, sizeof(*job));

	job->client = client;
	job->witness = job->channel = job->listener = job->console.master = job->console.viewer = -1;
	return job;
}

void job_free(struct job *job)
{
	fd_close(&job->channel);
	fd_close(&job->console.master);
	fd_close(&job->console.viewer);
	buf_free(&job->console.recent);
	request_free(&job->request);
	free(job);
}

/* The box never holds the user's own terminal, so it can neither type into it nor read it later. */
static int open_terminal(const struct request_settings *settings, int *master, int *slave)
{
	*master = open("/dev/pts/ptmx", O_RDWR | O_NOCTTY | O_NONBLOCK | O_CLOEXEC);
	if (*master < 0 || unlockpt(*master) < 0)
		return -1;
	*slave = ioctl(*master, TIOCGPTPEER, O_RDWR | O_NOCTTY | O_CLOEXEC);
	if (*slave < 0 || (settings->has_modes && tcsetattr(*slave, TCSANOW, &settings->modes) < 0))
		return -1;
	return ioctl(*master, TIOCSWINSZ, &settings->size);
}

/* Returns how many of the message's descriptors are accounted for. */
static size_t choose_streams(const struct request *request, const struct message *message, int terminal,
			     int streams[3])
{
	size_t next = 1;

	for (int i = 0; i < 3; i++) {
		enum stream_kind kind = request->settings.streams[i];

		if (kind == STREAM_PASSED && next < message->fd_count)
			streams[i] = message->fds[next++];
		else
			streams[i] = kind == STREAM_TERMINAL ? terminal : -1;
	}
	return next;
}

/*
 * From here on, an end that no one records counts as a kill. Only a detached run, whose start is reported,
 * waits for the disk.
 */
static int note_start(const struct init *init, const struct request_settings *settings)
{
	if (settings->unrecorded)
		return 0;
	if (run_state_record(&init->state, -1, true) < 0)
		return -1;
	return settings->detach ? run_state_sync(&init->state) : 0;
}

static int accept_command(struct job *job, int master)
{
	const struct request_settings *settings = &job->request.settings;

	if (settings->detach || !settings->interface)
		return wire_send(job->client, SAY_ACCEPTED, 0, &master,
				 settings->terminal && !settings->detach);
	cleanup_close int output = console_view(&job->console);

	return output < 0 ? -1 : wire_send(job->client, SAY_ACCEPTED, 0, (int[]){ master, output }, 2);
}

/* The rules are those that the box started with, whatever the client's options have become since. */
static int add_program_rules(const struct program_rules *rules, struct request *request, struct error *err)
{
	if (!programs_traps(rules))
		return 0;
	request->programs = rules;
	request->settings.traps |= programs_traps(rules);
	secret_add_values(request->env.items, &request->secrets);
	buf_clear(&request->filter);
	return filter_build(request->settings.traps, &request->filter, err);
}

int job_start(struct init *init, struct job *job, const struct message *message, struct error *err)
{
	const struct request_settings *settings = &job->request.settings;
	cleanup_close int master = -1, slave = -1, channel = -1;
	int streams[3];

	if (!message->fd_count || request_unpack(message->fds[0], &job->request) < 0)
		return error_sys(err, "cannot read the command");
	if (add_program_rules(&init->programs, &job->request, err) < 0)
		return -1;
	if (settings->terminal && open_terminal(settings, &master, &slave) < 0)
		return error_sys(err, "cannot open a terminal in the box");
	if (wire_pair(&job->channel, &channel, err) < 0)
		return -1;
	if (note_start(init, settings) < 0)
		return error_sys(err, "cannot note the command's start");
	/* First, so that a client that has not heard this knows that its command has not run. */
	if (accept_command(job, master) < 0)
		return error_sys(err, "cannot answer the client");
	size_t used = choose_streams(&job->request, message, slave, streams);

	job->began_ms = usage_now_ms();
	pid_t pid = fork();

	if (pid < 0)
		return error_sys(err, "cannot start a process in the box");
	if (pid == 0 && meter_confine(&init->meter) < 0) {
		error_sys(err, "cannot put the command under the box's limits");
		wire_fail(channel, err);
		_exit(STATUS_BOX_FAILED);
	}
	if (pid == 0)
		spawn_command(&job->request, init->inner, channel, streams, slave);
	job->leader = pid;
	if (used < message->fd_count)
		job->witness = fcntl(message->fds[used], F_DUPFD_CLOEXEC, 3);
	if (!settings->unrecorded && !settings->detach && !init->sync_at)
		init->sync_at = proc_now_ms() + SYNC_DELAY_MS;
	init->has_detached |= settings->detach;
	if (settings->timeout)
		job->deadline = proc_now_ms() + settings->timeout * INT64_C(1000);
	if (settings->detach || settings->interface)
		job->console.master = fd_take(&master);
	return 0;
}

void job_signal(const struct job *job, int signal)
{
	if (job->leader && job->group)
		kill(-job->group, signal);
}

void job_end(struct job *job, int signal)
{
	if (!job->leader || job->ending)
		return;
	job->ending = true;
	job->deadline = proc_now_ms() + GRACE_MS;
	job_signal(job, signal);
	job_signal(job, SIGCONT);
}

void job_detach(struct init *init, struct job *job)
{
	if (!job->leader || job->request.settings.detach)
		return;
	job->request.settings.detach = init->has_detached = true;
	job_signal(job, SIGCONT); /* the shell in which it was stopped may be gone */
}

void job_on_deadline(struct job *job)
{
	job->deadline = 0;
	if (job->ending) {
		job_signal(job, SIGKILL);
		kill(job->leader, SIGKILL);
	} else {
		job->timed_out = true;
		job_end(job, SIGTERM);
	}
}

static void on_started(struct job *job, struct message *message)
{
	job->started = true;
	job->group = message->value;
	if (message->fd_count) {
		job->listener = fd_take(&message->fds[0]);
		ioctl(job->listener, LISTENER_SET_FLAGS, LISTENER_SYNC_WAKE_UP);
	}
	wire_send(job->witness, SAY_STARTED, 0, &job->console.master, job->console.master >= 0);
	wire_say(job->client, SAY_STARTED, 0);
	if (job->request.settings.detach)
		fd_close(&job->client);
}

static void on_stopped(struct init *init, struct job *job)
{
	if (job->request.settings.detach) {
		job_signal(job, SIGCONT); /* there is no shell to come back to */
		return;
	}
	/* What it wrote to leave the terminal in order has to be shown before the user's shell is back. */
	console_drain(&job->console, init->log_dir);
	wire_say(job->client, SAY_STOPPED, 0);
}

void job_on_channel(struct init *init, struct job *job)
{
	cleanup_message struct message message = { 0 };

	if (!wire_receive(job->channel, &message))
		fd_close(&job->channel);
	else if (message.kind == SAY_NESTED && message.fd_count)
		init->inner = fd_take(&message.fds[0]);
	else if (message.kind == SAY_STARTED)
		on_started(job, &message);
	else if (message.kind == SAY_REFUSED)
		audit_refused_command(init, job, &message);
	else if (message.kind == SAY_FAILED)
		wire_fail(job->client, &message.error);
	else if (message.kind == SAY_STOPPED)
		on_stopped(init, job);
	else
		wire_say(job->client, message.kind, message.value);
}

static bool has_runs(const struct init *init)
{
	array_each (job, init->jobs, init->job_count)
		if ((*job)->leader && !(*job)->request.settings.unrecorded)
			return true;
	return false;
}

/* A command that was cut off by the loss of its client has not succeeded, however politely it leaves. */
static int final_status(const struct job *job, int status)
{
	bool hung_up = job->ending && job->client < 0 && !job->request.settings.detach;

	return job->timed_out ? STATUS_TIMEOUT : hung_up && !status ? 128 + SIGHUP : status;
}

void job_on_exit(struct init *init, struct job *job, int status)
{
	while (job->channel >= 0 && poll(&(struct pollfd){ job->channel, POLLIN, 0 }, 1, 0) > 0)
		job_on_channel(init, job);
	if (job->ending)
		job_signal(job, SIGKILL);
	job->leader = 0;
	job->deadline = 0;
	job->status = final_status(job, status);
	console_close(&job->console, init->log_dir);
	if (job->request.settings.unrecorded)
		return;
	/* However soon after it has filled the box a command ends, it has not succeeded. */
	if (meter_settle(&init->meter, job->began_ms))
		job->status = 128 + SIGKILL;
	/* Whoever waits for a detached run wants its status, not that of someone who looked in on it. */
	bool counts = job->request.settings.detach ? !init->detached_failed : !init->has_detached;

	run_state_record(&init->state, counts ? job->status : -1, has_runs(init));
	init->detached_failed |= job->request.settings.detach && job->status;
	log_append(init->log_dir, "events", json_pack("{s:s, s:i}", "event", "exit", "status", job->status));
}

void job_report(struct job *job)
{
	wire_say(job->witness, SAY_EXITED, job->status | (job->ending ? EXITED_BY_FORCE : 0));
	fd_close(&job->witness);
	/* A client whose command we never took finds the connection closed, and starts the box anew. */
	if (job->client >= 0 && job->request.argv.count)
		wire_say(job->client, SAY_EXITED, job->status);
	fd_close(&job->client);
}
