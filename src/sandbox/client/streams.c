/* What the streams that the caller gives become in the box. */
#include <fcntl.h>
#include <sys/stat.h>
#include <sys/sysmacros.h>
#include <unistd.h>

#include "box/channel.h"
#include "relay.h"

static const struct winsize default_size = { .ws_row = 24, .ws_col = 80 };

void relay_init(struct relay *relay, const struct sandbox_io *io)
{
	*relay = (struct relay){
		.io = io ? *io : (struct sandbox_io){ .streams = { -1, -1, -1 } },
		.link = { .init = -1, .master = -1, .output = -1 },
		.file = { -1, -1, { 0 } },
		.file_pipe = -1,
	};
}

/* Given the file itself, the box could open /proc/self/fd/0 anew, for writing. */
static int pipe_input(struct relay *relay, struct error *err)
{
	if (channel_pipe(&relay->file_pipe, &relay->file.to, 0) < 0)
		return error_sys(err, "cannot make a pipe");
	fcntl(relay->file.to, F_SETFL, O_NONBLOCK);
	relay->file.from = relay->io.streams[0];
	return relay->file_pipe;
}

static void describe_terminal(const struct sandbox_terminal *terminal, struct request_settings *settings)
{
	struct sandbox_look look = { .size = default_size };

	if (terminal)
		terminal->describe(terminal->context, settings->detach, &look);
	settings->terminal = settings->detach || look.wanted;
	settings->foreground = settings->detach || look.foreground;
	settings->interface &= settings->foreground;
	settings->has_modes = look.has_modes;
	settings->modes = look.modes;
	settings->size = look.size;
}

/*
 * A descriptor carries its rights into the box, past every mount and mask. So a terminal is never passed, as
 * the box could read from it long after the command has ended, and neither is a directory.
 */
int relay_choose_streams(struct relay *relay, struct request_settings *settings, int passed[3], size_t *count,
			 struct error *err)
{
	describe_terminal(relay->io.terminal, settings);
	for (int i = 0; i < 3; i++) {
		int fd = relay->io.streams[i];
		struct stat st;

		if (settings->detach || isatty(fd)) {
			if (!settings->terminal)
				return error_set(err,
						 "a standard stream is a terminal, which no box may hold");
			settings->streams[i] = STREAM_TERMINAL;
			continue;
		}
		if (fd >= 0 && fstat(fd, &st) < 0)
			return error_sys(err, "cannot use a standard stream");
		if (fd < 0 || (S_ISCHR(st.st_mode) && st.st_rdev == makedev(1, 3))) {
			settings->streams[i] = STREAM_NULL;
			continue;
		}
		if (S_ISDIR(st.st_mode))
			return error_set(
				err, "a standard stream is a directory, which would be a way out of the box");
		if (i == 0 && !S_ISFIFO(st.st_mode) && !S_ISSOCK(st.st_mode) &&
		    (fd = pipe_input(relay, err)) < 0)
			return -1;
		settings->streams[i] = STREAM_PASSED;
		passed[(*count)++] = fd;
	}
	return 0;
}

/* What the command did not read of a file is left for the next reader, as in `while read ...; done <file`. */
static void put_back_input(const struct relay *relay)
{
	int unread;

	if (relay->file_pipe >= 0 && ioctl(relay->file_pipe, FIONREAD, &unread) == 0)
		lseek(relay->file.from, -(off_t)(relay->file.pending.length + (size_t)unread), SEEK_CUR);
}

void relay_free(struct relay *relay)
{
	put_back_input(relay);
	relay_release_signals(relay);
	fd_close(&relay->link.init);
	fd_close(&relay->link.master);
	fd_close(&relay->link.output);
	fd_close(&relay->file.to);
	fd_close(&relay->file_pipe);
	buf_free(&relay->file.pending);
	buf_free(&relay->link.history);
}
