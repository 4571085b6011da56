/* The child reports in lines of JSON, each with one of "notice", "doing", "result" and "error". */
#include "box/worker.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "box/channel.h"
#include "box/proc.h"

#define REPORTS_FD 3
#define CHUNK 65536
/* More than a pipe can hold, so a process that the child has left behind cannot keep us reading. */
#define LAST_CHUNKS 32
#define PROGRESS_INTERVAL_MS 250

enum {
	POLL_PROCESS,
	POLL_REPORTS,
	POLL_OUTPUT
};

void worker_report(json_t *message)
{
	cleanup_free char *text = json_dumps(message, JSON_COMPACT);
	cleanup_free char *line = xformat("%s\n", text ? text : "");

	json_decref(message);
	for (size_t at = 0, length = strlen(line); at < length;) {
		ssize_t sent = send(REPORTS_FD, line + at, length - at, MSG_NOSIGNAL);

		if (sent < 0 && errno != EINTR)
			return;
		at += sent < 0 ? 0 : (size_t)sent;
	}
}

static struct buf heard;

bool worker_is_addressed(int ms)
{
	return heard.length || poll(&(struct pollfd){ REPORTS_FD, POLLIN, 0 }, 1, ms) > 0;
}

json_t *worker_hear(void)
{
	const char *end;

	while (!(end = memchr(buf_text(&heard), '\n', heard.length))) {
		ssize_t got = TEMP_FAILURE_RETRY(read(REPORTS_FD, buf_reserve(&heard, CHUNK), CHUNK));

		if (got <= 0)
			return NULL;
		buf_grew(&heard, (size_t)got);
	}
	size_t length = (size_t)(end - heard.data) + 1;
	json_t *message = json_loadb(heard.data, length, 0, NULL);

	buf_drop(&heard, length);
	return message;
}

static void on_notice(void *context, const struct notice *notice)
{
	cleanup_free char *text =
		xformat("%s%s%s%s", notice->level == NOTICE_WARNING ? "warning: " : "", notice->text,
			notice->hint ? "\n" : "", notice->hint ? notice->hint : "");

	(void)context;
	worker_report(json_pack("{s:o}", "notice", json_text(text)));
}

static void on_progress(void *context, const struct progress *progress)
{
	int64_t *last = context, now = proc_now_ms();

	if (!progress->label || now - *last < PROGRESS_INTERVAL_MS)
		return;
	cleanup_free char *text = progress->total
					  ? xformat("%s: %.0f%%", progress->label,
						    100.0 * (double)progress->done / (double)progress->total)
					  : xstrdup(progress->label);

	*last = now;
	worker_report(json_pack("{s:o}", "doing", json_text(text)));
}

/* A session of its own keeps the client's terminal from hooks, and signals for its group from the child. */
static bool leave_server(enum worker_manner manner, pid_t server, int reports, int output)
{
	int nothing = open("/dev/null", O_RDONLY | O_CLOEXEC);
	sigset_t none;

	sigemptyset(&none);
	sigprocmask(SIG_SETMASK, &none, NULL);
	signal(SIGPIPE, SIG_DFL);
	if (manner != WORKER_CHANGES && (prctl(PR_SET_PDEATHSIG, SIGKILL) < 0 || getppid() != server))
		return false;
	return nothing >= 0 && setsid() >= 0 && dup2(nothing, 0) == 0 && dup2(output, 1) == 1 &&
	       dup2(output, 2) == 2 && dup2(reports, REPORTS_FD) == REPORTS_FD &&
	       fcntl(REPORTS_FD, F_SETFD, FD_CLOEXEC) == 0 && close_range(REPORTS_FD + 1, ~0U, 0) == 0;
}

__attribute__((noreturn)) static void run_child(worker_function *function, void *context)
{
	int64_t last_progress = 0;
	const struct front front = {
		.listener = { .notice = on_notice, .progress = on_progress, .context = &last_progress },
	};
	struct session session = session_open(&front);
	json_t *result = json_object();
	struct error err = { 0 };
	int status = function(&session, context, result, &err);

	session_close(&session);
	if (status < 0)
		worker_report(json_pack("{s:o, s:o}", "error", json_text(err.message), "hint",
					json_text(err.hint)));
	else if (status != WORKER_REPORTED)
		worker_report(json_pack("{s:O}", "result", result));
	_exit(0);
}

int worker_start(struct worker **worker, enum worker_manner manner, worker_function *function, void *context,
		 struct error *err)
{
	cleanup_worker struct worker *made = xcalloc(1, sizeof(*made));
	cleanup_close int reports = -1, output = -1;
	pid_t server = getpid();

