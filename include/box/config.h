/* What a box may touch, from the command line and the config file; and the user's lifecycle hooks. */
#pragma once

#include "box/text.h"

enum home_mode {
	HOME_OVERLAY = 0,
	HOME_EMPTY
};
/* A live box's gateway, which may be of an older version, is sent these numbers. */
enum net_mode {
	NET_PUBLIC = 0,
	NET_ALLOW = 1,
	NET_OFF = 2,
	NET_HOST = 3
};
enum untracked_mode {
	UNTRACKED_ASK = 0,
	UNTRACKED_LAND,
	UNTRACKED_HOLD
};
enum fast_git {
	FAST_GIT_AUTO = 0,
	FAST_GIT_ON,
	FAST_GIT_OFF
};

enum limit {
	LIMIT_MEMORY, /* in bytes */
	LIMIT_CPUS, /* in parts of ONE_CPU */
	LIMIT_PIDS, /* processes and threads */
	LIMIT_DISK, /* in bytes */
	LIMITS
};
#define ONE_CPU 1000
#define limits_each(which) for (enum limit which = 0; which < LIMITS; which++)

/* 0 is no limit. A live box's init, which may be of an older version, is sent these. */
struct limits {
	uint64_t of[LIMITS];
};

/* Its option's. */
const char *limit_name(enum limit which);
/* LIMITS if there is none of that name. */
enum limit limit_find(const char *name);
bool limits_any(const struct limits *limits);
int limit_parse(enum limit which, const char *text, uint64_t *value, struct error *err);
/* An amount as the option would take it, rounded. The caller frees it. */
char *limit_format(enum limit which, uint64_t value);

/* Starts as { 0 }, the defaults. Paths are absolute. What one option implies for another is filled in. */
struct options {
	char *agent;
	char *check;
	enum home_mode home;
	enum net_mode net;
	enum untracked_mode untracked;
	enum fast_git fast_git;
	bool strict, audit;
	struct limits limits;
	bool root;
	struct strv with, ro, rw, hide, show, skip;
	struct strv deny_exec, allow_exec; /* the first holds names too */
	struct strv env; /* NAME=VALUE, or a bare NAME to be read at each run */
	struct strv allow, deny, publish, host_port;
	struct strv settings; /* what was asked for, as KEY=VALUE: this is what is stored */
	struct strv inherited; /* those of the settings that options_inherit has made weaker */
};
#define cleanup_options CLEANUP(options_free)

enum option_kind {
	OPTION_FLAG, /* a bool */
	OPTION_CHOICE, /* an enum */
	OPTION_TEXT, /* a string */
	OPTION_LIMIT, /* one of struct limits, with the same name */
	OPTION_WORDS, /* a list whose values hold no space or comma, so a line of the config may have several
		       */
	OPTION_PATHS, /* a list of absolute paths */
	OPTION_PROGRAMS, /* a list of such paths, and of names, which have no slash and are words */
	OPTION_VARIABLES, /* a list with one value for each NAME; what follows the name may be a secret */
};

/* Where an option may be set. The config file takes them all. */
enum option_place {
	PLACE_ANYWHERE,
	PLACE_BOXES, /* it is a flag, but a jail refuses it */
	PLACE_CONFIG, /* it is no flag */
};

/* When a change reaches a box that exists. */
enum option_moment {
	MOMENT_NOW,
	MOMENT_NEXT_COMMAND,
	MOMENT_NEXT_START,
	MOMENT_NEXT_RESET,
};

struct option_choice {
	const char *word;
	unsigned value;
};

/* A row of the table of options, in src/config/keys.c. */
struct option_key {
	const char *name; /* in the config file and the database; the flag is --NAME */
	const char *value; /* what the help calls it; NULL for a flag */
	const char *help;
	size_t offset; /* of its field in struct options */
	enum option_kind kind;
	enum option_place place;
	enum option_moment moment;
	bool narrows; /* a path that only takes from what the box sees, so a link may lead it anywhere */
	bool exclusive; /* only one sandbox at a time can have it */
	bool own; /* it is lent to one box, or is about that box alone: a throwaway box goes without it */
	const struct option_choice *choices; /* ends with a NULL word */
	const char *opposite; /* the list that a value leaves when it joins this one */
};

/* In the order of the help. Ends with a NULL name. */
extern const struct option_key option_keys[];
#define option_keys_each(key) for (const struct option_key *key = option_keys; key->name; key++)

