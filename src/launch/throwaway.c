/* Runs a command in a throwaway box. It stands where a terminal would, to read the output as it comes. */
#include "box/throwaway.h"

#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <unistd.h>

#include "box/channel.h"
#include "box/escape.h"
#include "box/fs.h"
#include "box/launch.h"
#include "box/net.h"
#include "box/notice.h"
#include "box/programs.h"

#define CHUNK 65536
#define LONGEST_LINE 4096

enum stream {
	SHOWN,
	ANSWER,
	STREAMS
};

struct reader {
	const struct throwaway_command *command;
	int ours[STREAMS], theirs[STREAMS];
	struct buf line;
	bool too_long;
};

static void reader_free(struct reader *reader)
{
	for (int i = 0; i < STREAMS; i++) {
		fd_close(&reader->ours[i]);
		fd_close(&reader->theirs[i]);
	}
	buf_free(&reader->line);
}

/* The bar keeps a line from passing for one of box's own. */
static void post_line(struct reader *reader)
{
	struct buf *line = &reader->line, *tail = reader->command->tail;
	cleanup_buf struct buf shown = { 0 };

	buf_puts(&shown, "  | ");
	escape_text(&shown, buf_text(line),
		    line->length - (line->length && line->data[line->length - 1] == '\r'));
	buf_clear(line);
	notice_info("%s", shown.data);
	if (!tail)
		return;
	buf_printf(tail, "%s\n", shown.data);
	if (tail->length > THROWAWAY_TAIL)
		buf_drop(tail, (size_t)(strchr(tail->data + tail->length - THROWAWAY_TAIL / 2, '\n') + 1 -
					tail->data));
}

/* False if there was nothing to read. */
static bool take(struct reader *reader, enum stream stream)
{
	const struct throwaway_command *command = reader->command;
	char text[CHUNK];
	ssize_t got = read(reader->ours[stream], text, sizeof(text));

	if (got > 0 && stream == ANSWER) {
		reader->too_long |= command->answer->length + (size_t)got > command->answer_limit;
		buf_add(command->answer, text, reader->too_long ? 0 : (size_t)got);
	}
	for (ssize_t i = 0; stream == SHOWN && i < got; i++) {
		bool in_character = (text[i] & 0xc0) == 0x80 && reader->line.length < LONGEST_LINE + 3;

		if (text[i] == '\n' || (reader->line.length >= LONGEST_LINE && !in_character))
			post_line(reader);
		buf_add(&reader->line, text + i, text[i] != '\n');
	}
	return got > 0;
}

static int watch(void *context, struct pollfd polls[SANDBOX_TERMINAL_POLLS])
{
	const struct reader *reader = context;

	for (int i = 0; i < SANDBOX_TERMINAL_POLLS; i++)
		polls[i] = (struct pollfd){ i < STREAMS ? reader->ours[i] : -1, POLLIN, 0 };
	return -1;
}

static bool serve(void *context, const struct pollfd polls[SANDBOX_TERMINAL_POLLS])
{
	for (enum stream stream = 0; stream < STREAMS; stream++)
		if (polls[stream].revents)
			take(context, stream);
	return false;
}

static void describe(void *context, bool detach, struct sandbox_look *look)
{
	(void)context, (void)detach, (void)look;
}

/* A signal ends us, and with us the command. */
static int hold_signals(void *context, sigset_t *usual, struct error *err)
{
	(void)context, (void)err;
	return sigprocmask(SIG_BLOCK, NULL, usual);
}

static void join(void *context, struct sandbox_link *link)
{
	(void)context, (void)link;
}

static void leave(void *context, bool detached)
{
	(void)context, (void)detached;
}

static void pass(void *context)
{
	(void)context;
}

static int open_pipe(struct reader *reader, enum stream stream)
{
	if (channel_pipe(&reader->ours[stream], &reader->theirs[stream], 0) < 0)
		return -1;
	return fcntl(reader->ours[stream], F_SETFL, O_NONBLOCK);
}

static int launch_there(const struct throwaway *throwaway, const struct throwaway_command *command,
			const struct sandbox_io *io, struct error *err)
{
	const struct box *box = throwaway->box;
	cleanup_free char *run_dir = box_run_dir(box), *log_dir = box_log_dir(box),
			  *home_dir = box_home_dir(box);
	cleanup_strv struct strv argv = { 0 };
	cleanup_free char *system_dir = NULL;

	if (launch_system_dir(box, &throwaway->draft.state, &system_dir, err) < 0)
		return -1;
	const struct launch_site site = {
		.spec = { .name = box->name,
			  .is_box = true,
			  .box_home = store_home(throwaway->store),
			  .run_dir = run_dir,
			  .log_dir = log_dir,
			  .home_dir = home_dir,
			  .system_dir = system_dir,
			  .options = &box->options,
			  .trees = &throwaway->trees },
		.project = box->project,
		.dir = command->dir,
		.silent = true,
	};
	int64_t mark = net_log_mark(log_dir), programs_mark = programs_log_mark(log_dir);

	strv_split(&argv, "/bin/sh -c", " ");
	strv_add(&argv, command->script);
	strv_add(&argv, "sh");
	for (const char *const *arg = command->args; arg && *arg; arg++)
		strv_add(&argv, *arg);
	store_disconnect(throwaway->store);
	int status = launch_at(&site, &(struct launch){ .argv = argv, .io = io, .timeout = command->timeout },
			       err);

	/* In the name of the box whose rules these are. */
	if (status > 0) {
		net_report_blocked(log_dir, mark, box->name);
		programs_report_refused(log_dir, programs_mark, box->name);
	}
	return status;
}

int throwaway_run(const struct throwaway *throwaway, const struct throwaway_command *command,
		  struct error *err)
{
	CLEANUP(reader_free) struct reader reader = { command, { -1, -1 }, { -1, -1 }, { 0 }, false };
	cleanup_close int input =
		command->input ? fs_memory_file(command->input->data, command->input->length) : -1;
	const struct sandbox_terminal terminal = { .describe = describe,
						   .hold_signals = hold_signals,
						   .join = join,
						   .watch = watch,
						   .serve = serve,
						   .on_wants_input = pass,
						   .on_stopped = pass,
						   .leave = leave,
						   .release_signals = pass,
						   .context = &reader };
	int64_t start = proc_now_ms();

	if ((command->input && input < 0) || open_pipe(&reader, SHOWN) < 0 ||
	    (command->answer && open_pipe(&reader, ANSWER) < 0))
		return error_sys(err, "cannot make a pipe");
	const struct sandbox_io io = {
		.streams = { input, reader.theirs[command->answer ? ANSWER : SHOWN], reader.theirs[SHOWN] },
		.terminal = &terminal,
	};
	int status = launch_there(throwaway, command, &io, err);

	while (take(&reader, SHOWN) || take(&reader, ANSWER))
		continue;
	if (reader.line.length)
		post_line(&reader);
	if (status == STATUS_TIMEOUT && command->timeout &&
	    proc_now_ms() - start >= command->timeout * 1000LL) {
		error_set(err, "it timed out after %u second%s", command->timeout,
			  str_plural(command->timeout));
		err->code = ETIMEDOUT;
		return -1;
	}
	if (status >= 0 && reader.too_long) {
		cleanup_free char *size = str_size(command->answer_limit);

		return error_set(err, "it wrote more than %s", size);
	}
	return status;
}
