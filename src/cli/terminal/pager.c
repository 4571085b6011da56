/* Sends our output through a pager. */
#include "box/term.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/ioctl.h>
#include <sys/stat.h>
#include <unistd.h>

#include "box/channel.h"
#include "box/proc.h"

/* A program may read its end of a pipe only after we have exited, so we cannot wait for ever. */
#define READER_PATIENCE_MS 500
#define LONGEST_POLL_MS 50

static struct {
	pid_t pid;
	int saved[3]; /* the streams that it has replaced */
} pager;

bool term_is_screen(FILE *stream)
{
	int fd = fileno(stream);

	return (pager.pid && fd >= 0 && fd < 3 && pager.saved[fd]) || isatty(fd);
}

/* What git gives its pager. One such as delta reads its own settings from the repository that it is in. */
__attribute__((noreturn)) static void become_pager(const char *command, const char *dir, int input)
{
	struct winsize size;

	setenv("LESS", "FRX", 0);
	setenv("LV", "-c", 0);
	if (ioctl(STDOUT_FILENO, TIOCGWINSZ, &size) == 0 && size.ws_col)
		setenv("COLUMNS", xformat("%u", size.ws_col), 0);
	if (dup2(input, STDIN_FILENO) >= 0 && chdir(dir) == 0)
		execl("/bin/sh", "sh", "-c", command, (char *)NULL);
	_exit(STATUS_NOT_FOUND);
}

void term_pager_start(const char *command, const char *dir)
{
	cleanup_close int reader = -1, writer = -1;

	if (pager.pid || channel_pipe(&reader, &writer, 0) < 0)
		return;
	fflush(stdout);
	pid_t pid = fork();

	if (pid == 0)
		become_pager(command, dir, reader);
	if (pid < 0)
		return;
	pager.pid = pid;
	/* Quitting the pager early is no failure, and Ctrl-C belongs to the pager. */
	signal(SIGPIPE, SIG_IGN);
	signal(SIGINT, SIG_IGN);
	for (int fd = STDOUT_FILENO; fd <= STDERR_FILENO; fd++) {
		if (fd == STDERR_FILENO && !isatty(fd))
			continue;
		pager.saved[fd] = fcntl(fd, F_DUPFD_CLOEXEC, 3);
		dup2(writer, fd);
	}
}

bool term_output_was_read(void)
{
	struct pollfd output = { .fd = STDOUT_FILENO };
	struct stat st;
	int unread;

	if (fflush(stdout) != 0 || ferror(stdout))
		return false;
	if (fstat(STDOUT_FILENO, &st) < 0 || !S_ISFIFO(st.st_mode))
		return true;
	/* A write succeeds once it is in the pipe's buffer, which holds more than most patches. */
	for (int waited = 0; ioctl(STDOUT_FILENO, FIONREAD, &unread) == 0 && unread > 0;) {
		int pause = waited < LONGEST_POLL_MS ? 1 : LONGEST_POLL_MS;

		if (output.revents & POLLERR)
			return false;
		if (waited < READER_PATIENCE_MS)
			waited += pause;
		else if (!pager.pid)
			break;
		poll(&output, 1, pause);
	}
	return true;
}

/* Of a write that failed earlier, stdio keeps a flag and not the cause. */
static int check_output(struct error *err)
{
	struct pollfd output = { .fd = STDOUT_FILENO };

	if (fflush(stdout) == 0) {
		if (!ferror(stdout))
			return 0;
		errno = poll(&output, 1, 0) > 0 && (output.revents & (POLLERR | POLLHUP)) ? EPIPE : EIO;
	}
	return error_sys(err, "cannot write the output");
}

int term_pager_end(struct error *err)
{
	if (!pager.pid)
		return check_output(err);
	fflush(stdout);
	for (int fd = STDOUT_FILENO; fd <= STDERR_FILENO; fd++) {
		if (pager.saved[fd] > 0) {
			dup2(pager.saved[fd], fd);
			close(pager.saved[fd]);
		}
		pager.saved[fd] = 0;
	}
	int status = proc_wait(pager.pid);

	pager.pid = 0;
	clearerr(stdout);
	signal(SIGPIPE, SIG_DFL);
	signal(SIGINT, SIG_DFL);
	if (status == 0 || status > STATUS_NOT_FOUND)
		return 0;
	error_set(err, "the pager failed with status %d", status);
	return error_hint(err, "Correct GIT_PAGER, core.pager or PAGER, or add --no-pager.");
}
