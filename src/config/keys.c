/*
 * The one table of the options that say what a box may touch. The parser, the help, completion, `box set`,
 * the config file and the database all work from it. A new option is a field in struct options and a row
 * here.
 */
#include <stddef.h>
#include <string.h>

#include "box/config.h"

#define FIELD(name) offsetof(struct options, name)

static const struct option_choice truths[] = { { "false", false }, { "true", true }, { 0 } };
static const struct option_choice home_modes[] = {
	{ "overlay", HOME_OVERLAY },
	{ "empty", HOME_EMPTY },
	{ 0 },
};
static const struct option_choice net_modes[] = {
	{ "public", NET_PUBLIC }, { "allow", NET_ALLOW }, { "off", NET_OFF }, { "host", NET_HOST }, { 0 },
};
static const struct option_choice untracked_modes[] = {
	{ "ask", UNTRACKED_ASK },
	{ "land", UNTRACKED_LAND },
	{ "hold", UNTRACKED_HOLD },
	{ 0 },
};
static const struct option_choice fast_git_modes[] = {
	{ "auto", FAST_GIT_AUTO },
	{ "on", FAST_GIT_ON },
	{ "off", FAST_GIT_OFF },
	{ 0 },
};

const struct option_key option_keys[] = {
	{
		.name = "agent",
		.value = "NAME",
		.help = "the agent: claude, codex, gemini, another preset, or your own",
		.kind = OPTION_TEXT,
		.offset = FIELD(agent),
		.own = true,
		.moment = MOMENT_NEXT_START,
	},
	{
		.name = "home",
		.value = "MODE",
		.help = "overlay (a copy-on-write view of yours) or empty",
		.kind = OPTION_CHOICE,
		.offset = FIELD(home),
		.moment = MOMENT_NEXT_START,
		.choices = home_modes,
	},
	{
		.name = "strict",
		.help = "allow lists only: empty home, system directories, --net allow",
		.kind = OPTION_FLAG,
		.offset = FIELD(strict),
		.moment = MOMENT_NEXT_START,
		.choices = truths,
	},
	{
		.name = "root",
		.help = "a writable system and sudo, for this box alone",
		.kind = OPTION_FLAG,
		.offset = FIELD(root),
		.moment = MOMENT_NEXT_START,
		.place = PLACE_BOXES,
		.choices = truths,
	},
	{
		.name = "with",
		.value = "DIR",
		.help = "add another repository, which is reviewed and lands with the project",
		.kind = OPTION_PATHS,
		.offset = FIELD(with),
		.moment = MOMENT_NOW,
		.place = PLACE_BOXES,
	},
	{
		.name = "ro",
		.value = "PATH",
		.help = "share a host path live, read-only",
		.kind = OPTION_PATHS,
		.offset = FIELD(ro),
		.moment = MOMENT_NEXT_START,
		.opposite = "rw",
	},
	{
		.name = "rw",
		.value = "PATH",
		.help = "share a host path live and writable; this bypasses review",
		.kind = OPTION_PATHS,
		.offset = FIELD(rw),
		.own = true,
		.moment = MOMENT_NEXT_START,
		.opposite = "ro",
	},
	{
		.name = "hide",
		.value = "PATH",
		.help = "hide a path",
		.kind = OPTION_PATHS,
		.offset = FIELD(hide),
		.moment = MOMENT_NEXT_START,
		.opposite = "show",
		.narrows = true,
	},
	{
		.name = "show",
		.value = "PATH",
		.help = "show a path that would be hidden",
		.kind = OPTION_PATHS,
		.offset = FIELD(show),
		.own = true,
		.moment = MOMENT_NEXT_START,
		.opposite = "hide",
	},
	{
		.name = "skip",
		.value = "PATH",
		.help = "leave an untracked or ignored path out of the snapshot",
		.kind = OPTION_PATHS,
		.offset = FIELD(skip),
		.moment = MOMENT_NEXT_RESET,
		.place = PLACE_BOXES,
		.narrows = true,
	},
	{
		.name = "env",
		.value = "NAME[=VALUE]",
		.help = "pass a variable in; a bare NAME is read at each run",
		.kind = OPTION_VARIABLES,
		.offset = FIELD(env),
		.moment = MOMENT_NEXT_COMMAND,
	},
	{
		.name = "net",
		.value = "MODE",
		.help = "public (the default), allow, off or host",
		.kind = OPTION_CHOICE,
		.offset = FIELD(net),
		.moment = MOMENT_NOW,
		.choices = net_modes,
	},
	{
		.name = "allow",
		.value = "HOST[:PORT]",
		.help = "allow a host or *.domain; alone, it means --net allow",
		.kind = OPTION_WORDS,
		.offset = FIELD(allow),
		.moment = MOMENT_NOW,
		.opposite = "deny",
	},
	{
		.name = "deny",
		.kind = OPTION_WORDS,
		.offset = FIELD(deny),
		.moment = MOMENT_NOW,
		.place = PLACE_CONFIG,
		.opposite = "allow",
	},
	{
		.name = "publish",
		.value = "[HOSTPORT:]PORT",
		.help = "publish a TCP port on the host's loopback; 0:PORT picks one",
		.kind = OPTION_WORDS,
		.offset = FIELD(publish),
		.own = true,
		.moment = MOMENT_NOW,
		.exclusive = true,
	},
	{
		.name = "host-port",
		.value = "PORT",
		.help = "make a port of the host appear at localhost:PORT",
		.kind = OPTION_WORDS,
		.offset = FIELD(host_port),
		.moment = MOMENT_NOW,
	},
	{
		.name = "deny-exec",
		.value = "PROGRAM",
		.help = "never run this program: a name, or a path",
		.kind = OPTION_PROGRAMS,
		.offset = FIELD(deny_exec),
		.moment = MOMENT_NEXT_START,
		.narrows = true,
	},
	{
		.name = "allow-exec",
		.value = "PATH",
		.help = "run only the programs at or below these paths",
		.kind = OPTION_PATHS,
		.offset = FIELD(allow_exec),
		.moment = MOMENT_NEXT_START,
	},
	{
		.name = "memory",
		.value = "SIZE",
		.help = "limit the box's memory, as in 4G",
		.kind = OPTION_LIMIT,
		.offset = FIELD(limits.of[LIMIT_MEMORY]),
		.moment = MOMENT_NOW,
	},
	{
		.name = "cpus",
		.value = "N",
		.help = "limit it to the time of N processors, as in 1.5",
		.kind = OPTION_LIMIT,
		.offset = FIELD(limits.of[LIMIT_CPUS]),
		.moment = MOMENT_NOW,
	},
	{
		.name = "pids",
		.value = "N",
		.help = "limit its processes and threads",
		.kind = OPTION_LIMIT,
		.offset = FIELD(limits.of[LIMIT_PIDS]),
		.moment = MOMENT_NOW,
	},
	{
		.name = "disk",
		.value = "SIZE",
		.help = "end its programs once it has written more than this",
		.kind = OPTION_LIMIT,
		.offset = FIELD(limits.of[LIMIT_DISK]),
		.moment = MOMENT_NOW,
		.place = PLACE_BOXES,
	},
	{
		.name = "audit",
		.help = "log each program that is started",
		.kind = OPTION_FLAG,
		.offset = FIELD(audit),
		.own = true,
		.moment = MOMENT_NEXT_START,
		.place = PLACE_BOXES,
		.choices = truths,
	},
	{
		.name = "fast-git",
		.value = "MODE",
		.help = "tell git what was written: auto (large projects), on or off",
		.kind = OPTION_CHOICE,
		.offset = FIELD(fast_git),
		.moment = MOMENT_NEXT_START,
		.place = PLACE_BOXES,
		.choices = fast_git_modes,
	},
	{
		.name = "untracked",
		.kind = OPTION_CHOICE,
		.offset = FIELD(untracked),
		.moment = MOMENT_NEXT_START,
		.place = PLACE_CONFIG,
		.choices = untracked_modes,
	},
	{
		.name = "check",
		.kind = OPTION_TEXT,
		.offset = FIELD(check),
		.moment = MOMENT_NEXT_START,
		.place = PLACE_CONFIG,
	},
	{ 0 },
};

const struct option_key *options_find(const char *name)
{
	option_keys_each (key)
		if (str_equal(key->name, name))
			return key;
	return NULL;
}

const struct option_key *options_find_setting(const char *setting)
{
	cleanup_free char *name = xstrndup(setting, strcspn(setting, "="));

	return options_find(name);
}

void options_keys(struct strv *names)
{
	option_keys_each (key)
		strv_add(names, key->name);
}

void option_key_choices(const struct option_key *key, struct strv *words)
{
	for (const struct option_choice *choice = key->choices; choice && choice->word; choice++)
		strv_add(words, choice->word);
}

const char *options_net_name(enum net_mode mode)
{
	const struct option_choice *choice = net_modes;

	while (choice->word && choice->value != mode)
		choice++;
	return choice->word;
}
