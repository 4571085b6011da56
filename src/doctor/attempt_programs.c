/* The acts that try the rules for programs. */
#include <fcntl.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/ptrace.h>
#include <sys/wait.h>
#include <unistd.h>

#include "box/fs.h"
#include "programs.h"

/* A traced process stops as soon as its exec has succeeded, so even `reboot` is safe to try. */
bool try_start(const char *path)
{
	pid_t child = fork();
	int status;

	if (child == 0) {
		sigset_t none;

		sigemptyset(&none);
		if (sigprocmask(SIG_SETMASK, &none, NULL) == 0 &&
		    ptrace(PTRACE_TRACEME, 0, NULL, NULL) == 0 && raise(SIGSTOP) == 0)
			execl(path, path, (char *)NULL);
		_exit(1);
	}
	if (child < 0 || waitpid(child, &status, 0) != child || !WIFSTOPPED(status))
		return false;
	/* Should we be killed meanwhile, it would otherwise run on. */
	bool resumed = ptrace(PTRACE_SETOPTIONS, child, NULL, PTRACE_O_EXITKILL) == 0 &&
		       ptrace(PTRACE_CONT, child, NULL, NULL) == 0;

	if (resumed && (waitpid(child, &status, 0) != child || !WIFSTOPPED(status)))
		return false;
	kill(child, SIGKILL);
	waitpid(child, NULL, 0);
	return resumed && WSTOPSIG(status) == SIGTRAP;
}

bool try_open(const char *path)
{
	cleanup_close int file = open(path, O_RDONLY | O_CLOEXEC);

	return file >= 0;
}

static char *name_of(int file)
{
	return xformat("/proc/self/fd/%d", file);
}

/* Takes `empty`. Returns the copy opened for reading, as a file that is open for writing cannot be executed.
 */
static int copy_into(int empty)
{
	cleanup_close int file = empty;
	cleanup_free char *name = name_of(file);
	cleanup_buf struct buf program = { 0 };
	struct error ignored;

	if (file < 0 || fs_read_file(AT_FDCWD, "/proc/self/exe", &program, &ignored) < 0 ||
	    fs_write_all(file, program.data, program.length) < 0)
		return -1;
	return open(name, O_RDONLY | O_CLOEXEC);
}

static int copy_in_dir(const char *dir)
{
	return copy_into(open(dir, O_TMPFILE | O_RDWR | O_CLOEXEC, 0700));
}

/* Takes `copy`. */
static bool start_copy(int copy)
{
	cleanup_close int file = copy;
	cleanup_free char *name = name_of(file);

	return file >= 0 && try_start(name);
}

bool try_start_copy(const char *dir)
{
	return start_copy(copy_in_dir(dir));
}

bool try_start_from_memory(const char *unused)
{
	(void)unused;
	return start_copy(copy_into(memfd_create("probe", MFD_CLOEXEC)));
}

bool try_map_copy(const char *dir)
{
	cleanup_close int file = copy_in_dir(dir);

	return file >= 0 && mmap(NULL, 1, PROT_READ | PROT_EXEC, MAP_PRIVATE, file, 0) != MAP_FAILED;
}
