/* The help, from a table of commands. */
#include "box/args.h"

static void print_options(FILE *stream, const struct command *command)
{
	cleanup_option_specs struct option_specs specs = { 0 };

	command_options(command, &specs);
	array_each (spec, specs.items, specs.count) {
		cleanup_free char *letter = spec->letter ? xformat("-%c,", spec->letter) : xstrdup("");
		cleanup_free char *name =
			xformat("--%s%s%s", spec->name, option_value_is_optional(spec) ? "" : " ",
				spec->value ? spec->value : "");

		fprintf(stream, "  %-3s %-25s %s\n", letter, name, spec->help);
	}
}

static void print_commands(FILE *stream, const struct command *table, const char *title, bool everyday)
{
	fprintf(stream, "\n%s:\n", title);
	for (const struct command *command = table; command->name; command++)
		if (command->everyday == everyday)
			fprintf(stream, "  %-11s %s\n", command->name, command->summary);
}

void help_print_overview(FILE *stream, const struct command *table)
{
	fputs("Usage: box COMMAND [NAME] [OPTION...]\n\n"
	      "Runs a coding agent on a copy-on-write snapshot of a project, and lands only what you review.\n",
	      stream);
	print_commands(stream, table, "Every day", true);
	print_commands(stream, table, "Now and then", false);
	fputs("\nExamples:\n  box new fix --agent claude\n  box diff fix\n  box apply fix\n  box destroy fix\n\n"
	      "NAME may be left out in a project that has one box. 'box help COMMAND' shows the options,\n"
	      "'box --version' the version.\n",
	      stream);
}

void help_print_command(FILE *stream, const struct command *command)
{
	cleanup_strv struct strv examples = { 0 };

	fprintf(stream, "Usage: box %s %s\n\nbox %s: %s.\n", command->name, command->usage, command->name,
		command->summary);
	if (command->details)
		fprintf(stream, "%s\n", command->details);
	fputs("\nOptions:\n", stream);
	print_options(stream, command);
	fputs("\nExamples:\n", stream);
	strv_split(&examples, command->examples, "\n");
	strv_each (example, &examples)
		fprintf(stream, "  %s\n", *example);
}
