/*
 * Docker takes an image such as "postgres" to be on its own registry. Podman has to be told where to look,
 * and Debian tells it nothing. Its error then does not say what to do.
 */
#include <fcntl.h>
#include <glob.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include "box/fs.h"
#include "box/notice.h"
#include "box/proc.h"
#include "inside.h"

#define KEY "unqualified-search-registries"
#define FILES "{/etc,~/.config}/containers/registries.conf{,.d/*.conf}"
#define PODMAN_FAILED 125

static bool sets_key(const char *path)
{
	cleanup_buf struct buf text = { 0 };
	cleanup_strv struct strv lines = { 0 };

	fs_read_file(AT_FDCWD, path, &text, &(struct error){ 0 });
	strv_split(&lines, buf_text(&text), "\r\n");
	strv_each (line, &lines)
		if (str_starts(*line + strspn(*line, " \t"), KEY))
			return true;
	return false;
}

bool short_names_are_set_up(void)
{
	CLEANUP(globfree) glob_t found = { 0 };

	glob(FILES, GLOB_BRACE | GLOB_TILDE, NULL, &found);
	array_each (path, found.gl_pathv, found.gl_pathc)
		if (sets_key(*path))
			return true;
	return getenv("CONTAINERS_REGISTRIES_CONF") != NULL;
}

/* The terminal's signals reach podman by themselves. Those that a process sends us are passed on. */
static int follow(pid_t podman, const sigset_t *signals)
{
	siginfo_t info;
	int status;

	while (waitpid(podman, &status, WNOHANG) != podman)
		if (sigwaitinfo(signals, &info) > 0 && info.si_signo != SIGCHLD && info.si_code <= 0)
			kill(podman, info.si_signo);
	return proc_exit_status(status);
}

int short_names_advise(struct error *err)
{
	static const int passed[] = { SIGCHLD, SIGHUP, SIGINT, SIGQUIT, SIGTERM, SIGUSR1, SIGUSR2 };
	sigset_t signals, before;

	sigemptyset(&signals);
	array_each (number, passed, COUNT(passed))
		sigaddset(&signals, *number);
	signal(SIGCHLD, SIG_DFL);
	sigprocmask(SIG_BLOCK, &signals, &before);
	pid_t pid = fork();

	if (pid <= 0) {
		sigprocmask(SIG_SETMASK, &before, NULL);
		return pid < 0 || prctl(PR_SET_PDEATHSIG, SIGKILL, 0, 0, 0) < 0
			       ? error_sys(err, "cannot start podman")
			       : 0;
	}
	int status = follow(pid, &signals);

	if (status == PODMAN_FAILED)
		notice_post(&(struct notice){
			NOTICE_INFO, "if a short name did not resolve: podman has no registry to look in",
			"Write the image as HOST/NAME, or add to ~/.config/containers/registries.conf: " KEY
			" = [\"HOST\"]" });
	_exit(status);
}
