/* The parser and the help. They know no command: each is described to them as data. */
#pragma once

#include <stdio.h>

#include "box/config.h"

struct option_spec {
	const char *name;
	char letter;
	const char *value; /* what the help calls it, as "[=NAME]" if it may be left out; NULL for a flag */
	const char *help;
};

struct option_specs {
	struct option_spec *items;
	size_t count;
};
#define cleanup_option_specs CLEANUP(option_specs_free)

struct args;
struct session;
/* Returns the exit status, or -1 with an error. */
typedef int command_function(const struct args *args, struct error *err);

struct command {
	const char *name;
	command_function *function; /* NULL where the command is not linked into this program */
	const char *program; /* in libexec/box, if it has one of its own */
	const char *usage, *summary, *details, *examples;
	const struct option_spec *options[3]; /* each list ends with a NULL name */
	int min_words, max_words; /* arguments before "--"; -1 for any number */
	bool takes_keys; /* the options that say what a box may touch follow its own */
	bool takes_rest; /* what follows "--" is kept apart; otherwise it counts as words */
	bool runs_command; /* its own failures are status 125 */
	bool everyday;
};

struct given_option {
	const struct option_spec *spec;
	const char *value;
};

struct args {
	struct session *session; /* for the operations that the command calls */
	const struct command *table, *command;
	struct option_specs known; /* all that the command takes */
	struct strv words, rest;
	struct given_option *options; /* in the order given */
	size_t option_count;
	struct option_changes changes; /* those of them that say what a box may touch */
};

/* A `table` ends with a NULL name. */
int command_find(const struct command *table, const char *name, const struct command **command,
		 struct error *err);
/* Adds every option that the command takes, in the order of its help. */
void command_options(const struct command *command, struct option_specs *specs);
void option_specs_free(struct option_specs *specs);

void help_print_overview(FILE *stream, const struct command *table);
void help_print_command(FILE *stream, const struct command *command);

int args_parse(const struct command *command, char **argv, struct args *args, struct error *err);
void args_free(struct args *args);
bool args_has(const struct args *args, const char *option);
bool option_value_is_optional(const struct option_spec *spec);
/* The last value given, or NULL. */
const char *args_value(const struct args *args, const char *option);
void args_values(const struct args *args, const char *option, struct strv *values);
/* NULL past the last. */
const char *args_word(const struct args *args, size_t index);
