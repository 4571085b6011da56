/*
 * Claude Code. The `env` of its settings overrules the environment. It then takes the first of: a cloud
 * provider, ANTHROPIC_AUTH_TOKEN, ANTHROPIC_API_KEY, apiKeyHelper, a login, and the key that it has saved.
 */
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>

#include "box/fs.h"
#include "box/proc.h"
#include "box/secret.h"
#include "choice.h"

#define URL "ANTHROPIC_BASE_URL"
#define KEY "ANTHROPIC_API_KEY"
#define TOKEN "ANTHROPIC_AUTH_TOKEN"
#define LOGIN "CLAUDE_CODE_OAUTH_TOKEN"
#define HELPER "apiKeyHelper"
#define MANAGED_DIR "/etc/claude-code"
/* Claude Code remembers an answer about a key by this many of its last characters. */
#define KEY_TAIL 20

enum layer {
	NO_LAYER,
	STATE,
	USER,
	PROJECT,
	ARGUMENT,
	MANAGED
};

/* Each overrules those after it. choice->settings has an object for each, in this order. */
static const enum layer precedence[] = { MANAGED, ARGUMENT, PROJECT, USER, STATE };

/* NULL for NO_LAYER. */
static json_t *layer(const struct choice *choice, enum layer which)
{
	for (size_t i = 0; i < COUNT(precedence); i++)
		if (precedence[i] == which)
			return json_array_get(choice->settings, i);
	return NULL;
}

static int read_in(const char *dir, const char *name, json_t *into, struct error *err)
{
	cleanup_free char *path = path_from(dir, name);

	return settings_read_json(path, into, err);
}

static int read_managed(json_t *into, struct error *err)
{
	cleanup_strv struct strv names = { 0 };
	int result = read_in(MANAGED_DIR, "managed-settings.json", into, err);

	fs_list(AT_FDCWD, MANAGED_DIR "/managed-settings.d", &names);
	strv_each (name, &names)
		if (result == 0 && str_ends(*name, ".json"))
			result = read_in(MANAGED_DIR "/managed-settings.d", *name, into, err);
	return result;
}

static int read_layers(struct choice *choice, struct error *err)
{
	const struct agent *agent = choice->request->agent;
	cleanup_free char *dir = choice_directory(choice), *user = agent_path(agent, "settings.json");
	cleanup_free char *state = agent_path(agent, "${CLAUDE_CONFIG_DIR:-~}/.claude.json");
	const char *given = NULL, *sources = "user,project,local", *value;
	json_t *saved = agent_read_json(state);

	choice->settings = json_array();
	array_each (which, precedence, COUNT(precedence))
		json_array_append_new(choice->settings, *which == STATE && saved ? saved : json_object());
	for (size_t at = 0; at < choice->words->count; at++)
		if ((value = choice_option(choice, &at, NULL, "--settings"))) {
			given = value;
			choice->args_at = at + 1;
		} else if ((value = choice_option(choice, &at, NULL, "--setting-sources"))) {
			sources = value;
		}
	if ((strstr(sources, "user") && settings_read_json(user, layer(choice, USER), err) < 0) ||
	    (strstr(sources, "project") &&
	     read_in(dir, ".claude/settings.json", layer(choice, PROJECT), err) < 0) ||
	    (strstr(sources, "local") &&
	     read_in(dir, ".claude/settings.local.json", layer(choice, PROJECT), err) < 0))
		return -1;
	if (given &&
	    (given[strspn(given, " \t\n")] == '{' ? settings_parse_json(given, layer(choice, ARGUMENT), err)
						  : read_in(dir, given, layer(choice, ARGUMENT), err)) < 0)
		return error_wrap(err, "--settings");
	return read_managed(layer(choice, MANAGED), err);
}

static json_t *entry_in(const struct choice *choice, enum layer which, const char *name)
{
	json_t *settings = layer(choice, which);

	return str_equal(name, HELPER) ? settings_get(settings, HELPER) : settings_get(settings, "env", name);
}

/* The strongest layer that sets it, or NO_LAYER. */
static enum layer source_of(const struct choice *choice, const char *name)
{
	array_each (which, precedence, COUNT(precedence))
		if (entry_in(choice, *which, name))
			return *which;
	return NO_LAYER;
}

/* What the user passes in is meant for this box, so it comes before the settings. */
static const char *value_of(const struct choice *choice, const char *name)
{
	enum layer source = source_of(choice, name);
	json_t *value = entry_in(choice, source, name);

	if (source == NO_LAYER || choice_is_passed(choice, name))
		return choice_variable(choice, name);
	return json_is_true(value) || json_integer_value(value) ? "1" : settings_nonempty(value);
}

static bool uses_cloud(const struct choice *choice)
{
	static const char *const switches[] = { "CLAUDE_CODE_USE_BEDROCK", "CLAUDE_CODE_USE_VERTEX",
						"CLAUDE_CODE_USE_FOUNDRY", "CLAUDE_CODE_USE_MANTLE",
						"CLAUDE_CODE_USE_ANTHROPIC_AWS" };

	array_each (name, switches, COUNT(switches)) {
		const char *value = value_of(choice, *name);

		if (value && (!strcasecmp(value, "1") || !strcasecmp(value, "true") ||
			      !strcasecmp(value, "yes") || !strcasecmp(value, "on")))
			return true;
	}
	return false;
}

