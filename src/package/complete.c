/* Completion from the table of commands. An error only means fewer candidates, never a message. */
#include "box/complete.h"

#include <string.h>
#include <unistd.h>

#include "box/agent.h"
#include "box/cmd.h"
#include "box/saved_turns.h"

/* Stands for the word being typed, to see what the parser takes it for. --color takes no arbitrary word. */
#define PLACEHOLDER "auto"

struct request {
	const char *lead; /* "--net=" while the word is "--net=pu", else "" */
	const char *typed; /* the rest of the word */
	const char *box; /* the command's first argument, if that is complete */
	struct strv *lines;
};

typedef void source(const struct request *request);

static void offer(const struct request *request, const char *word, const char *description)
{
	if (str_starts(word, request->typed))
		strv_addf(request->lines, "%s%s%s%s", request->lead, word, description ? "\t" : "",
			  description ? description : "");
}

static void offer_each(const struct request *request, const char *before, const struct strv *words,
		       const char *after)
{
	strv_each (word, words) {
		cleanup_free char *whole = xformat("%s%s%s", before, *word, after);

		offer(request, whole, NULL);
	}
}

static void offer_boxes(const struct request *request, const char *after)
{
	cleanup_store struct store *store = NULL;
	cleanup_strv struct strv names = { 0 };
	struct error ignored = { 0 };

	if (store_open(&store, &ignored) == 0 && store_box_names(store, NULL, &names, &ignored) == 0)
		offer_each(request, "", &names, after);
}

static void offer_labels(const struct request *request, const char *name, const char *before)
{
	cleanup_store struct store *store = NULL;
	cleanup_box struct box *box = NULL;
	cleanup_strv struct strv names = { 0 };
	struct error ignored = { 0 };

	if (store_open(&store, &ignored) == 0 && store_load_box(store, name, &box, &ignored) == 0 &&
	    store_checkpoint_names(store, box, &names, NULL, &ignored) == 0)
		offer_each(request, before, &names, "");
}

static void files(const struct request *request)
{
	strv_add(request->lines, ":files");
}

static void directories(const struct request *request)
{
	strv_add(request->lines, ":directories");
}

static void boxes(const struct request *request)
{
	offer_boxes(request, "");
}

static void labels(const struct request *request)
{
	offer_labels(request, request->box, "");
}

/* OTHER[@LABEL] */
static void states(const struct request *request)
{
	size_t length = strcspn(request->typed, "@");
	cleanup_free char *name = xstrndup(request->typed, length), *before = xformat("%s@", name);

	if (request->typed[length])
		offer_labels(request, name, before);
	else
		boxes(request);
}

/* NAME:PATH, or a path of the host. */
static void copy_ends(const struct request *request)
{
	if (strchr(request->typed, ':'))
		return;
	offer_boxes(request, ":");
	files(request);
}

static void agent_names(const struct request *request)
{
	cleanup_agents struct agents agents = { 0 };
	struct error ignored = { 0 };

	agents_load(&agents, &ignored);
	array_each (agent, agents.items, agents.count)
		offer(request, agent->name, NULL);
}

static void command_names(const struct request *request)
{
	for (const struct command *command = commands; command->name; command++)
		offer(request, command->name, command->summary);
}

static void key_names(const struct request *request)
{
	cleanup_strv struct strv keys = { 0 };

	options_keys(&keys);
	offer_each(request, "", &keys, "");
}

static void variables(const struct request *request)
{
	for (char **variable = environ; *variable; variable++) {
		cleanup_free char *name = xstrndup(*variable, strcspn(*variable, "="));
		struct error ignored = { 0 };

		if (options_check_variable(name, &ignored) == 0)
			offer(request, name, NULL);
	}
}

static void offer_words(const struct request *request, const char *list)
{
	cleanup_strv struct strv words = { 0 };

	strv_split(&words, list, " ");
	offer_each(request, "", &words, "");
}

static void colors(const struct request *request)
{
	offer_words(request, "auto always never");
}

static void algorithms(const struct request *request)
{
	offer_words(request, "myers minimal patience histogram");
}

/* An option that is not here takes the choices of its key, or files if the help calls its value a path. */
static const struct value_rule {
	const char *option;
	source *source;
} value_rules[] = {
	{ "agent", agent_names }, { "against", states },
	{ "from", states },	  { "env", variables },
	{ "unset", key_names },	  { "color", colors },
	{ "prompt-file", files }, { "diff-algorithm", algorithms },
};

