#include "send.h"

#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/socket.h>
#include <sys/un.h>
#include <unistd.h>

#include "box/fs.h"

/* The host saves a checkpoint before it replies. The agents give a hook a minute. */
#define PATIENCE_SECONDS 30

static const char *const names[] = {
	[REPORT_READY] = "ready",
	[REPORT_START] = "start",
	[REPORT_ASK] = "ask",
	[REPORT_END] = "end",
};

enum report_event report_event_named(const char *word)
{
	for (size_t i = 0; i < COUNT(names); i++)
		if (str_equal(names[i], word))
			return (enum report_event)i;
	return REPORT_NONE;
}

static char *memory_path(void)
{
	const char *run = getenv(REPORT_RUN);

	return run && str_is_name(run) ? xformat(REPORT_DIR "/run-%s", run) : NULL;
}

void memory_read(struct memory *memory)
{
	cleanup_free char *path = memory_path();
	cleanup_close int fd = path ? open(path, O_RDONLY | O_CLOEXEC) : -1;

	if (fd < 0 || read(fd, memory, sizeof(*memory)) != sizeof(*memory))
		*memory = (struct memory){ 0 };
}

/* Without it there are more reports, and none is lost. */
void memory_write(const struct memory *memory)
{
	cleanup_free char *path = memory_path();
	struct error ignored;

	if (path && fs_mkdirs(REPORT_DIR, 0700, &ignored) == 0)
		fs_write_file(AT_FDCWD, path, memory, sizeof(*memory), 0600, &ignored);
}

static bool is_inside_character(char byte)
{
	return (byte & 0xc0) == 0x80;
}

static json_t *bounded_text(const char *text, bool keeps_end)
{
	cleanup_free char *valid = str_valid_utf8(text);
	size_t from = 0, to = strlen(valid);

	while (to && strchr(" \t\r\n", valid[to - 1]))
		to--;
	if (to > REPORT_TEXT_LIMIT && keeps_end)
		for (from = to - REPORT_TEXT_LIMIT; is_inside_character(valid[from]);)
			from++;
	else if (to > REPORT_TEXT_LIMIT)
		for (to = REPORT_TEXT_LIMIT; is_inside_character(valid[to]);)
			to--;
	return json_stringn(valid + from, to - from);
}

static int connect_to(const char *path)
{
	struct sockaddr_un address = { .sun_family = AF_UNIX };
	const struct timeval patience = { .tv_sec = PATIENCE_SECONDS };
	cleanup_close int fd = socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0);

	strncpy(address.sun_path, path, sizeof(address.sun_path) - 1);
	if (fd < 0 || setsockopt(fd, SOL_SOCKET, SO_RCVTIMEO, &patience, sizeof(patience)) < 0 ||
	    setsockopt(fd, SOL_SOCKET, SO_SNDTIMEO, &patience, sizeof(patience)) < 0 ||
	    connect(fd, (struct sockaddr *)&address, sizeof(address)) < 0)
		return -1;
	return fd_take(&fd);
}

int report_send(enum report_event event, const char *conversation, const char *text, struct error *err)
{
	const char *path = getenv(REPORT_SOCKET);
	char reply;

	if (!path || !*path)
		return 0;
	cleanup_json json_t *message =
		json_pack("{s:s, s:o, s:o}", "event", names[event], "conversation",
			  json_text(conversation && *conversation ? conversation : NULL), "text",
			  bounded_text(text ? text : "", event == REPORT_END));
	cleanup_free char *json = json_dumps(message, JSON_COMPACT), *line = xformat("%s\n", json);
	cleanup_close int fd = connect_to(path);

	if (fd < 0 || send(fd, line, strlen(line), MSG_NOSIGNAL) != (ssize_t)strlen(line))
		return error_sys(err, "cannot report the turn at %s", path);
	shutdown(fd, SHUT_WR);
	recv(fd, &reply, 1, 0);
	return 0;
}
