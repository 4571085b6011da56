/* Running other programs. */
#include "box/proc.h"

#include <errno.h>
#include <fcntl.h>
#include <linux/sockios.h>
#include <poll.h>
#include <spawn.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

#include "box/channel.h"
#include "box/fs.h"
#include "box/notice.h"

#define END_POLL_NS (200 * 1000 * 1000)
#define FEED_POLL_NS (50 * 1000)

int proc_exit_status(int wait_status)
{
	return WIFSIGNALED(wait_status) ? 128 + WTERMSIG(wait_status) : WEXITSTATUS(wait_status);
}

void proc_defer_interrupts(sigset_t *before)
{
	sigset_t polite;

	sigemptyset(&polite);
	sigaddset(&polite, SIGINT);
	sigaddset(&polite, SIGTERM);
	sigaddset(&polite, SIGHUP);
	sigprocmask(SIG_BLOCK, &polite, before);
}

int proc_wait(pid_t pid)
{
	int status;

	while (waitpid(pid, &status, 0) < 0)
		if (errno != EINTR)
			return STATUS_BOX_FAILED;
	return proc_exit_status(status);
}

const char *proc_env_value(const struct strv *env, const char *name)
{
	size_t length = strlen(name);

	for (size_t i = env->count; i-- > 0;)
		if (strncmp(env->items[i], name, length) == 0 && env->items[i][length] == '=')
			return env->items[i] + length + 1;
	return NULL;
}

void proc_env_change(struct strv *env, const char *change)
{
	size_t length = strcspn(change, "=");

	for (size_t i = env->count; i-- > 0;)
		if (strncmp(env->items[i], change, length) == 0 && env->items[i][length] == '=')
			strv_remove(env, env->items[i]);
	if (change[length])
		strv_add(env, change);
}

/* `fds` become the child's standard streams; a negative one is left as ours. */
static pid_t spawn(const struct proc *proc, const int fds[3])
{
	cleanup_strv struct strv env = { 0 }, argv = { 0 };
	posix_spawn_file_actions_t actions;
	char *nothing[] = { NULL };
	pid_t pid;

	for (char **variable = environ; *variable; variable++)
		strv_add(&env, *variable);
	for (size_t i = 0; proc->env && i < proc->env->count; i++)
		proc_env_change(&env, proc->env->items[i]);
	strv_add(&argv, proc->argv[0]);
	for (const char *const *arg = proc->argv + 1; *arg; arg++)
		strv_add(&argv, *arg);
	posix_spawn_file_actions_init(&actions);
	for (int i = 0; i < 3; i++)
		if (fds[i] >= 0)
			posix_spawn_file_actions_adddup2(&actions, fds[i], i);
	if (proc->keep_fd > 2)
		posix_spawn_file_actions_adddup2(&actions, proc->keep_fd, proc->keep_fd);
	if (proc->dir)
		posix_spawn_file_actions_addchdir_np(&actions, proc->dir);
	int code = posix_spawnp(&pid, argv.items[0], &actions, NULL, argv.items,
				env.count ? env.items : nothing);

	posix_spawn_file_actions_destroy(&actions);
	errno = code;
	return code ? -1 : pid;
}

struct feed {
	const struct proc_sequel *sequel;
	int socket; /* closed once all is sent */
	bool has_started;
};

static void feed_close(struct feed *feed)
{
	fd_close(&feed->socket);
}

/*
 * The child's answer may be stuck in its buffer. But it reads the sequel's first byte, which is sent by
 * itself, only when it has finished with all before.
 */
static void feed_more(struct feed *feed)
{
	const struct proc_sequel *sequel = feed->sequel;
	int unread = 0;

	if (feed->socket < 0 || (ioctl(feed->socket, SIOCOUTQ, &unread) == 0 && unread))
		return;
	if (!feed->has_started && send(feed->socket, sequel->text, 1, MSG_NOSIGNAL) == 1) {
		feed->has_started = true;
		return;
	}
	if (feed->has_started && sequel->may_follow(sequel->context))
		send(feed->socket, sequel->text + 1, strlen(sequel->text + 1), MSG_NOSIGNAL);
	shutdown(feed->socket, SHUT_WR);
	feed_close(feed);
}

static int feed_start(struct feed *feed, const struct buf *first)
{
	cleanup_close int theirs = -1;

	if (channel_pair(&feed->socket, &theirs, SOCK_STREAM) < 0 ||
	    fs_write_all(feed->socket, first->data, first->length) < 0)
		return -1;
	return fd_take(&theirs);
}