/* A command that is not here takes the names of boxes. */
static const struct argument_rule {
	const char *command;
	source *first, *later;
} argument_rules[] = {
	{ "new", directories, directories }, { "checkpoint", boxes, NULL }, { "restore", boxes, labels },
	{ "cp", copy_ends, copy_ends },	     { "allow", boxes, NULL },	    { "deny", boxes, NULL },
	{ "export", boxes, files },	     { "import", files, NULL },	    { "login", agent_names, NULL },
	{ "help", command_names, NULL },     { "tell", boxes, NULL },
};

/* The command line before it has a command. */
static const struct command no_command = {
	.name = "",
	.options = { (const struct option_spec[]){ { "version", 0, NULL, "show the version" }, { 0 } } },
	.max_words = -1,
};

static void complete_value(const struct request *request, const struct option_spec *spec)
{
	const struct option_key *key = options_find(spec->name);
	cleanup_strv struct strv choices = { 0 };

	if (str_starts(spec->value, "PATH"))
		files(request);
	array_each (rule, value_rules, COUNT(value_rules))
		if (str_equal(rule->option, spec->name))
			rule->source(request);
	if (key)
		option_key_choices(key, &choices);
	offer_each(request, "", &choices, "");
}

static void complete_option(const struct request *request, const struct args *args)
{
	array_each (spec, args->known.items, args->known.count) {
		cleanup_free char *word = xformat("--%s", spec->name);

		offer(request, word, spec->help);
	}
}

/* `position` is 0 for the command itself, and 1 for its first argument. */
static source *argument_source(const struct command *command, size_t position)
{
	if (command == &no_command)
		return position == 0 ? command_names : NULL;
	if (command->max_words >= 0 && position > (size_t)command->max_words)
		return NULL;
	array_each (rule, argument_rules, COUNT(argument_rules))
		if (str_equal(rule->command, command->name))
			return position == 1 ? rule->first : rule->later;
	return boxes;
}

static void complete_rest(const struct request *request, const struct args *args)
{
	if (args->rest.count == 1 && strstr(args->command->usage, "CMD") && !args_has(args, "agent") &&
	    !strchr(request->typed, '/'))
		strv_add(request->lines, ":programs");
	else
		files(request);
}

static const struct command *find_command(char **argv)
{
	CLEANUP(args_free) struct args args = { 0 };
	struct error ignored = { 0 };

	/* This stops at the first option that is the command's own, by when it has seen the command. */
	args_parse(&no_command, argv, &args, &ignored);
	for (const struct command *command = commands; command->name; command++)
		if (str_equal(command->name, args_word(&args, 0)))
			return command;
	return &no_command;
}

/* `line` ends with the placeholder. box's own parser reads it, so the two cannot disagree. */
static void complete_line(struct request *request, const struct strv *line)
{
	const struct command *command = find_command(line->items);
	CLEANUP(args_free) struct args args = { 0 };
	struct error ignored = { 0 };

	args_parse(command, line->items, &args, &ignored);
	const struct given_option *last = args.option_count ? &args.options[args.option_count - 1] : NULL;

	request->box = args_word(&args, 1);
	if (args.rest.count) {
		complete_rest(request, &args);
	} else if (last && last->value == line->items[line->count - 1]) {
		complete_value(request, last->spec);
	} else if (*request->typed == '-') {
		complete_option(request, &args);
	} else if (!*request->lead && str_equal(args_word(&args, args.words.count - 1), PLACEHOLDER)) {
		source *list = argument_source(command, args.words.count - 1);

		if (list)
			list(request);
	}
}

void complete_words(const struct strv *words, struct strv *lines)
{
	const char *word = words->count ? words->items[words->count - 1] : "";
	const char *equals = str_starts(word, "--") ? strchr(word, '=') : NULL;
	cleanup_free char *lead = xstrndup(word, equals ? (size_t)(equals - word) + 1 : 0);
	struct request request = { .lead = lead, .typed = word + strlen(lead), .lines = lines };
	cleanup_strv struct strv line = { 0 };

	for (size_t i = 0; i + 1 < words->count; i++)
		strv_add(&line, words->items[i]);
	if (equals)
		strv_add_owned(&line, xstrndup(word, (size_t)(equals - word)));
	strv_add(&line, PLACEHOLDER);
	complete_line(&request, &line);
}
