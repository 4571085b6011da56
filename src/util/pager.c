/* Sends our output through a pager. */
#include "box/term.h"

#include <fcntl.h>
#include <signal.h>
#include <stdlib.h>
#include <unistd.h>

#include "box/channel.h"
#include "box/proc.h"

static struct {
	pid_t pid;
	int saved[3]; /* the streams that it has replaced */
} pager;

bool term_is_screen(FILE *stream)
{
	int fd = fileno(stream);

	return (pager.pid && fd >= 0 && fd < 3 && pager.saved[fd]) || isatty(fd);
}

void term_pager_start(const char *command)
{
	cleanup_close int reader = -1, writer = -1;

	if (pager.pid || channel_pipe(&reader, &writer, 0) < 0)
		return;
	fflush(stdout);
	pid_t pid = fork();

	if (pid == 0) {
		setenv("LESS", "FRX", 0);
		setenv("LV", "-c", 0);
		dup2(reader, STDIN_FILENO);
		execl("/bin/sh", "sh", "-c", command, (char *)NULL);
		_exit(127);
	}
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

int term_pager_end(struct error *err)
{
	if (!pager.pid)
		return fflush(stdout) != 0 || ferror(stdout) ? error_sys(err, "cannot write the output") : 0;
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
