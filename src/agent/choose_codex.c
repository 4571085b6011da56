/*
 * Codex. Its config files and -c choose a provider. One of the user's own names its key itself, and gets no
 * other. OpenAI's gets CODEX_API_KEY under `exec`, or else what `codex login` saved.
 */
#include <stdlib.h>
#include <string.h>

#include "choice.h"

#define URL "OPENAI_BASE_URL"
#define KEY "OPENAI_API_KEY"
#define MANAGED_FILE "/etc/codex/managed_config.toml"
/* For a key that the config holds itself. */
#define OWN_VARIABLE "BOX_PROVIDER_KEY"

static bool bears_on_provider(const char *key)
{
	return str_starts(key, "model_provider") || str_starts(key, "profile") ||
	       str_starts(key, "openai_base_url") || str_starts(key, "forced_login_method");
}

/* KEY.KEY=VALUE, where a value that is not TOML is a string. */
static void apply_override(json_t *config, const char *text)
{
	const char *value = strchr(text, '=');
	cleanup_free char *path = xstrndup(text, strcspn(text, "="));
	cleanup_json json_t *parsed = json_object();
	cleanup_strv struct strv keys = { 0 };
	struct error ignored;

	strv_split(&keys, path, ". ");
	if (!value || !keys.count || !bears_on_provider(keys.items[0]))
		return;
	cleanup_free char *line = xformat("value %s", value++);

	if (settings_parse_toml(line, parsed, &ignored) < 0) {
		value += strspn(value, " '\"");
		json_object_set_new(parsed, "value", json_stringn(value, strcspn(value, "'\"")));
	}
	for (size_t i = 0; i + 1 < keys.count; i++)
		config = settings_section(config, keys.items[i]);
	json_object_set(config, keys.items[keys.count - 1], json_object_get(parsed, "value"));
}

static int read_config(struct choice *choice, json_t *config, struct error *err)
{
	const struct agent *agent = choice->request->agent;
	cleanup_json json_t *overrides = json_object();
	const char *profile = NULL, *value;

	for (size_t at = 0; at < choice->words->count; at++)
		if ((value = choice_option(choice, &at, "-c", "--config"))) {
			apply_override(overrides, value);
			choice->args_at = at + 1;
		} else if ((value = choice_option(choice, &at, "-p", "--profile"))) {
			profile = value;
		}
	cleanup_free char *user = agent_path(agent, "config.toml");
	cleanup_free char *name = profile ? xformat("./%s.config.toml", profile) : NULL;
	cleanup_free char *layer = name ? agent_path(agent, name) : NULL;

	if (settings_read_toml("/etc/codex/config.toml", config, err) < 0 ||
	    (!choice_has_argument(choice, "--ignore-user-config") &&
	     settings_read_toml(user, config, err) < 0) ||
	    (layer && settings_read_toml(layer, config, err) < 0))
		return -1;
	json_object_update_recursive(config, overrides);
	/* Earlier releases keep their profiles in the config itself. */
	if (!profile)
		profile = settings_text(config, "profile");
	json_t *chosen = profile ? settings_get(config, "profiles", profile, "model_provider") : NULL;

	if (chosen && !json_object_get(overrides, "model_provider"))
		json_object_set(config, "model_provider", chosen);
	return 0;
}

/* Its own .env overrules the environment. */
static const char *value_of(const struct choice *choice, const char *name)
{
	const char *value = settings_text(choice->settings, "dotenv", name);

	return value && !choice_is_passed(choice, name) && !str_starts(name, "CODEX_")
		       ? value
		       : choice_variable(choice, name);
}

/* Returns whether there is one to broker; a login may be what it uses instead. */
static bool add_saved_key(struct choice *choice, const char *url, const char *url_variable)
{
	bool execs = choice_has_argument(choice, "exec") || choice_has_argument(choice, "e");
	const char *given = execs ? value_of(choice, "CODEX_API_KEY") : NULL;
	cleanup_free char *key = given ? xstrdup(given) : choice_stored_key(choice);

	if (key)
		choice_add(choice, KEY, key, url_variable, url);
	return key != NULL;
}

static int choose_openai(struct choice *choice, json_t *config, struct error *err)
{
	const char *set = settings_text(config, "openai_base_url"), *key = value_of(choice, KEY);
	const char *url = set ? set : choice_usual_url(choice, URL), *paired = value_of(choice, URL);

	if (!choice_is_passed(choice, KEY)) {
		if (str_equal(settings_text(config, "forced_login_method"), "chatgpt") ||
		    add_saved_key(choice, url, URL) || agent_has_token(choice->request))
			return 0;
		if (key && str_equal(settings_text(config, "cli_auth_credentials_store"), "keyring")) {
			error_set(err, "its login is in a keyring, and " KEY " is set too");
			return error_hint(err, "Run 'box login codex', or set CODEX_API_KEY for 'exec'.");
		}
	}
	/* With nothing else, the variable serves. It goes to the base URL that is set beside it, as no other
	 * key does. */
	if (key)
		choice_add(choice, KEY, key, URL, paired && !set ? paired : url);
	return 0;
}

