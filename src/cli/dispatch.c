/* From a command line to a command, and from its result to an exit status. */
#include <unistd.h>

#include "box/cmd.h"
#include "box/proc.h"
#include "box/release.h"
#include "box/term.h"

static int configure_terminal(const struct args *args, struct error *err)
{
	const char *color = args_value(args, "color");
	int mode = color ? color_mode_of(color) : COLOR_AUTO;

	if (mode < 0)
		return error_usage(err, "--color takes auto, always or never, not '%s'", color);
	term_configure(args_has(args, "quiet"), (enum color_mode)mode);
	return 0;
}

static int hand_over(const char *program, char **argv, struct error *err)
{
	cleanup_free char *path = program ? proc_libexec(program, err) : NULL;

	if (!program)
		return error_set(err, "this program does not have that command: run it through 'box'");
	if (!path)
		return -1;
	execv(path, argv);
	return error_sys(err, "cannot run %s", path);
}

/* Common options may come before the command, as in "box --no-pager diff": move it to the front. */
static void put_command_first(char **argv)
{
	for (char **word = argv + 1; *word && !str_equal(*word, "--"); word++) {
		if (**word == '-' || (str_equal(word[-1], "--color") && color_mode_of(*word) >= 0))
			continue;
		for (char *name = *word; word > argv + 1; *--word = name)
			*word = word[-1];
		return;
	}
}

static int dispatch(char **argv, const char *fallback_program, struct args *args, struct error *err)
{
	const struct command *command;

	if (str_equal(argv[1], "--version") || str_equal(argv[1], "-V") || str_equal(argv[1], "version")) {
		puts("box " BOX_VERSION);
		return 0;
	}
	put_command_first(argv);
	if (!argv[1] || str_equal(argv[1], "--help") || str_equal(argv[1], "-h")) {
		help_print_overview(argv[1] ? stdout : stderr, commands);
		return argv[1] ? 0 : STATUS_USAGE;
	}
	if (command_find(commands, argv[1], &command, err) < 0)
		return -1;
	if (args_parse(command, argv + 2, args, err) < 0 || configure_terminal(args, err) < 0)
		return err->hint[0] ? -1 : error_hint(err, "Usage: box %s %s", command->name, command->usage);
	if (args_has(args, "help")) {
		help_print_command(stdout, command);
		return 0;
	}
	if (command->function)
		return command->function(args, err);
	return hand_over(command->program ? command->program : fallback_program, argv, err);
}

static int ask(void *context, const struct question *question, struct error *err)
{
	(void)context, (void)err;
	return term_confirm("%s", question->text) ? ANSWER_YES : ANSWER_NO;
}

int cmd_main(int argc, char **argv, const char *fallback_program)
{
	const struct front front = { .listener = term_listener, .ask = term_interactive() ? ask : NULL };
	cleanup_session struct session session = session_open(&front);
	CLEANUP(args_free) struct args args = { .session = &session, .table = commands };
	struct error err = { 0 };

	if (argc < 1)
		return STATUS_BOX_FAILED;
	int status = dispatch(argv, fallback_program, &args, &err);

	if (term_pager_end(status < 0 ? &(struct error){ 0 } : &err) < 0)
		status = -1;
	if (status >= 0)
		return status;
	notice_error(&err);
	if (err.status)
		return err.status;
	if (args.command && (args.command->runs_command || args_has(&args, "exit-code")))
		return STATUS_BOX_FAILED;
	return STATUS_FAILED;
}
