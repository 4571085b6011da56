#include "box/ops/log.h"

#include "box/cmd.h"
#include "box/logs.h"
#include "box/term.h"

struct view {
	const char *option;
	enum log_kind kind;
	log_describer *describe; /* NULL: raw bytes */
};

static const struct view usual_view = { NULL, LOG_OF_EVENTS, log_describe_event };
static const struct view other_views[] = {
	{ "net", LOG_OF_CONNECTIONS, log_describe_connection },
	{ "exec", LOG_OF_PROGRAMS, log_describe_program },
	{ "output", LOG_OF_OUTPUT, NULL },
};

static int choose_view(const struct args *args, struct view *chosen, struct error *err)
{
	*chosen = usual_view;
	array_each (view, other_views, COUNT(other_views)) {
		if (!args_has(args, view->option))
			continue;
		if (chosen->option)
			return error_usage(err, "give only one of --net, --exec and --output");
		*chosen = *view;
	}
	if (args_has(args, "text") && chosen->describe)
		return error_usage(err, "--text goes with --output; the other logs are text already");
	if (!chosen->describe && args_has(args, "json"))
		return error_usage(err, "--output is a terminal's bytes, and has no JSON form");
	return 0;
}

static void print_escaped(struct buf *text)
{
	cleanup_buf struct buf safe = { 0 };

	escape_text(&safe, buf_text(text), text->length);
	fputs(buf_text(&safe), stdout);
}

static void print_line(void *context, json_t *entry)
{
	const struct view *view = context;
	cleanup_buf struct buf line = { 0 };

	view->describe(entry, &line);
	buf_puts(&line, "\n");
	print_escaped(&line);
}

static void print_json(void *context, json_t *entry)
{
	(void)context;
	json_print(json_incref(entry));
}

static void print_output(void *context, const struct buf *bytes)
{
	(void)context;
	fwrite(buf_text(bytes), 1, bytes->length, stdout);
}

static int flush(void *context, struct error *err)
{
	(void)context;
	return fflush(stdout) != 0 ? error_sys(err, "cannot write the log") : 0;
}

int cmd_log(const struct args *args, struct error *err)
{
	struct view view;

	if (choose_view(args, &view, err) < 0)
		return -1;
	const struct log_request request = {
		.box = args_word(args, 0),
		.kind = view.kind,
		.follow = args_has(args, "follow"),
		.as_text = args_has(args, "text") || term_is_screen(stdout),
		.sink = { args_has(args, "json") ? print_json : print_line, print_output, flush, &view },
	};

	return op_log(args->session, &request, err);
}
