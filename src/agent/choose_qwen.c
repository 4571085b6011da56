/*
 * Qwen Code. A model in its `modelProviders` names a base URL and a key's variable. Any other has those of
 * its kind of API. A variable comes from the environment, or else the first .env found, or else the settings.
 */
#include <stdlib.h>

#include "box/report.h"
#include "box/secret.h"
#include "choice.h"

#define SYSTEM_VARIABLE "QWEN_CODE_SYSTEM_SETTINGS_PATH"
/* The system's settings overrule all others, so the box has its own. */
#define BOX_SETTINGS REPORT_DIR "/qwen.json"

static const struct kind {
	const char *name, *key, *url, *model;
} kinds[] = {
	{ "openai", "OPENAI_API_KEY", "OPENAI_BASE_URL", "OPENAI_MODEL" },
	{ "anthropic", "ANTHROPIC_API_KEY", "ANTHROPIC_BASE_URL", "ANTHROPIC_MODEL" },
	{ "gemini", "GEMINI_API_KEY", NULL, "GEMINI_MODEL" },
};

/* choice->settings has these. */
static json_t *part(const struct choice *choice, const char *name)
{
	return settings_section(choice->settings, name);
}

static const char *value_of(const struct choice *choice, const char *name)
{
	if (getenv(name) || choice_is_passed(choice, name))
		return choice_variable(choice, name);
	const char *value = settings_text(part(choice, "dotenv"), name);

	return value ? value : settings_text(part(choice, "merged"), "env", name);
}

static int add_layer(struct choice *choice, const char *path, const char *name, struct error *err)
{
	if (settings_read_json(path, part(choice, name), err) < 0)
		return -1;
	cleanup_json json_t *copy = json_deep_copy(part(choice, name));

	json_object_update_recursive(part(choice, "merged"), copy);
	return 0;
}

static int read_settings(struct choice *choice, const char *dir, struct error *err)
{
	const char *system = choice_variable(choice, SYSTEM_VARIABLE);
	const char *defaults = choice_variable(choice, "QWEN_CODE_SYSTEM_DEFAULTS_PATH");
	cleanup_free char *user = agent_path(choice->request->agent, "settings.json");
	cleanup_free char *project = path_join(dir, ".qwen/settings.json");

	if (add_layer(choice, defaults ? defaults : "/etc/qwen-code/system-defaults.json", "defaults", err) <
		    0 ||
	    add_layer(choice, user, "user", err) < 0 || add_layer(choice, project, "project", err) < 0)
		return -1;
	return add_layer(choice, system ? system : "/etc/qwen-code/settings.json", "system", err);
}

static bool names_url(json_t *variables)
{
	array_each (kind, kinds, COUNT(kinds))
		if (kind->url && json_object_get(variables, kind->url) && !getenv(kind->url))
			return true;
	return false;
}

static int check_trust(const struct choice *choice, const char *dotenv, struct error *err)
{
	json_t *project = part(choice, "project");
	const char *in_project = dotenv ? path_below(dotenv, choice->request->project) : NULL;

	if (settings_get(project, "modelProviders") || settings_get(project, "security", "auth", "baseUrl") ||
	    names_url(settings_get(project, "env")))
		return choice_check_trust(choice, ".qwen/settings.json", err);
	return in_project && names_url(part(choice, "dotenv")) ? choice_check_trust(choice, in_project, err)
							       : 0;
}

static const char *kind_in_use(const struct choice *choice)
{
	const char *name = settings_text(part(choice, "merged"), "security", "auth", "selectedType"), *value;

	for (size_t at = 0; at < choice->words->count; at++)
		if ((value = choice_option(choice, &at, NULL, "--auth-type")))
			name = value;
	if (name || value_of(choice, "QWEN_OAUTH"))
		return name ? name : "qwen-oauth";
	array_each (kind, kinds, COUNT(kinds))
		if (value_of(choice, kind->key) && value_of(choice, kind->model) &&
		    (!kind->url || value_of(choice, kind->url)))
			return kind->name;
	return NULL;
}

