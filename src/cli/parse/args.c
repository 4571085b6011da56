/* Parses a command's arguments. Options may stand anywhere before "--". */
#include "box/args.h"

#include <stdlib.h>
#include <string.h>

#include "box/term.h"

/* By letter if `name` is NULL. Collects all the names, for a suggestion. */
static const struct option_spec *find_option(const struct args *args, const char *name, char letter,
					     struct strv *names)
{
	array_each (spec, args->known.items, args->known.count) {
		if (name ? str_equal(spec->name, name) : spec->letter == letter)
			return spec;
		strv_add(names, spec->name);
	}
	return NULL;
}

bool option_value_is_optional(const struct option_spec *spec)
{
	return spec->value && str_starts(spec->value, "[=");
}

/* `attached` is the value within the same argument, or NULL; else the next argument is taken. */
static int add_option(struct args *args, const struct option_spec *spec, const char *attached, char ***argv,
		      struct error *err)
{
	const char *value = attached;

	if (attached && !spec->value)
		return error_usage(err, "--%s takes no value", spec->name);
	if (!attached && str_equal(spec->name, "color") && color_mode_of((*argv)[1]) < 0)
		value = "always";
	if (spec->value && !value && !option_value_is_optional(spec)) {
		if (!(*argv)[1] || str_equal((*argv)[1], "--"))
			return error_usage(err, "--%s needs a value: %s", spec->name, spec->value);
		value = *++*argv;
	}
	*array_push(args->options, args->option_count) = (struct given_option){ spec, value };
	if (args->command->takes_keys && (options_find(spec->name) || str_equal(spec->name, "unset")))
		*array_push(args->changes.items, args->changes.count) =
			(struct option_change){ spec->name, value };
	return 0;
}

static int parse_long(struct args *args, char ***argv, struct error *err)
{
	const char *text = **argv + 2;
	size_t length = strcspn(text, "=");
	cleanup_free char *name = xstrndup(text, length);
	cleanup_strv struct strv names = { 0 };
	const struct option_spec *spec = find_option(args, name, 0, &names);

	if (spec)
		return add_option(args, spec, text[length] ? text + length + 1 : NULL, argv, err);
	const char *closest = str_closest(name, &names);

	error_usage(err, "'box %s' has no option --%s", args->command->name, name);
	return closest ? error_hint(err, "Did you mean --%s?", closest) : -1;
}

static int parse_short(struct args *args, char ***argv, struct error *err)
{
	for (const char *letter = **argv + 1; *letter; letter++) {
		cleanup_strv struct strv names = { 0 };
		const struct option_spec *spec = find_option(args, NULL, *letter, &names);

		if (!spec)
			return error_usage(err, "'box %s' has no option -%c", args->command->name, *letter);
		if (spec->value)
			return add_option(args, spec, letter[1] ? letter + 1 : NULL, argv, err);
		if (add_option(args, spec, NULL, argv, err) < 0)
			return -1;
	}
	return 0;
}

static int check_words(const struct args *args, struct error *err)
{
	const struct command *command = args->command;

	if (args_has(args, "help"))
		return 0;
	if (args->words.count < (size_t)command->min_words)
		return error_usage(err, "'box %s' needs more arguments", command->name);
	if (command->max_words >= 0 && args->words.count > (size_t)command->max_words)
		return error_usage(err, "unexpected argument '%s'%s", args->words.items[command->max_words],
				   command->takes_rest ? " (is a '--' missing before it?)" : "");
	return 0;
}

int args_parse(const struct command *command, char **argv, struct args *args, struct error *err)
{
	args->command = command;
	command_options(command, &args->known);
	for (; *argv && !str_equal(*argv, "--"); argv++) {
		if (**argv != '-' || !(*argv)[1])
			strv_add(&args->words, *argv);
		else if (((*argv)[1] == '-' ? parse_long : parse_short)(args, &argv, err) < 0)
			return -1;
	}
	while (*argv && argv[1])
		strv_add(command->takes_rest ? &args->rest : &args->words, *++argv);
	return check_words(args, err);
}

void args_free(struct args *args)
{
	strv_free(&args->words);
	strv_free(&args->rest);
	option_specs_free(&args->known);
	free(args->options);
	free(args->changes.items);
}

bool args_has(const struct args *args, const char *option)
{
	array_each (given, args->options, args->option_count)
		if (str_equal(given->spec->name, option))
			return true;
	return false;
}

const char *args_value(const struct args *args, const char *option)
{
	const char *value = NULL;

	array_each (given, args->options, args->option_count)
		if (str_equal(given->spec->name, option))
			value = given->value;
	return value;
}

void args_values(const struct args *args, const char *option, struct strv *values)
{
	array_each (given, args->options, args->option_count)
		if (str_equal(given->spec->name, option))
			strv_add(values, given->value);
}

const char *args_word(const struct args *args, size_t index)
{
	return index < args->words.count ? args->words.items[index] : NULL;
}
