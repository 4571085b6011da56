#include "state.h"

#include <errno.h>
#include <poll.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "box/channel.h"
#include "box/fs.h"
#include "kernel.h"
#include "wire.h"

#define PF_EXITING 4 /* in the flags of /proc/PID/stat */
#define FIELDS_BEFORE_FLAGS 6

int run_state_open(const char *run_dir, struct run_state *state, struct error *err)
{
	state->dir = open(run_dir, O_PATH | O_DIRECTORY | O_CLOEXEC);
	if (state->dir >= 0)
		state->live = openat(state->dir, "live", O_RDWR | O_CREAT | O_CLOEXEC, 0600);
	return state->live < 0 ? error_sys(err, "cannot open %s/live", run_dir) : 0;
}

void run_state_close(struct run_state *state)
{
	fd_close(&state->dir);
	fd_close(&state->live);
}

/* For those who only look: false if the box has never been started. */
static bool peek(const char *run_dir, struct run_state *state)
{
	state->dir = open(run_dir, O_PATH | O_DIRECTORY | O_CLOEXEC);
	if (state->dir >= 0)
		state->live = openat(state->dir, "live", O_RDONLY | O_CLOEXEC);
	return state->live >= 0;
}

/* A lock of the open file, which init inherits, and which others can ask about without taking it. */
static int lock(const struct run_state *state, int command, short type)
{
	struct flock whole = { .l_type = type };

	return fcntl(state->live, command, &whole) < 0 ? -1 : whole.l_type;
}

bool run_state_claim(const struct run_state *state)
{
	return lock(state, F_OFD_SETLK, F_WRLCK) >= 0;
}

bool run_state_is_live(const struct run_state *state)
{
	return lock(state, F_OFD_GETLK, F_RDLCK) == F_WRLCK;
}

static int read_number(int fd)
{
	char text[16] = "";

	return pread(fd, text, sizeof(text) - 1, 0) > 0 ? (int)strtol(text, NULL, 10) : -1;
}

static bool is_exiting(pid_t pid)
{
	cleanup_free char *path = xformat("/proc/%d/stat", (int)pid);
	cleanup_buf struct buf text = { 0 };
	cleanup_strv struct strv fields = { 0 };
	struct error ignored;

	if (fs_read_file(AT_FDCWD, path, &text, &ignored) < 0 || !strchr(buf_text(&text), ')'))
		return false;
	strv_split(&fields, strrchr(buf_text(&text), ')') + 1, " ");
	return fields.count > FIELDS_BEFORE_FLAGS &&
	       (strtoul(fields.items[FIELDS_BEFORE_FLAGS], NULL, 10) & PF_EXITING);
}

/* A dying init drops its lock first and ends the box's processes last. A pid in use again is not exiting. */
bool run_state_await_killed(const struct run_state *state)
{
	pid_t pid = read_number(state->live);

	if (pid <= 0)
		return false;
	cleanup_close int process = (int)syscall(SYS_pidfd_open, pid, 0);

	if (process >= 0 && is_exiting(pid))
		poll(&(struct pollfd){ process, POLLIN, 0 }, 1, -1);
	return true;
}

int run_state_listen(const struct run_state *state)
{
	return channel_listen(state->dir, "socket");
}

int run_state_connect(const struct run_state *state)
{
	return channel_connect(state->dir, "socket");
}

/* In place and of one width: replacing or truncating a file makes ext4 write it out at once. */
static int write_number(int fd, int number)
{
	char text[16];
	int length = snprintf(text, sizeof(text), "%-10d\n", number);

	return pwrite(fd, text, (size_t)length, 0) == length ? 0 : -1;
}

int run_state_sign(const struct run_state *state)
{
	char pid[16] = "";

	if (readlink("/proc/self", pid, sizeof(pid) - 1) < 0)
		return -1;
	return write_number(state->live, (int)strtol(pid, NULL, 10));
}

void run_state_record(const struct run_state *state, int status)
{
	cleanup_close int fd = openat(state->dir, "status", O_WRONLY | O_CREAT | O_CLOEXEC, 0600);

	if (fd >= 0)
		write_number(fd, status);
}

void run_state_release(const struct run_state *state)
{
	write_number(state->live, 0);
	lock(state, F_OFD_SETLK, F_UNLCK);
}

bool sandbox_is_live(const char *run_dir)
{
	cleanup_run_state struct run_state state = RUN_STATE_INIT;

	return peek(run_dir, &state) && run_state_is_live(&state);
}

static int last_status(const struct run_state *state)
{
	if (lock(state, F_OFD_SETLK, F_RDLCK) >= 0 && read_number(state->live) > 0)
		return 128 + SIGKILL;
	cleanup_close int fd = openat(state->dir, "status", O_RDONLY | O_CLOEXEC);

	return fd < 0 ? -1 : read_number(fd);
}

int sandbox_last_status(const char *run_dir)
{
	cleanup_run_state struct run_state state = RUN_STATE_INIT;

	return peek(run_dir, &state) ? last_status(&state) : -1;
}

int sandbox_wait(const char *run_dir, struct error *err)
{
	cleanup_run_state struct run_state state = RUN_STATE_INIT;

	if (peek(run_dir, &state) && lock(&state, F_OFD_SETLKW, F_RDLCK) < 0)
		return error_sys(err, "cannot wait for the box");
	int status = last_status(&state);

	return status < 0 ? 0 : status;
}

int sandbox_stop(const char *run_dir, struct error *err)
{
	cleanup_run_state struct run_state state = RUN_STATE_INIT;

	if (!peek(run_dir, &state))
		return fs_is_absent(errno) ? 0 : error_sys(err, "cannot open %s/live", run_dir);
	while (run_state_is_live(&state)) {
		cleanup_close int init = run_state_connect(&state);
		cleanup_message struct message last = { 0 };

		if (init < 0 && errno != ENOENT && errno != ECONNREFUSED)
			return error_sys(err, "cannot reach the box's init");
		/* Init may be just starting or just ending. It answers when it has ended. */
		if (init < 0 || wire_say(init, ASK_STOP, WIRE_VERSION) < 0 || !wire_receive(init, &last))
			usleep(1000);
	}
	run_state_await_killed(&state);
	return 0;
}