static void choose_usual(struct choice *choice, const struct kind *kind)
{
	json_t *auth = settings_get(part(choice, "merged"), "security", "auth");
	const char *key = value_of(choice, kind->key), *url = kind->url ? value_of(choice, kind->url) : NULL;

	if (value_of(choice, kind->model))
		strv_addf(&choice->env, "%s=%s", kind->model, value_of(choice, kind->model));
	if (!key)
		key = settings_text(auth, "apiKey");
	if (!url)
		url = settings_text(auth, "baseUrl");
	if (key && kind->url)
		choice_add(choice, kind->key, key, kind->url,
			   url ? url : choice_usual_url(choice, kind->url));
}

static const char *variable_of(const struct kind *kind, json_t *model)
{
	return settings_text(model, "envKey") ? settings_text(model, "envKey") : kind->key;
}

static void choose_listed(struct choice *choice, const struct kind *kind)
{
	json_t *model;
	size_t i;

	json_array_foreach (settings_get(part(choice, "merged"), "modelProviders", kind->name), i, model) {
		const char *variable = variable_of(kind, model), *url = settings_text(model, "baseUrl");

		if (url && value_of(choice, variable) && !choice_find(choice, variable, url))
			choice_add(choice, variable, value_of(choice, variable), NULL, url)->provider =
				xstrdup(variable);
	}
}

static int choose(struct choice *choice, struct error *err)
{
	const struct agent *agent = choice->request->agent;
	cleanup_free char *dir = choice_directory(choice), *home = agent_path(agent, "~");
	cleanup_free char *dotenv = settings_find_dotenv(dir, home, ".qwen/.env", true);

	choice->settings = json_object();
	if (read_settings(choice, dir, err) < 0 ||
	    (dotenv && settings_read_dotenv(dotenv, part(choice, "dotenv"), err) < 0))
		return -1;
	const char *in_use = kind_in_use(choice);

	choice->skips_login_settings = in_use && !str_equal(in_use, "qwen-oauth");
	array_each (kind, kinds, COUNT(kinds)) {
		if (str_equal(kind->name, in_use))
			choose_usual(choice, kind);
		choose_listed(choice, kind);
	}
	return choice->count ? check_trust(choice, dotenv, err) : 0;
}

static void point(struct choice *choice)
{
	json_t *merged = part(choice, "merged"), *listed = json_object_get(merged, "modelProviders"), *model;
	const char *in_use = kind_in_use(choice);
	size_t i;

	if (!choice->count)
		return;
	choice->placed = json_incref(part(choice, "system"));
	array_each (kind, kinds, COUNT(kinds))
		json_array_foreach (json_object_get(listed, kind->name), i, model) {
			const char *url = settings_text(model, "baseUrl");
			const struct access *access =
				url ? choice_find(choice, variable_of(kind, model), url) : NULL;

			if (access && access->box_url)
				json_object_set_new(model, "baseUrl", json_text(access->box_url));
		}
	if (listed)
		json_object_set(choice->placed, "modelProviders", listed);
	secret_strip_json(choice->placed);
	/* A box with an empty home has no other settings, and none sees a .env. */
	if (in_use)
		json_object_set_new(settings_section(settings_section(choice->placed, "security"), "auth"),
				    "selectedType", json_text(in_use));
	if (choice->request->options->home == HOME_EMPTY && settings_text(merged, "model", "name"))
		json_object_set(settings_section(choice->placed, "model"), "name",
				settings_get(merged, "model", "name"));
	/* It would ask the proxy for the broker too, whatever NO_PROXY says. A box gets out without one. */
	if (choice->request->options->net != NET_HOST)
		strv_split(&choice->env, "HTTPS_PROXY https_proxy HTTP_PROXY http_proxy", " ");
	strv_add(&choice->env, SYSTEM_VARIABLE "=" BOX_SETTINGS);
}

const struct chooser qwen_chooser = { "qwen", "OPENAI_BASE_URL ANTHROPIC_BASE_URL", choose, point,
				      BOX_SETTINGS };
