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
#define STATUS_KILLED (128 + SIGKILL)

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

int run_state_signer(const struct run_state *state)
{
	return read_number(state->live);
}

int run_state_init_pid(const char *run_dir)
{
	cleanup_run_state struct run_state state = RUN_STATE_INIT;

	return peek(run_dir, &state) && run_state_is_live(&state) ? read_number(state.live) : -1;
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

/* With `idle`, no init is there to finish what the file says has begun. */
static int read_status(const struct run_state *state, bool idle)
{
	cleanup_close int fd = openat(state->dir, "status", O_RDONLY | O_CLOEXEC);
	char text[32] = "", *second = text, *end;

	if (fd < 0)
		return idle && read_number(state->live) > 0 ? STATUS_KILLED : -1;
	long status = pread(fd, text, sizeof(text) - 1, 0) > 0 ? strtol(text, &second, 10) : -1;

	/* The machine went down before the file's content reached the disk. */
	if (second == text)
		return idle ? STATUS_KILLED : -1;
	long running = strtol(second, &end, 10);

	if (end == second)
		running = read_number(state->live) > 0;
	return idle && running ? STATUS_KILLED : (int)status;
}

/* In one write, so that the two lines are never of different times. */
static int write_status(const struct run_state *state, int status, bool running)
{
	cleanup_close int fd = openat(state->dir, "status", O_WRONLY | O_CREAT | O_CLOEXEC, 0600);
	char text[32];
	int length = snprintf(text, sizeof(text), "%-10d\n%d\n", status, running);

	return fd >= 0 && pwrite(fd, text, (size_t)length, 0) == length ? 0 : -1;
}

int run_state_take_over(const struct run_state *state, bool for_errand)
{
	int status = read_status(state, true);

	return for_errand && status < 0 ? 0 : write_status(state, status, !for_errand);
}

int run_state_record(const struct run_state *state, int status, bool running)
{
	if (status < 0)
		status = read_status(state, false);
	if (status < 0 && !running && faccessat(state->dir, "status", F_OK, 0) < 0)
		return 0;
	return write_status(state, status, running);
}

int run_state_sync(const struct run_state *state)
{
	cleanup_close int fd = openat(state->dir, "status", O_RDONLY | O_CLOEXEC);

	return fd < 0 ? -1 : fdatasync(fd);
}

void run_state_release(const struct run_state *state)
{
	write_number(state->live, 0);
	lock(state, F_OFD_SETLK, F_UNLCK);
}

void run_state_abandon(const struct run_state *state, bool maybe_in_use)
{
	run_state_record(state, -1, false);
	if (!maybe_in_use)
		run_state_release(state);
}

bool sandbox_is_live(const char *run_dir)
{
	cleanup_run_state struct run_state state = RUN_STATE_INIT;

	return peek(run_dir, &state) && run_state_is_live(&state);
}

static int last_status(const struct run_state *state)
{
	return read_status(state, lock(state, F_OFD_SETLK, F_RDLCK) >= 0);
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

	/* Init syncs it too, but only after it has let us go. */
	if (status >= 0 && run_state_sync(&state) < 0 && errno != ENOENT)
		return error_sys(err, "cannot write %s/status", run_dir);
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
