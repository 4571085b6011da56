/* Which key an agent would use on the host, and where it would send it. */
#pragma once

#include "plan.h"

/* In an `api` line: the key goes only where the variable says. */
#define NO_USUAL_URL "none"

/* A key and the API that it is for. The strings are owned, and any but `url` may be NULL. */
struct access {
	char *provider; /* the agent's own name for it */
	char *key_variable, *url_variable; /* where the agent in the box finds them */
	char *key; /* NULL if the user passes it in, so that it needs no broker */
	char *url;
	struct net_route cloud; /* in place of `key`, unless its kind is ROUTE_KEY */
	char *box_url; /* once connected: what the agent is to use, or NULL if it does not get the key */
	const char *box_key; /* and the key itself or its placeholder; NULL if it is passed in */
};

/* Starts as { 0 }, but for `request` and `words`. */
struct choice {
	const struct agent_request *request;
	const struct strv *words; /* the agent's arguments: those in its `command`, then the user's */
	struct access *items;
	size_t count;
	json_t *settings; /* what the chooser wants to have again when it points the agent */
	json_t *placed; /* what the box is to have in the chooser's `file`, or NULL */
	struct strv env; /* changes that the agent needs, with a key or without */
	struct strv args; /* options for the agent */
	size_t args_at; /* after how many of the words they go, so as to overrule them */
	bool skips_login_settings, skips_api_args;
};

/* Knows one agent's own settings. Both functions fail where the answer is not certain. */
struct chooser {
	const char *name;
	const char *url_variables; /* it stands in for the `api` lines that have these */
	int (*choose)(struct choice *choice, struct error *err);
	/* Once the accesses are connected: overrules what would lead the agent past the broker. May be NULL.
	 */
	void (*point)(struct choice *choice);
	const char *file; /* of settings that `point` may write for the box, or NULL */
};
extern const struct chooser claude_chooser, codex_chooser, gemini_chooser, opencode_chooser, kilo_chooser,
	pi_chooser, qwen_chooser;
/* NULL for an unknown name. */
const struct chooser *chooser_find(const char *name);

/* Copies the strings. A key whose variable the user passes in is left out, for that one. */
struct access *choice_add(struct choice *choice, const char *key_variable, const char *key,
			  const char *url_variable, const char *url);
/* The first access of that provider; with that URL, unless it is NULL. */
const struct access *choice_find(const struct choice *choice, const char *provider, const char *url);
/* Whether the login on the host has an entry for that provider. */
bool choice_has_saved_login(const struct choice *choice, const char *provider);
/* A variable as the user passes it in, or else as the host has it. NULL if it is empty. */
const char *choice_variable(const struct choice *choice, const char *name);
bool choice_is_passed(const struct choice *choice, const char *name);
/* The URL of the `api` line with this URL variable. */
const char *choice_usual_url(const struct choice *choice, const char *url_variable);
/* The key that the agent has saved on the host, unless a login comes first. The caller frees it. */
char *choice_stored_key(const struct choice *choice);
/* Where the agent starts. The caller frees it. */
char *choice_directory(const struct choice *choice);
/* The value of the option at argument *at, or NULL if it is another. *at moves to the value's argument. */
const char *choice_option(const struct choice *choice, size_t *at, const char *letter, const char *name);
bool choice_has_argument(const struct choice *choice, const char *word);
/* Fails unless `trust` lets the project's `file` say where a key goes. */
int choice_check_trust(const struct choice *choice, const char *file, struct error *err);
/* Fails, as box cannot overrule the administrator's `file`. */
int choice_refuse_managed(const char *file, const char *key_variable, struct error *err);

/* These merge a file of the host's into the object `into`. A missing file adds nothing. */
int settings_read_json(const char *path, json_t *into, struct error *err); /* comments are allowed */
int settings_read_toml(const char *path, json_t *into, struct error *err);
int settings_read_dotenv(const char *path, json_t *into, struct error *err);
/* The same for text. */
int settings_parse_json(const char *text, json_t *into, struct error *err);
int settings_parse_toml(const char *text, json_t *into, struct error *err);
/* From `start` upwards and then in `home`: the first `own` file, or with `plain_too` .env. NULL if there is
 * none. */
char *settings_find_dotenv(const char *start, const char *home, const char *own, bool plain_too);

/* What is at the end of these keys, or NULL; and the same if it is a string that is not empty. */
#define settings_get(settings, ...) settings_walk(settings, (const char *const[]){ __VA_ARGS__, NULL })
#define settings_text(settings, ...) settings_nonempty(settings_get(settings, __VA_ARGS__))
json_t *settings_walk(json_t *settings, const char *const *keys);
const char *settings_nonempty(const json_t *value);
/* The object under `key`, which is made if there is none. */
json_t *settings_section(json_t *settings, const char *key);
