#include "box/turn_inbox.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <unistd.h>

#include "box/agent.h"
#include "box/channel.h"
#include "box/launch.h"
#include "box/proc.h"
#include "box/turns.h"

/* JSON may spell a byte in six. */
#define LINE_LIMIT (8 * ANSWER_LIMIT)
#define CHUNK 65536
#define PATIENCE_MS 5000
/* Past the burst, callers wait their turn rather than being dropped, as a real one may be among them. */
#define CALL_COST_MS 20
#define WORK_COST_MS 500
#define BURST_MS 30000

static const char *const event_names[] = {
	[EVENT_READY] = "ready",
	[EVENT_START] = "start",
	[EVENT_ASK] = "ask",
	[EVENT_END] = "end",
};

int inbox_listen(const struct box *box, struct error *err)
{
	cleanup_free char *path = launch_turn_dir(box);

	if (mkdir(path, 0700) < 0 && errno != EEXIST)
		return error_sys(err, "cannot make %s", path);
	cleanup_close int dir = open(path, O_PATH | O_DIRECTORY | O_CLOEXEC);
	int listener = channel_listen_for(dir, path_base(LAUNCH_TURN_SOCKET), SOCK_STREAM | SOCK_NONBLOCK);

	return listener < 0 ? error_sys(err, "cannot listen in %s", path) : listener;
}

static void charge(struct inbox *inbox, int64_t cost)
{
	int64_t now = proc_now_ms();

	inbox->paid_until = (inbox->paid_until > now ? inbox->paid_until : now) + cost;
}

void inbox_charge(struct inbox *inbox)
{
	charge(inbox, WORK_COST_MS);
}

static bool is_overdrawn(const struct inbox *inbox)
{
	return inbox->paid_until - BURST_MS > proc_now_ms();
}

int64_t inbox_watch(const struct inbox *inbox, struct pollfd *wanted)
{
	bool waits = inbox->caller < 0 && is_overdrawn(inbox);

	*wanted = (struct pollfd){ inbox->caller >= 0 ? inbox->caller
				   : waits	      ? -1
						      : inbox->listener,
				   POLLIN, 0 };
	return inbox->caller >= 0 ? inbox->give_up_at : waits ? inbox->paid_until - BURST_MS : 0;
}

/* Less its NULs and last line ends, and cut between two characters. */
static char *bounded_text(const json_t *value)
{
	const char *text = json_string_value(value);
	size_t length = json_string_length(value);
	cleanup_buf struct buf kept = { 0 };

	if (length > ANSWER_LIMIT)
		for (length = ANSWER_LIMIT; (text[length] & 0xc0) == 0x80;)
			length--;
	for (size_t at = 0; at < length; at += strnlen(text + at, length - at) + 1)
		buf_add(&kept, text + at, strnlen(text + at, length - at));
	while (kept.length && strchr(" \r\n", kept.data[kept.length - 1]))
		kept.data[--kept.length] = '\0';
	return kept.length ? buf_take(&kept) : NULL;
}

static bool parse(const struct buf *line, struct turn_event *event)
{
	cleanup_json json_t *object = json_loadb(buf_text(line), line->length, JSON_ALLOW_NUL, NULL);
	const char *name = json_string_value(json_object_get(object, "event"));
	const char *conversation = json_string_value(json_object_get(object, "conversation"));

	for (size_t i = 0; i < COUNT(event_names); i++) {
		if (!str_equal(name, event_names[i]))
			continue;
		event->kind = (enum turn_event_kind)i;
		event->text = bounded_text(json_object_get(object, "text"));
		if (conversation && agent_is_conversation(conversation))
			event->conversation = xstrdup(conversation);
		return true;
	}
	return false;
}

static void answer_door(struct inbox *inbox)
{
	inbox->caller = accept4(inbox->listener, NULL, NULL, SOCK_CLOEXEC | SOCK_NONBLOCK);
	inbox->give_up_at = proc_now_ms() + PATIENCE_MS;
	buf_clear(&inbox->line);
	if (inbox->caller >= 0 || errno != EAGAIN)
		charge(inbox, CALL_COST_MS);
}

bool inbox_take(struct inbox *inbox, struct turn_event *event)
{
	if (inbox->caller < 0 && !is_overdrawn(inbox))
		answer_door(inbox);
	if (inbox->caller < 0)
		return false;
	char *space = buf_reserve(&inbox->line, CHUNK);
	ssize_t got = read(inbox->caller, space, CHUNK);
	bool broken = got < 0 && errno != EAGAIN;

	if (got > 0)
		buf_grew(&inbox->line, (size_t)got);
	bool whole = got == 0 || (got > 0 && space[got - 1] == '\n');

	if (whole && parse(&inbox->line, event)) {
		event->caller = fd_take(&inbox->caller);
		return true;
	}
	if (whole || broken || inbox->line.length > LINE_LIMIT || proc_now_ms() >= inbox->give_up_at)
		fd_close(&inbox->caller);
	return false;
}

void inbox_free(struct inbox *inbox)
{
	fd_close(&inbox->listener);
	fd_close(&inbox->caller);
	buf_free(&inbox->line);
}

void turn_event_free(struct turn_event *event)
{
	free(event->conversation);
	free(event->text);
	fd_close(&event->caller);
}