/* NULL if there is no such key. */
const struct option_key *options_find(const char *name);
/* The same for KEY or KEY=VALUE. */
const struct option_key *options_find_setting(const char *setting);
void options_keys(struct strv *names);
bool option_key_is_path(const struct option_key *key, const char *value);
void option_key_choices(const struct option_key *key, struct strv *words);
bool option_key_is_list(const struct option_key *key);
/* What is in force, implied or not, as the words that would set it. */
void options_values(const struct options *options, const struct option_key *key, struct strv *values);
const char *options_net_name(enum net_mode mode);

/* One option as a user gives it. */
struct option_change {
	const char *name; /* a key, or "unset" */
	const char *value; /* NULL for a flag; for "unset", KEY or KEY=VALUE */
};

/* How a request says what a box may touch. They apply in this order. */
struct option_changes {
	struct option_change *items;
	size_t count;
};

/* The key that it sets or takes back, or NULL. */
const struct option_key *option_change_key(const struct option_change *change);
bool option_changes_have(const struct option_changes *changes, const char *name);
/* Relative paths start at the current directory. */
int options_apply(struct options *options, const struct option_changes *changes, struct error *err);

/*
 * `value` is NULL for a flag. A relative path starts at `base`, or if that is NULL at the current directory.
 * It replaces what it contradicts: --hide takes back a --show of the same path, and so on.
 */
int options_set(struct options *options, const char *key, const char *value, const char *base,
		struct error *err);
/* Makes all that is set so far a default, which gives way even to what a later option only implies. */
void options_inherit(struct options *options);
/* Takes back one value of a list. */
void options_unset(struct options *options, const char *key, const char *value);
/* Takes back KEY=VALUE, which must be set, or all of KEY. */
int options_take_back(struct options *options, const char *setting, struct error *err);
/* Applies a stored KEY=VALUE, without looking at the file system. */
int options_restore(struct options *options, const char *setting, struct error *err);
/* For a second sandbox like the first: all settings but the published ports, which only one can hold. */
int options_copy_sharable(struct options *copy, const struct options *options, struct error *err);
/* Refuses options that exclude each other, with the reason. */
int options_check_together(const struct options *options, struct error *err);
/* Checks a value of --env. */
int options_check_variable(const char *variable, struct error *err);
void options_free(struct options *options);

enum config_section {
	SECTION_BOX,
	SECTION_PROJECT,
	SECTION_AGENT
};

struct config_entry {
	enum config_section section;
	char *subject; /* the section's PATH or NAME */
	char *key, *value;
	unsigned line;
};

/* An INI file's entries, in order. Starts as { 0 }. */
struct config {
	char *file; /* for messages */
	struct config_entry *entries;
	size_t count;
};
#define cleanup_config CLEANUP(config_free)

/* Where the config file and the hooks are. The caller frees it. */
char *config_dir(struct error *err);
int config_parse(const char *file, const char *text, struct config *config, struct error *err);
/* Parses the user's config file. An absent one has no entries. */
int config_read(struct config *config, struct error *err);
/* These two return -1. The first puts the entry's file and line before the error in `err`. */
int config_blame(const struct config *config, const struct config_entry *entry, struct error *err);
int config_unknown_key(const struct config *config, const struct config_entry *entry,
		       const struct strv *known, struct error *err);
void config_free(struct config *config);
/* Appends the words of a value, which quotes group as in the shell. Nothing is expanded. */
int config_words(const char *value, struct strv *words, struct error *err);
/* A value that is one word, spaces and all: less the quotes around it, if any. The caller frees it. */
char *config_unquote(const char *value);

/* Applies the config file's [box] section, then the project's own. An absent file is no error. */
int config_load(const char *project, struct options *options, struct error *err);
/* Has `check` judge each entry of those sections alone, so that its error can name the line. */
int config_check(int (*check)(const struct options *options, struct error *err), struct error *err);

struct hook_subject {
	const char *name, *id, *project;
};

struct hook_input {
	struct buf patch; /* on standard input */
	struct buf commits; /* in the file that BOX_COMMITS names */
};

bool hook_exists(const char *hook);
/* Runs it if it exists, with `input` unless that is NULL. The caller must hold no lock. */
int hook_run(const char *hook, const struct hook_subject *box, const struct hook_input *input,
	     struct error *err);
/* The same for on-wait, with the agent's words on its standard input. */
int hook_run_on_wait(const struct hook_subject *box, const char *activity, const struct buf *words,
		     struct error *err);

/* Why a tool may run or obey this path without being asked ("direnv runs it"), or NULL. */
const char *autorun_reason(const char *relative_path);
