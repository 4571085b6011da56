#include "box/typing.h"

#include <fcntl.h>
#include <string.h>
#include <sys/ioctl.h>
#include <termios.h>
#include <unistd.h>

#include "box/channel.h"
#include "box/proc.h"

#define PASTE_START "\033[200~"
#define PASTE_END "\033[201~"
#define LOOK_EVERY_MS 50
#define LONGEST_DRAIN_MS 30000
#define PAUSE_MS 300

bool typing_is_raw(const struct typing *typing)
{
	struct termios modes;

	return typing->master >= 0 && tcgetattr(typing->master, &modes) == 0 && !(modes.c_lflag & ICANON);
}

static void enter_phase(struct typing *typing, enum typing_phase phase)
{
	typing->phase = phase;
	typing->since = proc_now_ms();
}

static bool is_control(uint32_t point)
{
	return (point < ' ' && point != '\n' && point != '\t') || (point >= 0x7f && point <= 0x9f);
}

void typing_begin(struct typing *typing, const char *text)
{
	size_t length = strlen(text);

	buf_clear(&typing->pending);
	buf_puts(&typing->pending, PASTE_START);
	for (size_t at = 0, size; at < length; at += size ? size : 1) {
		uint32_t point = 0;

		size = utf8_decode(text + at, length - at, &point);
		if (size && !is_control(point))
			buf_add(&typing->pending, text + at, size);
	}
	buf_puts(&typing->pending, PASTE_END);
	enter_phase(typing, TYPING_PASTES);
}

int64_t typing_watch(const struct typing *typing, struct pollfd *wanted)
{
	*wanted = (struct pollfd){ typing->phase == TYPING_PASTES ? typing->master : -1, POLLOUT, 0 };
	return typing->phase == TYPING_IDLE ? 0 : proc_now_ms() + LOOK_EVERY_MS;
}

static bool has_unread(const struct typing *typing)
{
	cleanup_close int peer =
		ioctl(typing->master, TIOCGPTPEER, O_RDONLY | O_NOCTTY | O_NONBLOCK | O_CLOEXEC);
	int unread = 0;

	return peer >= 0 && ioctl(peer, FIONREAD, &unread) == 0 && unread > 0;
}

void typing_go_on(struct typing *typing, bool may_enter)
{
	int64_t spent = proc_now_ms() - typing->since;

	switch (typing->phase) {
	case TYPING_PASTES:
		/* The box cannot reach the master, so it cannot make this write block. */
		channel_write_some(typing->master, &typing->pending);
		if (!typing->pending.length)
			enter_phase(typing, TYPING_DRAINS);
		break;
	case TYPING_DRAINS:
		if (spent >= LOOK_EVERY_MS && (spent > LONGEST_DRAIN_MS || !has_unread(typing)))
			enter_phase(typing, TYPING_PAUSES);
		break;
	case TYPING_PAUSES:
		if (spent >= PAUSE_MS && may_enter && write(typing->master, "\r", 1) == 1)
			enter_phase(typing, TYPING_ENTERED);
		break;
	default:
		break;
	}
}

void typing_free(struct typing *typing)
{
	fd_close(&typing->master);
	buf_free(&typing->pending);
}
