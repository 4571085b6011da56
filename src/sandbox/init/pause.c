/* Init's part in a pause: it finds a moment at which no directory is being rebuilt, and starts the holder. */
#include <signal.h>
#include <sys/wait.h>
#include <unistd.h>

#include "init.h"

static struct job *first_asking(const struct init *init)
{
	array_each (job, init->jobs, init->job_count)
		if ((*job)->wants_pause && (*job)->client >= 0)
			return *job;
	return NULL;
}

bool pause_is_on(const struct init *init)
{
	return init->holder || first_asking(init);
}

void pause_when_due(struct init *init)
{
	struct job *job = init->holder || init->held_count ? NULL : first_asking(init);
	struct error err = { 0 };

	if (!job)
		return;
	pid_t pid = fork();

	if (pid == 0)
		hold_box(job->client);
	if (pid < 0) {
		error_sys(&err, "cannot start a process in the box");
		wire_fail(job->client, &err);
	}
	init->holder = pid < 0 ? 0 : pid;
	fd_close(&job->client);
}

bool pause_on_child(struct init *init, pid_t pid, int status)
{
	/* Where it cannot trace, the holder stops our children, and wakes them itself. */
	if (pid != init->holder)
		return init->holder && WIFSTOPPED(status);
	if (WIFSTOPPED(status))
		kill(pid, SIGKILL);
	else
		init->holder = 0;
	return true;
}
