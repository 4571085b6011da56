/* One turn without an interface: what the agent prints is its answer, unless a hook has reported one. */
#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <spawn.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "box/fs.h"
#include "box/proc.h"
#include "send.h"

#define CHUNK (64 << 10)
/* So much of the output's end is kept, and at times twice that. */
#define KEPT (4 << 20)

struct listening {
	struct buf printed;
	char *answer, *conversation; /* from the fields that the agent's section names */
	size_t parsed; /* how much of `printed` has been searched for those */
};

static void listening_free(struct listening *listening)
{
	buf_free(&listening->printed);
	free(listening->answer);
	free(listening->conversation);
}

/* The variable holds the names that lead to a string, with dots between them. */
static void take_field(const json_t *value, const char *variable, char **into)
{
	cleanup_strv struct strv names = { 0 };

	strv_split(&names, getenv(variable) ? getenv(variable) : "", ".");
	strv_each (name, &names)
		value = json_object_get(value, *name);
	if (!names.count || !json_string_length(value))
		return;
	free(*into);
	*into = xstrdup(json_string_value(value));
}

static void take_fields(struct listening *listening, const char *text, size_t length)
{
	if (!getenv(REPORT_ANSWER_FIELD) && !getenv(REPORT_CONVERSATION_FIELD))
		return;
	cleanup_json json_t *value = json_loadb(text, length, JSON_ALLOW_NUL, NULL);

	take_field(value, REPORT_ANSWER_FIELD, &listening->answer);
	take_field(value, REPORT_CONVERSATION_FIELD, &listening->conversation);
}

static void keep(struct listening *listening, char *chunk, size_t length)
{
	struct buf *printed = &listening->printed;

	for (size_t i = 0; i < length; i++)
		if (!chunk[i])
			chunk[i] = ' ';
	buf_add(printed, chunk, length);
	for (const char *end = printed->data + printed->length - length; (end = strchr(end, '\n')); end++) {
		size_t next = (size_t)(end - printed->data) + 1;

		take_fields(listening, printed->data + listening->parsed, next - listening->parsed);
		listening->parsed = next;
	}
	if (printed->length < 2 * (size_t)KEPT)
		return;
	buf_drop(printed, KEPT);
	listening->parsed = listening->parsed > KEPT ? listening->parsed - KEPT : 0;
}

/* A reader that has gone does not end the turn. Returns how much there was. */
static size_t pass_on(int from, int output, struct listening *listening)
{
	static char chunk[CHUNK];
	ssize_t length = TEMP_FAILURE_RETRY(read(from, chunk, sizeof(chunk)));

	if (length <= 0)
		return 0;
	fs_write_all(output, chunk, (size_t)length);
	keep(listening, chunk, (size_t)length);
	return (size_t)length;
}

/* Until the agent ends: what it leaves running may keep the pipe open for ever. */
static void listen_to(pid_t agent, int from, int output, struct listening *listening)
{
	cleanup_close int process = (int)syscall(SYS_pidfd_open, agent, 0);
	struct pollfd watched[] = { { .fd = from, .events = POLLIN }, { .fd = process, .events = POLLIN } };
	int left = 0;

	while (TEMP_FAILURE_RETRY(poll(watched, COUNT(watched), -1)) > 0 && !watched[1].revents)
		if (!pass_on(from, output, listening))
			return;
	ioctl(from, FIONREAD, &left);
	for (size_t length = 1; left > 0 && length; left -= (int)length)
		length = pass_on(from, output, listening);
}

static void do_nothing(int signal)
{
	(void)signal;
}

/* A box sends these to the command's whole group, so the agent gets them too, and says how the turn ends. */
static void outlive_signals(void)
{
	static const int signals[] = { SIGHUP, SIGINT, SIGQUIT, SIGTERM, SIGUSR1, SIGUSR2, SIGPIPE };
	const struct sigaction caught = { .sa_handler = do_nothing, .sa_flags = SA_RESTART };

	array_each (signal, signals, COUNT(signals))
		sigaction(*signal, &caught, NULL);
}

static int start(char *const *argv, int output, pid_t *pid, struct error *err)
{
	posix_spawn_file_actions_t actions;

	posix_spawn_file_actions_init(&actions);
	posix_spawn_file_actions_adddup2(&actions, output, STDOUT_FILENO);
	int code = posix_spawnp(pid, argv[0], &actions, NULL, argv, environ);

	posix_spawn_file_actions_destroy(&actions);
	if (!code)
		return 0;
	error_set(err, "cannot run %s: %s", argv[0], code == ENOENT ? "command not found" : strerror(code));
	err->status = code == ENOENT ? STATUS_NOT_FOUND : STATUS_CANNOT_RUN;
	return -1;
}

static void report_end(struct listening *listening, const char *conversation)
{
	const struct buf *printed = &listening->printed;
	struct memory memory;
	struct error ignored;

	/* A last line without an end, and then one object on many lines. */
	take_fields(listening, buf_text(printed) + listening->parsed, printed->length - listening->parsed);
	take_fields(listening, buf_text(printed), printed->length);
	memory_read(&memory);
	if (!memory.answered || listening->answer || listening->conversation || conversation)
		report_send(REPORT_END, listening->conversation ? listening->conversation : conversation,
			    listening->answer ? listening->answer
			    : memory.answered ? NULL
					      : buf_text(printed),
			    &ignored);
}

int report_turn(char *const *argv, const char *conversation, int output, struct error *err)
{
	CLEANUP(listening_free) struct listening listening = { 0 };
	int ends[2];
	pid_t pid;

	if (pipe2(ends, O_CLOEXEC) < 0)
		return error_sys(err, "cannot make a pipe");
	cleanup_close int from = ends[0], to = ends[1];

	outlive_signals();
	if (start(argv, to, &pid, err) < 0)
		return -1;
	fd_close(&to);
	listen_to(pid, from, output, &listening);
	int status = proc_wait(pid);

	/* An agent that failed may not have saved a conversation under the id that it was given. */
	report_end(&listening, status == 0 ? conversation : NULL);
	return status;
}