/* With --print it does not ask, and uses the key whatever was answered. */
static bool is_declined(const struct choice *choice, const char *key)
{
	json_t *answers = settings_get(layer(choice, STATE), "customApiKeyResponses", "rejected"), *tail;
	size_t i, length = strlen(key);

	json_array_foreach (answers, i, tail)
		if (str_equal(json_string_value(tail), key + (length > KEY_TAIL ? length - KEY_TAIL : 0)))
			return !choice_has_argument(choice, "-p") && !choice_has_argument(choice, "--print");
	return false;
}

static const char *key_variable(const struct choice *choice)
{
	const char *key = value_of(choice, KEY);

	if (key && choice_is_passed(choice, KEY) && !choice_is_passed(choice, TOKEN))
		return KEY;
	if (value_of(choice, TOKEN))
		return TOKEN;
	return key && !is_declined(choice, key) ? KEY : NULL;
}

/* The box answers the question of trust for it, so the answer that counts is the one on the host. */
static int check_url(const struct choice *choice, const char *variable, struct error *err)
{
	cleanup_free char *dir = choice_directory(choice), *below = path_join(dir, "x");
	enum layer source = source_of(choice, URL);

	if (choice_is_passed(choice, variable))
		return 0;
	if (source == MANAGED || source_of(choice, variable) == MANAGED)
		return choice_refuse_managed(MANAGED_DIR, variable, err);
	if (source != PROJECT || choice_is_passed(choice, URL))
		return 0;
	path_each_dir (above, below)
		if (json_is_true(
			    settings_get(layer(choice, STATE), "projects", above, "hasTrustDialogAccepted")))
			return 0;
	return choice_check_trust(choice, ".claude/settings*.json", err);
}

/* In the home directory, so that a relative path does not lead to a script of the project's. */
static char *run_helper(const char *command, struct error *err)
{
	cleanup_free char *home = fs_home(err);
	cleanup_buf struct buf output = { 0 };
	int status = !home ? -1
			   : proc_run(&(struct proc){ .argv = (const char *const[]){ "/bin/sh", "-c", command,
										     NULL },
						      .dir = home,
						      .output = &output },
				      err);
	const char *key = buf_text(&output) + strspn(buf_text(&output), " \t\r\n");

	if (status == 0 && *key)
		return xstrndup(key, strcspn(key, " \t\r\n"));
	if (status >= 0)
		error_set(err, "its " HELPER " gave no key (status %d)", status);
	error_hint(err, "Make that command work in your home directory.");
	return NULL;
}

static int choose(struct choice *choice, struct error *err)
{
	if (read_layers(choice, err) < 0)
		return -1;
	if (uses_cloud(choice))
		return 0;
	const char *url = value_of(choice, URL), *variable = key_variable(choice),
		   *login = value_of(choice, LOGIN);
	enum layer helper_source = source_of(choice, HELPER);
	const char *helper = settings_nonempty(entry_in(choice, helper_source, HELPER));
	cleanup_free char *key = variable ? xstrdup(value_of(choice, variable)) : NULL;
	/* A helper that the project names is the project's code, and runs in the box. */
	bool runs_helper = !key && helper && helper_source == USER && choice->request->runs &&
			   choice->request->options->net != NET_OFF && !choice_is_passed(choice, KEY);

	if (!key && !helper && !login && !choice_is_passed(choice, KEY))
		key = choice_stored_key(choice);
	if (!key && !runs_helper) {
		/* The box may not see the settings that these are from. */
		if (url && (source_of(choice, URL) == STATE || source_of(choice, URL) == USER))
			strv_addf(&choice->env, URL "=%s", url);
		if (login && source_of(choice, LOGIN) != NO_LAYER)
			strv_addf(&choice->env, LOGIN "=%s", login);
		return 0;
	}
	if (check_url(choice, variable ? variable : KEY, err) < 0 ||
	    (runs_helper && !(key = run_helper(helper, err))))
		return -1;
	choice_add(choice, variable ? variable : KEY, key, URL, url ? url : choice_usual_url(choice, URL));
	return 0;
}

/* Only the last --settings counts, so ours holds the user's too. */
static void point(struct choice *choice)
{
	const struct access *access = choice->items;
	static const char *const names[] = { URL, KEY, TOKEN, HELPER };
	json_t *settings = layer(choice, ARGUMENT);
	bool is_set = false;

	array_each (name, names, COUNT(names))
		is_set |= source_of(choice, *name) != NO_LAYER;
	if (!is_set || !choice->count || !access->box_url || !str_equal(access->url_variable, URL))
		return;
	bool has_helper = source_of(choice, HELPER) != NO_LAYER;

	/* They may be from a file, and are about to be on a command line. */
	secret_strip_json(settings);
	json_t *env = settings_section(settings, "env");

	json_object_set_new(env, URL, json_text(access->box_url));
	json_object_set_new(env, str_equal(access->key_variable, KEY) ? TOKEN : KEY, json_string(""));
	/* A real key stays off the command line, which anyone on the host can read. */
	json_object_del(env, access->key_variable);
	if (str_equal(access->box_key, NET_KEY_PLACEHOLDER))
		json_object_set_new(env, access->key_variable, json_string(NET_KEY_PLACEHOLDER));
	if (has_helper) {
		cleanup_free char *echo = xformat("echo \"$%s\"", access->key_variable);

		json_object_set_new(settings, HELPER,
				    json_string(str_equal(access->box_key, NET_KEY_PLACEHOLDER)
							? "echo " NET_KEY_PLACEHOLDER
							: echo));
	}
	strv_add(&choice->args, "--settings");
	strv_add_owned(&choice->args, json_dumps(settings, JSON_COMPACT));
}

const struct chooser claude_chooser = { "claude", URL, choose, point, NULL };