	*made = (struct worker){ .manner = manner, .process = -1, .reports = -1, .output = -1 };
	if (channel_pair(&made->reports, &reports, SOCK_STREAM) < 0 ||
	    channel_pipe(&made->output, &output, 0) < 0 || fcntl(made->reports, F_SETFL, O_NONBLOCK) < 0 ||
	    fcntl(made->output, F_SETFL, O_NONBLOCK) < 0)
		return error_sys(err, "cannot make a pipe");
	made->pid = fork();
	if (made->pid < 0)
		return error_sys(err, "cannot start a process");
	if (made->pid == 0 && !leave_server(manner, server, reports, output))
		_exit(STATUS_BOX_FAILED);
	if (made->pid == 0)
		run_child(function, context);
	/* These make room for the next descriptor. */
	fd_close(&reports);
	fd_close(&output);
	made->process = (int)syscall(SYS_pidfd_open, made->pid, 0);
	if (made->process < 0) {
		error_sys(err, "cannot watch a process");
		kill(made->pid, SIGKILL);
		proc_wait(made->pid);
		return -1;
	}
	*worker = mem_take(&made);
	return 0;
}

void worker_watch(const struct worker *worker, struct pollfd polls[WORKER_POLLS])
{
	polls[POLL_PROCESS] = (struct pollfd){ worker->process, POLLIN, 0 };
	polls[POLL_REPORTS] =
		(struct pollfd){ worker->reports, POLLIN | (worker->unsaid.length ? POLLOUT : 0), 0 };
	polls[POLL_OUTPUT] = (struct pollfd){ worker->output, POLLIN, 0 };
}

/* Returns how many bytes came. Closes *fd at its end. */
static size_t read_some(int *fd, struct buf *into)
{
	if (*fd < 0)
		return 0;
	ssize_t got = read(*fd, buf_reserve(into, CHUNK), CHUNK);

	if (got == 0 || (got < 0 && errno != EAGAIN && errno != EINTR))
		fd_close(fd);
	buf_grew(into, got < 0 ? 0 : (size_t)got);
	return got < 0 ? 0 : (size_t)got;
}

static void take_report(struct worker *worker, const char *line, size_t length)
{
	cleanup_json json_t *message = json_loadb(line, length, 0, NULL);
	const char *text, *hint;

	if (json_unpack(message, "{s:s}", "notice", &text) == 0) {
		strv_add(&worker->notices, text);
		if (worker->notices.count > WORKER_MOST_NOTICES)
			strv_remove(&worker->notices, worker->notices.items[0]);
	} else if (json_unpack(message, "{s:s}", "doing", &text) == 0) {
		free(worker->doing);
		worker->doing = xstrdup(text);
	} else if (json_unpack(message, "{s:s, s:s}", "error", &text, "hint", &hint) == 0) {
		error_set(&worker->error, "%s", text);
		error_hint(&worker->error, "%s", hint);
	} else if (!worker->result) {
		worker->result = json_incref(json_object_get(message, "result"));
	}
}

static bool read_reports(struct worker *worker)
{
	struct buf *pending = &worker->pending;
	size_t got = read_some(&worker->reports, pending), start = 0;

	if (!got)
		return false;
	for (size_t at = pending->length - got; at < pending->length; at++) {
		if (pending->data[at] != '\n')
			continue;
		if (worker->relay)
			worker->relay(worker->relay_context, pending->data + start, at + 1 - start);
		else
			take_report(worker, pending->data + start, at - start);
		start = at + 1;
	}
	buf_drop(pending, start);
	return true;
}

static bool read_output(struct worker *worker)
{
	size_t got = read_some(&worker->output, &worker->printed);

	worker->printed_total += got;
	if (worker->printed.length > (size_t)2 * WORKER_MOST_PRINTED)
		buf_drop(&worker->printed, worker->printed.length - (size_t)WORKER_MOST_PRINTED);
	return got > 0;
}

bool worker_serve(struct worker *worker, const struct pollfd polls[WORKER_POLLS])
{
	/* First, so that what was printed before a report is there when the report is relayed. */
	if (polls[POLL_OUTPUT].revents)
		read_output(worker);
	if (polls[POLL_REPORTS].revents & POLLOUT)
		channel_write_some(worker->reports, &worker->unsaid);
	if (polls[POLL_REPORTS].revents)
		read_reports(worker);
	if (!polls[POLL_PROCESS].revents)
		return false;
	int status = proc_wait(worker->pid);

	worker->pid = 0;
	while (read_reports(worker))
		continue;
	for (int i = 0; i < LAST_CHUNKS && read_output(worker); i++)
		continue;
	if (!worker->result && !*worker->error.message)
		error_set(&worker->error, "the operation's process ended with status %d, and gave no result",
			  status);
	return true;
}

void worker_say(struct worker *worker, const json_t *message)
{
	cleanup_free char *text = json_dumps(message, JSON_COMPACT);

	buf_printf(&worker->unsaid, "%s\n", text ? text : "");
}

void worker_hang_up(const struct worker *worker)
{
	shutdown(worker->reports, SHUT_WR);
}

void worker_cancel(const struct worker *worker)
{
	if (worker->pid > 0 && worker->manner != WORKER_CHANGES)
		kill(worker->pid, SIGKILL);
}

void worker_free(struct worker **worker)
{
	if (!*worker)
		return;
	json_decref((*worker)->result);
	strv_free(&(*worker)->notices);
	buf_free(&(*worker)->printed);
	buf_free(&(*worker)->pending);
	buf_free(&(*worker)->unsaid);
	free((*worker)->doing);
	fd_close(&(*worker)->process);
	fd_close(&(*worker)->reports);
	fd_close(&(*worker)->output);
	mem_free_pointer(worker);
}
