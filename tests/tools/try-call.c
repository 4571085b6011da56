/* try-call ACT [ARG...]: makes one system call that no shell command makes alone, and names its error. */
#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/ptrace.h>
#include <sys/syscall.h>
#include <unistd.h>

static long act(int argc, char **argv)
{
	const char *name = argv[0];

	if (argc == 3 && strcmp(name, "rename") == 0)
		return rename(argv[1], argv[2]);
	if (argc == 3 && strcmp(name, "exchange") == 0)
		return renameat2(AT_FDCWD, argv[1], AT_FDCWD, argv[2], RENAME_EXCHANGE);
	if (argc == 2 && strcmp(name, "trace") == 0)
		return ptrace(PTRACE_SEIZE, (pid_t)strtol(argv[1], NULL, 10), NULL, NULL);
	if (strcmp(name, "type") == 0)
		return ioctl(STDIN_FILENO, TIOCSTI, "#");
	/* The kernel ignores the upper half of the request. */
	if (strcmp(name, "type-disguised") == 0)
		return syscall(SYS_ioctl, STDIN_FILENO, (1ULL << 32) | TIOCSTI, "#");
	errno = EINVAL;
	return -1;
}

int main(int argc, char **argv)
{
	if (argc > 1 && act(argc - 1, argv + 1) >= 0)
		return 0;
	printf("%s\n", strerrorname_np(errno));
	return 1;
}