/* Reads both pipes until the child has ended; what it left running may keep them open for longer. */
static int collect(pid_t pid, const int fds[2], struct buf *const into[2], struct feed *feed)
{
	struct pollfd polls[] = { { fds[0], POLLIN, 0 }, { fds[1], POLLIN, 0 } };
	int status = -1, wait_status;

	while (polls[0].fd >= 0 || polls[1].fd >= 0 || feed->socket >= 0) {
		feed_more(feed);
		long patience = status >= 0 ? 0 : feed->socket >= 0 ? FEED_POLL_NS : END_POLL_NS;

		if (ppoll(polls, 2, &(struct timespec){ .tv_nsec = patience }, NULL) == 0) {
			if (status >= 0)
				break;
			if (waitpid(pid, &wait_status, WNOHANG) == pid)
				status = proc_exit_status(wait_status);
		}
		for (int i = 0; i < 2; i++) {
			if (!polls[i].revents)
				continue;
			ssize_t got = read(polls[i].fd, buf_reserve(into[i], 16384), 16384);

			polls[i].revents = 0;
			if (got > 0)
				buf_grew(into[i], (size_t)got);
			else if (got == 0 || errno != EINTR)
				polls[i].fd = -1;
		}
	}
	return status < 0 ? proc_wait(pid) : status;
}

int proc_run(const struct proc *proc, struct error *err)
{
	cleanup_close int input = -1, output = -1, errors = -1, child_output = -1, child_errors = -1;
	CLEANUP(feed_close) struct feed feed = { proc->sequel, -1, false };

	/* Otherwise a file rather than a pipe: the child gets all of its input even if we are killed. */
	if (proc->input && proc->sequel)
		input = feed_start(&feed, proc->input);
	else if (proc->input)
		input = fs_memory_file(proc->input->data, proc->input->length);
	else if (!proc->interactive)
		input = open("/dev/null", O_RDONLY | O_CLOEXEC);
	if ((input < 0 && (proc->input || !proc->interactive)) ||
	    (proc->output && channel_pipe(&output, &child_output, 0) < 0) ||
	    (proc->errors && channel_pipe(&errors, &child_errors, 0) < 0))
		return error_sys(err, "cannot run %s", proc->argv[0]);
	notice_flush();
	int output_to = proc->output || proc->interactive ? child_output : STDERR_FILENO;
	pid_t pid = spawn(proc, (int[]){ input, output_to, child_errors });

	if (pid < 0)
		return error_sys(err, "cannot run %s", proc->argv[0]);
	fd_close(&input);
	fd_close(&child_output);
	fd_close(&child_errors);
	return collect(pid, (int[]){ output, errors }, (struct buf *[]){ proc->output, proc->errors }, &feed);
}

int proc_partner_start(const struct proc *proc, struct proc_partner *partner, struct error *err)
{
	cleanup_close int ours = -1, theirs = -1, nowhere = open("/dev/null", O_WRONLY | O_CLOEXEC);

	if (nowhere < 0 || channel_pair(&ours, &theirs, SOCK_STREAM) < 0 ||
	    !(partner->answers = fdopen(ours, "r")))
		return error_sys(err, "cannot run %s", proc->argv[0]);
	fd_take(&ours);
	partner->pid = spawn(proc, (int[]){ theirs, theirs, nowhere });
	if (partner->pid > 0)
		return 0;
	error_sys(err, "cannot run %s", proc->argv[0]);
	proc_partner_end(partner);
	return -1;
}

int proc_partner_tell(const struct proc_partner *partner, const char *text)
{
	return send(fileno(partner->answers), text, strlen(text), MSG_NOSIGNAL) == (ssize_t)strlen(text) ? 0
													 : -1;
}

void proc_partner_end(struct proc_partner *partner)
{
	if (partner->answers) {
		/* A fork of ours may have the socket too. */
		shutdown(fileno(partner->answers), SHUT_RDWR);
		fclose(partner->answers);
	}
	if (partner->pid > 0)
		proc_wait(partner->pid);
	*partner = (struct proc_partner){ 0 };
}

char *proc_libexec(const char *name, struct error *err)
{
	cleanup_free char *self = realpath("/proc/self/exe", NULL);

	if (!self) {
		error_sys(err, "cannot find box's own program through /proc");
		return NULL;
	}
	cleanup_free char *dir = path_dir(self);
	cleanup_free char *path =
		xformat("%s/%s%s", dir, str_ends(dir, "/libexec/box") ? "" : "../libexec/box/", name);

	if (access(path, X_OK) == 0)
		return path_normalize(path);
	error_sys(err, "cannot run %s", path);
	error_hint(err, "Install box again: it needs libexec/box beside its bin directory.");
	return NULL;
}

char *proc_which(const char *name)
{
	cleanup_strv struct strv dirs = { 0 };
	const char *search = getenv("PATH");

	strv_split(&dirs, search ? search : "/usr/bin:/bin", ":");
	strv_each (dir, &dirs) {
		cleanup_free char *path = path_join(*dir, name);

		if (**dir == '/' && access(path, X_OK) == 0 && !fs_is_dir(path))
			return mem_take(&path);
	}
	return NULL;
}

int64_t proc_now_ms(void)
{
	struct timespec now;

	clock_gettime(CLOCK_MONOTONIC, &now);
	return (int64_t)now.tv_sec * 1000 + now.tv_nsec / 1000000;
}
