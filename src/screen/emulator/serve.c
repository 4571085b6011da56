/*
 * box-screen text|follow ROWS
 * box-screen draw ROWS COLUMNS NEW-ROWS NEW-COLUMNS
 */
#include <errno.h>
#include <poll.h>
#include <seccomp.h>
#include <signal.h>
#include <sys/param.h>
#include <sys/time.h>
#include <unistd.h>

#include "box/fs.h"
#include "box/screen.h"
#include "painter.h"
#include "transcript.h"

#define CHUNK 65536
/* So little that the text which it can make is small too. */
#define SLICE 256
#define TICK_MS 250
#define LARGEST_SIDE 500

/* Of the processor's time, in microseconds: what it starts with and can save up, and what it earns. */
#define MOST_CREDIT 3000000
#define CREDIT_PER_BYTE 2
#define CREDIT_PER_WAKE 5000
/* Text may be this many times its output's size, besides the allowance. */
#define MOST_GROWTH 16
#define ALLOWANCE (4 << 20)

static const int allowed_calls[] = {
	SCMP_SYS(read),	       SCMP_SYS(write),		SCMP_SYS(poll),
	SCMP_SYS(ppoll),       SCMP_SYS(ppoll_time64),	SCMP_SYS(brk),
	SCMP_SYS(mmap),	       SCMP_SYS(mmap2),		SCMP_SYS(mremap),
	SCMP_SYS(munmap),      SCMP_SYS(madvise),	SCMP_SYS(getitimer),
	SCMP_SYS(setitimer),   SCMP_SYS(clock_gettime), SCMP_SYS(clock_gettime64),
	SCMP_SYS(exit),	       SCMP_SYS(exit_group),	SCMP_SYS(restart_syscall),
	SCMP_SYS(sigaltstack), /* for AddressSanitizer */
};

static int confine(void)
{
	scmp_filter_ctx filter = seccomp_init(SCMP_ACT_ERRNO(EPERM));
	int failed = !filter;
	sigset_t none;

	sigemptyset(&none);
	sigprocmask(SIG_SETMASK, &none, NULL);
	signal(SIGPROF, SIG_DFL);
	failed |= close_range(3, ~0U, 0);
	array_each (call, allowed_calls, failed ? 0 : COUNT(allowed_calls))
		failed |= seccomp_rule_add(filter, SCMP_ACT_ALLOW, *call, 0);
	failed = failed || seccomp_load(filter);
	seccomp_release(filter);
	return failed ? -1 : 0;
}

/* SIGPROF ends us when the credit is used up. */
static void earn(int64_t microseconds)
{
	struct itimerval timer = { 0 };

	getitimer(ITIMER_PROF, &timer);
	int64_t credit =
		MIN(timer.it_value.tv_sec * 1000000 + timer.it_value.tv_usec + microseconds, MOST_CREDIT);

	timer.it_value = (struct timeval){ (time_t)(credit / 1000000), (suseconds_t)(credit % 1000000) };
	setitimer(ITIMER_PROF, &timer, NULL);
}

struct stream {
	int input, output;
	char chunk[CHUNK];
	struct buf out;
	int64_t room; /* for more text */
};

static ssize_t take(struct stream *stream)
{
	ssize_t got = read(stream->input, stream->chunk, sizeof(stream->chunk));

	earn(MAX(got, 0) * CREDIT_PER_BYTE);
	stream->room += MAX(got, 0) * MOST_GROWTH;
	return got;
}

static int flush(struct stream *stream)
{
	stream->room -= (int64_t)stream->out.length;
	if (stream->room < 0 || fs_write_all(stream->output, buf_text(&stream->out), stream->out.length) < 0)
		return -1;
	buf_clear(&stream->out);
	return 0;
}

static int transcribe(struct stream *stream, int rows, bool follow)
{
	struct transcript transcript;
	int64_t tick = proc_now_ms() + TICK_MS;
	ssize_t got = 1;

	transcript_init(&transcript, rows, &stream->out);
	while (got > 0 && flush(stream) == 0) {
		int64_t left = tick - proc_now_ms();

		if (follow &&
		    (left <= 0 || poll(&(struct pollfd){ stream->input, POLLIN, 0 }, 1, (int)left) <= 0)) {
			earn(CREDIT_PER_WAKE);
			transcript_tick(&transcript);
			tick = proc_now_ms() + TICK_MS;
			continue;
		}
		got = take(stream);
		for (ssize_t at = 0; at < got; at += SLICE) {
			emulator_write(&transcript.emulator, stream->chunk + at,
				       (size_t)MIN(SLICE, got - at));
			if (stream->out.length > CHUNK && flush(stream) < 0)
				return -1;
		}
	}
	transcript_finish(&transcript);
	return got == 0 ? flush(stream) : -1;
}

static int draw(struct stream *stream, const int sides[4])
{
	struct painter painter;
	ssize_t got;

	painter_init(&painter, sides[0], sides[1]);
	while ((got = take(stream)) > 0)
		painter_write(&painter, stream->chunk, (size_t)got);
	painter_finish(&painter, sides[2], sides[3], &stream->out);
	return got == 0 ? flush(stream) : -1;
}

int screen_main(char **argv, int input, int output)
{
	struct stream stream = { .input = input, .output = output, .room = ALLOWANCE };
	bool draws = str_equal(argv[0], "draw"), follows = str_equal(argv[0], "follow");
	int sides[4];

	if (!draws && !follows && !str_equal(argv[0], "text"))
		return STATUS_USAGE;
	for (size_t i = 0; i < (draws ? COUNT(sides) : 1); i++) {
		long long side;

		if (!argv[i + 1] || !str_to_number(argv[i + 1], 0, UINT16_MAX, &side))
			return STATUS_USAGE;
		sides[i] = (int)MAX(MIN(side, LARGEST_SIDE), 2);
	}
	if (confine() < 0)
		return STATUS_FAILED;
	earn(MOST_CREDIT);
	return (draws ? draw(&stream, sides) : transcribe(&stream, sides[0], follows)) < 0 ? STATUS_FAILED
											   : 0;
}
