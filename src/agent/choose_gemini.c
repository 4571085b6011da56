/*
 * Gemini CLI. Its settings choose the way of logging in, or else its variables do. The first .env that it
 * finds supplies the variables that the environment lacks.
 */
#include <stdlib.h>

#include "choice.h"

#define URL "GOOGLE_GEMINI_BASE_URL"
#define KEY "GEMINI_API_KEY"

static int read_settings(const struct choice *choice, const char *dir, json_t *into, struct error *err)
{
	const char *system = choice_variable(choice, "GEMINI_CLI_SYSTEM_SETTINGS_PATH");
	const char *defaults = choice_variable(choice, "GEMINI_CLI_SYSTEM_DEFAULTS_PATH");
	cleanup_free char *user = agent_path(choice->request->agent, "settings.json");
	cleanup_free char *project = path_join(dir, ".gemini/settings.json");
	const char *files[] = { defaults ? defaults : "/etc/gemini-cli/system-defaults.json", user, project,
				system ? system : "/etc/gemini-cli/settings.json" };

	array_each (file, files, COUNT(files))
		if (settings_read_json(*file, into, err) < 0)
			return -1;
	return 0;
}

static bool is_set(const struct choice *choice, const char *name)
{
	return getenv(name) || choice_is_passed(choice, name);
}

static const char *value_of(const struct choice *choice, const char *name)
{
	return is_set(choice, name) ? choice_variable(choice, name) : settings_text(choice->settings, name);
}

/* The box tells it to trust the project, so what counts is whether it does so on the host. */
static int check_trust(const struct choice *choice, const char *dir, const char *dotenv, struct error *err)
{
	cleanup_free char *file = agent_path(choice->request->agent, "trustedFolders.json");
	cleanup_json json_t *folders = agent_read_json(file);
	bool trusted = str_equal(getenv("GEMINI_CLI_TRUST_WORKSPACE"), "true"), distrusted = false;
	const char *folder;
	json_t *level;

	json_object_foreach (folders, folder, level) {
		const char *word = json_string_value(level);
		cleanup_free char *top = str_equal(word, "TRUST_PARENT") ? path_dir(folder) : xstrdup(folder);

		if (*top && path_below(dir, top))
			*(str_equal(word, "DO_NOT_TRUST") ? &distrusted : &trusted) = true;
	}
	return trusted && !distrusted
		       ? 0
		       : choice_check_trust(choice, path_below(dotenv, choice->request->project), err);
}

/* NULL leaves it to the key, or else to the login. */
static const char *way_in(const struct choice *choice, json_t *settings)
{
	const char *way = settings_text(settings, "security", "auth", "selectedType");

	if (way || (way = settings_text(settings, "selectedAuthType")))
		return way;
	if (str_equal(value_of(choice, "GOOGLE_GENAI_USE_GCA"), "true"))
		return "oauth-personal";
	return str_equal(value_of(choice, "GOOGLE_GENAI_USE_VERTEXAI"), "true") ? "vertex-ai" : NULL;
}

static int choose(struct choice *choice, struct error *err)
{
	cleanup_free char *dir = choice_directory(choice);
	cleanup_json json_t *settings = json_object();

	choice->settings = json_object();
	if (read_settings(choice, dir, settings, err) < 0)
		return -1;
	bool ignores = json_is_true(settings_get(settings, "advanced", "ignoreLocalEnv")) ||
		       choice_has_argument(choice, "--ignore-env");
	cleanup_free char *home = agent_path(choice->request->agent, "${GEMINI_CLI_HOME:-~}");
	cleanup_free char *dotenv = settings_find_dotenv(dir, home, ".gemini/.env", !ignores);

	if (dotenv && settings_read_dotenv(dotenv, choice->settings, err) < 0)
		return -1;
	const char *way = way_in(choice, settings), *key = value_of(choice, KEY),
		   *url = value_of(choice, URL);
	bool takes_key = !way || str_equal(way, "gemini-api-key") || str_equal(way, "gateway");

	choice->skips_login_settings = way && !str_equal(way, "oauth-personal");
	if (!key || (!takes_key && !choice_is_passed(choice, KEY)))
		return 0;
	if (url && dotenv && !is_set(choice, URL) && path_below(dotenv, choice->request->project) &&
	    check_trust(choice, dir, dotenv, err) < 0)
		return -1;
	choice_add(choice, KEY, key, URL, url ? url : choice_usual_url(choice, URL));
	return 0;
}

const struct chooser gemini_chooser = { "gemini", URL, choose, NULL, NULL };
