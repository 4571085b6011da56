/*
 * pi. For each provider it takes a saved login, or else the usual variable, or else the key in models.json,
 * and sends it to the base URL in that file. No variable names a base URL, so the box gets a models.json of
 * its own.
 */
#include <stdlib.h>

#include "box/secret.h"
#include "choice.h"

#define MODELS "models.json"

static const struct provider {
	const char *id, *variable, *url;
} known[] = {
	{ "anthropic", "ANTHROPIC_API_KEY", "https://api.anthropic.com" },
	{ "openai", "OPENAI_API_KEY", "https://api.openai.com/v1" },
	{ "google", "GEMINI_API_KEY", "https://generativelanguage.googleapis.com/v1beta" },
	{ "openrouter", "OPENROUTER_API_KEY", "https://openrouter.ai/api/v1" },
	{ "deepseek", "DEEPSEEK_API_KEY", "https://api.deepseek.com" },
	{ "groq", "GROQ_API_KEY", "https://api.groq.com/openai/v1" },
	{ "mistral", "MISTRAL_API_KEY", "https://api.mistral.ai" },
	{ "xai", "XAI_API_KEY", "https://api.x.ai/v1" },
};

static const struct provider *known_as(const char *id)
{
	static const struct provider other = { 0 };

	array_each (provider, known, COUNT(known))
		if (str_equal(provider->id, id))
			return provider;
	return &other;
}

/* An `apiKey` is a command, which runs in the box; or a variable's name; or the key. */
static const char *key_of(const struct choice *choice, const char *id, const char *written,
			  const char **variable)
{
	*variable = known_as(id)->variable;
	if (*variable && choice_variable(choice, *variable))
		return choice_variable(choice, *variable);
	*variable = written && choice_variable(choice, written) ? written : NULL;
	if (*variable)
		return choice_variable(choice, written);
	return written && *written != '!' ? written : NULL;
}

static void add_access(struct choice *choice, const char *id, const char *variable, const char *key,
		       const char *url)
{
	if (url && !choice_find(choice, id, url))
		choice_add(choice, variable, key, NULL, url)->provider = xstrdup(id);
}

static void choose_provider(struct choice *choice, const char *id, json_t *provider)
{
	const char *variable, *key = key_of(choice, id, settings_text(provider, "apiKey"), &variable);
	const char *url = settings_text(provider, "baseUrl");
	json_t *model;
	size_t i;

	if (!key || choice_has_saved_login(choice, id) || (variable && choice_is_passed(choice, variable)))
		return;
	add_access(choice, id, variable, key, url ? url : known_as(id)->url);
	json_array_foreach (json_object_get(provider, "models"), i, model)
		add_access(choice, id, variable, key, settings_text(model, "baseUrl"));
}

static int choose(struct choice *choice, struct error *err)
{
	cleanup_free char *path = agent_path(choice->request->agent, MODELS);
	cleanup_free char *in_box = agent_hook_path(choice->request, MODELS);
	const char *id;
	json_t *provider;

	choice->settings = json_object();
	if (settings_read_json(path, choice->settings, err) < 0)
		return -1;
	json_t *providers = settings_section(choice->settings, "providers");

	array_each (usual, known, COUNT(known))
		if (!json_object_get(providers, usual->id))
			choose_provider(choice, usual->id, NULL);
	json_object_foreach (providers, id, provider)
		choose_provider(choice, id, provider);
	if (in_box || !choice->count)
		return 0;
	error_set(err, "%s is not in the box's own home, so it cannot be made to lead to the broker", path);
	return error_hint(err, "Do not share it, or put the real key in the box with '--env VARIABLE'.");
}

static void point_at(const struct choice *choice, const char *id, json_t *object, const char *url)
{
	const struct access *access = choice_find(choice, id, url);

	if (access && access->box_url)
		json_object_set_new(object, "baseUrl", json_text(access->box_url));
}

/* `clean` is the same provider without its secrets. */
static void point_provider(const struct choice *choice, const char *id, json_t *provider, json_t *clean)
{
	const struct access *access = choice_find(choice, id, NULL);
	const char *url = settings_text(provider, "baseUrl"), *written = settings_text(provider, "apiKey");
	json_t *model;
	size_t i;

	/* pi drops the whole file if a provider with models of its own has no key. */
	if (written && !settings_text(clean, "apiKey"))
		json_object_set_new(
			clean, "apiKey",
			json_string(choice_is_passed(choice, written) ? written : NET_KEY_PLACEHOLDER));
	if (!access)
		return;
	if (written && access->box_key)
		json_object_set_new(clean, "apiKey",
				    json_text(access->key_variable ? access->key_variable : access->box_key));
	else if (written)
		json_object_set_new(clean, "apiKey", json_string(NET_KEY_PLACEHOLDER));
	if (url || known_as(id)->url)
		point_at(choice, id, clean, url ? url : known_as(id)->url);
	json_array_foreach (json_object_get(clean, "models"), i, model)
		if (settings_text(model, "baseUrl"))
			point_at(choice, id, model, settings_text(model, "baseUrl"));
}

static void point(struct choice *choice)
{
	json_t *providers = json_object_get(choice->settings, "providers"), *provider;
	const char *id;

	array_each (access, choice->items, choice->count)
		if (access->provider && access->box_url)
			settings_section(providers, access->provider);
	choice->placed = json_deep_copy(choice->settings);
	secret_strip_json(choice->placed);
	json_object_foreach (providers, id, provider)
		point_provider(choice, id, provider, settings_get(choice->placed, "providers", id));
}

const struct chooser pi_chooser = { "pi", "", choose, point, MODELS };
