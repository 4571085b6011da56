/* The layers of Claude Code's settings, and which of them a value comes from. */
#include <fcntl.h>
#include <string.h>

#include "box/fs.h"
#include "claude.h"

#define MANAGED_DIR "/etc/claude-code"

/* Each overrules those after it. choice->settings has an object for each, in this order. */
static const enum layer precedence[] = { MANAGED, ARGUMENT, PROJECT, USER, STATE };

json_t *claude_layer(const struct choice *choice, enum layer which)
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

int claude_read_layers(struct choice *choice, struct error *err)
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
	if ((strstr(sources, "user") && settings_read_json(user, claude_layer(choice, USER), err) < 0) ||
	    (strstr(sources, "project") &&
	     read_in(dir, ".claude/settings.json", claude_layer(choice, PROJECT), err) < 0) ||
	    (strstr(sources, "local") &&
	     read_in(dir, ".claude/settings.local.json", claude_layer(choice, PROJECT), err) < 0))
		return -1;
	if (given && (given[strspn(given, " \t\n")] == '{'
			      ? settings_parse_json(given, claude_layer(choice, ARGUMENT), err)
			      : read_in(dir, given, claude_layer(choice, ARGUMENT), err)) < 0)
		return error_wrap(err, "--settings");
	return read_managed(claude_layer(choice, MANAGED), err);
}

json_t *claude_entry(const struct choice *choice, enum layer which, const char *name)
{
	json_t *settings = claude_layer(choice, which);

	return str_equal(name, HELPER) ? settings_get(settings, HELPER) : settings_get(settings, "env", name);
}

enum layer claude_source(const struct choice *choice, const char *name)
{
	array_each (which, precedence, COUNT(precedence))
		if (claude_entry(choice, *which, name))
			return *which;
	return NO_LAYER;
}

const char *claude_value(const struct choice *choice, const char *name)
{
	enum layer source = claude_source(choice, name);
	json_t *value = claude_entry(choice, source, name);

	if (source == NO_LAYER || choice_is_passed(choice, name))
		return choice_variable(choice, name);
	return json_is_true(value) || json_integer_value(value) ? "1" : settings_nonempty(value);
}

bool claude_is_on(const struct choice *choice, const char *name)
{
	const char *value = claude_value(choice, name);

	return value && (!strcasecmp(value, "1") || !strcasecmp(value, "true") || !strcasecmp(value, "yes") ||
			 !strcasecmp(value, "on"));
}

/* The box answers the question of trust for it, so the answer that counts is the one on the host. */
int claude_check_trust(const struct choice *choice, struct error *err)
{
	cleanup_free char *dir = choice_directory(choice), *below = path_join(dir, "x");

	path_each_dir (above, below)
		if (json_is_true(settings_get(claude_layer(choice, STATE), "projects", above,
					      "hasTrustDialogAccepted")))
			return 0;
	return choice_check_trust(choice, ".claude/settings*.json", err);
}

int claude_check_unmanaged(const struct choice *choice, const char *name, const char *key_variable,
			   struct error *err)
{
	return claude_source(choice, name) == MANAGED ? choice_refuse_managed(MANAGED_DIR, key_variable, err)
						      : 0;
}
