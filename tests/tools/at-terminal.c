/*
 * at-terminal STEP... -- COMMAND...
 *
 * Runs a command on a real pseudo-terminal, takes the steps, and ends with the command's status. All that the
 * terminal showed goes to standard output.
 *
 *   see:TEXT     wait until it shows TEXT, after what was seen last
 *   type:TEXT    press those keys
 *   size:RxC     resize it
 *   raw, cooked  wait until it is in that mode
 *   close        close it, as a window is closed
 */
#include <poll.h>
#include <pty.h>
#include <signal.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

#define PATIENCE_SECONDS 40
#define STATUS_STUCK 99

static char shown[1 << 22];
static size_t length, seen;
static int master;

/* False once nothing has the terminal open. */
static bool read_more(void)
{
	if (poll(&(struct pollfd){ master, POLLIN, 0 }, 1, 10) == 0)
		return true;
	ssize_t got = read(master, shown + length, sizeof(shown) - length);

	if (got <= 0)
		return false;
	fwrite(shown + length, 1, (size_t)got, stdout);
	fflush(stdout);
	length += (size_t)got;
	return true;
}

static bool has_come(const char *step)
{
	struct termios modes;

	if (strcmp(step, "raw") == 0 || strcmp(step, "cooked") == 0)
		return tcgetattr(master, &modes) == 0 && !(modes.c_lflag & ISIG) == (*step == 'r');
	const char *text = step + strlen("see:"),
		   *found = memmem(shown + seen, length - seen, text, strlen(text));

	if (found)
		seen = (size_t)(found - shown) + strlen(text);
	return found;
}

static bool take(const char *step)
{
	struct winsize size = { 0 };

	if (strncmp(step, "type:", 5) == 0)
		return write(master, step + 5, strlen(step + 5)) >= 0;
	if (sscanf(step, "size:%hux%hu", &size.ws_row, &size.ws_col) == 2)
		return ioctl(master, TIOCSWINSZ, &size) == 0;
	if (strcmp(step, "close") == 0)
		return close(master) == 0;
	for (time_t start = time(NULL); !has_come(step);)
		if (!read_more() || time(NULL) - start > PATIENCE_SECONDS)
			return false;
	return true;
}

int main(int argc, char **argv)
{
	int split = 1, status;

	while (split < argc && strcmp(argv[split], "--") != 0)
		split++;
	pid_t pid = split + 1 < argc ? forkpty(&master, NULL, NULL, &(struct winsize){ 24, 200, 0, 0 }) : -1;

	if (pid < 0)
		return STATUS_STUCK;
	if (pid == 0) {
		/* A test runner's background jobs ignore some of these. */
		for (int number = 1; number < NSIG; number++)
			signal(number, SIG_DFL);
		execvp(argv[split + 1], argv + split + 1);
		_exit(127);
	}
	for (int i = 1; i < split; i++) {
		if (!take(argv[i])) {
			printf("\nat-terminal: stuck at step %d, %s\n", i, argv[i]);
			return STATUS_STUCK;
		}
	}
	alarm(PATIENCE_SECONDS);
	while (read_more())
		continue;
	waitpid(pid, &status, 0);
	return WIFSIGNALED(status) ? 128 + WTERMSIG(status) : WEXITSTATUS(status);
}
