/*
 * Claude Code. The `env` of its settings overrules the environment. It then takes the first of: a cloud
 * provider, ANTHROPIC_AUTH_TOKEN, ANTHROPIC_API_KEY, apiKeyHelper, a login, and the key that it has saved.
 */
#include <stdlib.h>
#include <string.h>

#include "box/fs.h"
#include "box/proc.h"
#include "box/secret.h"
#include "claude.h"

#define URL "ANTHROPIC_BASE_URL"
#define KEY "ANTHROPIC_API_KEY"
#define TOKEN "ANTHROPIC_AUTH_TOKEN"
#define LOGIN "CLAUDE_CODE_OAUTH_TOKEN"
/* Claude Code remembers an answer about a key by this many of its last characters. */
#define KEY_TAIL 20

/* With --print it does not ask, and uses the key whatever was answered. */
static bool is_declined(const struct choice *choice, const char *key)
{
	json_t *answers = settings_get(claude_layer(choice, STATE), "customApiKeyResponses", "rejected"),
	       *tail;
	size_t i, length = strlen(key);

	json_array_foreach (answers, i, tail)
		if (str_equal(json_string_value(tail), key + (length > KEY_TAIL ? length - KEY_TAIL : 0)))
			return !choice_has_argument(choice, "-p") && !choice_has_argument(choice, "--print");
	return false;
}

static const char *key_variable(const struct choice *choice)
{
	const char *key = claude_value(choice, KEY);

	if (key && choice_is_passed(choice, KEY) && !choice_is_passed(choice, TOKEN))
		return KEY;
	if (claude_value(choice, TOKEN))
		return TOKEN;
	return key && !is_declined(choice, key) ? KEY : NULL;
}

static int check_url(const struct choice *choice, const char *variable, struct error *err)
{
	if (choice_is_passed(choice, variable))
		return 0;
	if (claude_check_unmanaged(choice, URL, variable, err) < 0 ||
	    claude_check_unmanaged(choice, variable, variable, err) < 0)
		return -1;
	return claude_source(choice, URL) != PROJECT || choice_is_passed(choice, URL)
		       ? 0
		       : claude_check_trust(choice, err);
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
	if (claude_read_layers(choice, err) < 0)
		return -1;
	int cloud = claude_choose_cloud(choice, err);

	/* A login is of no use there. */
	choice->skips_login_settings = cloud > 0;
	if (cloud)
		return cloud < 0 ? -1 : 0;
	const char *url = claude_value(choice, URL), *variable = key_variable(choice),
		   *login = claude_value(choice, LOGIN);
	enum layer helper_source = claude_source(choice, HELPER);
	const char *helper = settings_nonempty(claude_entry(choice, helper_source, HELPER));
	cleanup_free char *key = variable ? xstrdup(claude_value(choice, variable)) : NULL;
	/* A helper that the project names is the project's code, and runs in the box. */
	bool runs_helper = !key && helper && helper_source == USER && choice->request->runs &&
			   choice->request->options->net != NET_OFF && !choice_is_passed(choice, KEY);

	if (!key && !helper && !login && !choice_is_passed(choice, KEY))
		key = choice_stored_key(choice);
	if (!key && !runs_helper) {
		/* The box may not see the settings that these are from. */
		if (url && (claude_source(choice, URL) == STATE || claude_source(choice, URL) == USER))
			strv_addf(&choice->env, URL "=%s", url);
		if (login && claude_source(choice, LOGIN) != NO_LAYER)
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
	json_t *settings = claude_layer(choice, ARGUMENT);
	bool is_set = false;

	if (!choice->count || !access->box_url ||
	    !(str_equal(access->url_variable, URL) || choice->skips_login_settings))
		return;
	const char *const names[] = { access->url_variable, access->key_variable, KEY, TOKEN, HELPER };

	array_each (name, names, COUNT(names))
		is_set |= claude_source(choice, *name) != NO_LAYER;
	if (!is_set)
		return;
	bool has_helper = claude_source(choice, HELPER) != NO_LAYER;

	/* They may be from a file, and are about to be on a command line. */
	secret_strip_json(settings);
	json_t *env = settings_section(settings, "env");

	json_object_set_new(env, access->url_variable, json_text(access->box_url));
	json_object_set_new(env, KEY, json_string(""));
	json_object_set_new(env, TOKEN, json_string(""));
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