static bool carries_key(const char *header)
{
	return !strcasecmp(header, "authorization") || !strcasecmp(header, "api-key") ||
	       !strcasecmp(header, "x-api-key");
}

/* JSON's strings are TOML's too. */
static void override(struct choice *choice, const char *id, const char *key, const char *value)
{
	cleanup_json json_t *text = json_text(value);
	cleanup_free char *quoted = json_dumps(text, JSON_ENCODE_ANY);

	strv_add(&choice->args, "-c");
	if (id)
		strv_addf(&choice->args, "model_providers.%s.%s=%s", id, key, quoted);
	else
		strv_addf(&choice->args, "%s=%s", key, quoted);
}

static void add_header_key(struct choice *choice, const char *id, json_t *provider, const char *url)
{
	const char *header;
	json_t *value;

	json_object_foreach (json_object_get(provider, "env_http_headers"), header, value) {
		const char *variable = settings_nonempty(value);

		if (!choice->count && carries_key(header) && variable && value_of(choice, variable))
			choice_add(choice, variable, value_of(choice, variable), NULL, url);
	}
	json_object_foreach (json_object_get(provider, "http_headers"), header, value) {
		cleanup_free char *key = xformat("env_http_headers.%s", header);

		if (choice->count || !carries_key(header) || !settings_nonempty(value))
			continue;
		choice_add(choice, OWN_VARIABLE, json_string_value(value), NULL, url);
		override(choice, id, key, OWN_VARIABLE);
	}
}

static int choose_own(struct choice *choice, const char *id, json_t *provider, struct error *err)
{
	const char *url = settings_text(provider, "base_url"), *variable = settings_text(provider, "env_key");
	const char *token = settings_text(provider, "experimental_bearer_token");
	const char *name = settings_text(provider, "name");

	if (strpbrk(id, ".=") || (variable && options_check_variable(variable, err) < 0)) {
		error_set(err, "-c cannot name its provider '%s', or that one's env_key", id);
		return error_hint(err, "Use letters, digits and _ in both.");
	}
	if (!url)
		url = choice_usual_url(choice, URL);
	if (variable && value_of(choice, variable))
		choice_add(choice, variable, value_of(choice, variable), NULL, url);
	else if (!variable && token)
		choice_add(choice, OWN_VARIABLE, token, NULL, url);
	else if (!variable && json_is_true(json_object_get(provider, "requires_openai_auth")))
		add_saved_key(choice, url, NULL);
	if (choice->count)
		variable = choice->items->key_variable;
	else
		add_header_key(choice, id, provider, url);
	if (choice->count)
		choice->items->provider = xstrdup(id);
	/* All is said again, as a box with an empty home has no config. */
	override(choice, NULL, "model_provider", id);
	override(choice, id, "name", name ? name : id);
	if (variable)
		override(choice, id, "env_key", variable);
	if (!choice->count && settings_text(provider, "base_url"))
		override(choice, id, "base_url", url);
	return 0;
}

static int choose(struct choice *choice, struct error *err)
{
	cleanup_free char *dotenv = agent_path(choice->request->agent, ".env");
	cleanup_json json_t *config = json_object(), *managed = json_object();

	choice->settings = json_object();
	if (read_config(choice, config, err) < 0 || settings_read_toml(MANAGED_FILE, managed, err) < 0 ||
	    settings_read_dotenv(dotenv, settings_section(choice->settings, "dotenv"), err) < 0)
		return -1;
	json_object_update_recursive(config, managed);
	const char *id = settings_text(config, "model_provider");
	json_t *own = id && !str_equal(id, "openai") ? settings_get(config, "model_providers", id) : NULL;

	if (choice_has_argument(choice, "--oss"))
		return 0;
	choice->skips_api_args = own != NULL;
	if (own ? choose_own(choice, id, own, err) < 0
		: (!id || str_equal(id, "openai")) && choose_openai(choice, config, err) < 0)
		return -1;
	/* One that is built in, such as ollama, takes no key of ours. */
	if (!own && id && !str_equal(id, "openai"))
		override(choice, NULL, "model_provider", id);
	if (choice->count && choice->items->key &&
	    (own ? settings_get(managed, "model_providers", id, "base_url")
		 : settings_get(managed, "model_provider")))
		return choice_refuse_managed(MANAGED_FILE, choice->items->key_variable, err);
	return 0;
}

static void point(struct choice *choice)
{
	const struct access *access = choice->items;

	if (choice->count && access->provider)
		override(choice, access->provider, "base_url",
			 access->box_url ? access->box_url : access->url);
}

const struct chooser codex_chooser = { "codex", URL, choose, point, NULL };
