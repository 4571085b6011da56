/*
 * opencode, and Kilo, which is built on it. Its config files are merged, and give each provider a base URL
 * and a key. The config's key comes first, then a saved login, then the provider's variable.
 */
#include <fcntl.h>
#include <string.h>

#include "box/fs.h"
#include "box/notice.h"
#include "choice.h"

static const struct flavour {
	const char *name;
	const char *files,
		*dirs; /* the names of its config files, and of its directories in a project; the last wins */
	const char *content, *file, *dir, *no_project; /* variables */
} flavours[] = {
	{ "opencode", "opencode.json opencode.jsonc", ".opencode", "OPENCODE_CONFIG_CONTENT",
	  "OPENCODE_CONFIG", "OPENCODE_CONFIG_DIR", "OPENCODE_DISABLE_PROJECT_CONFIG" },
	{ "kilo", "kilo.json kilo.jsonc opencode.json opencode.jsonc", ".kilocode .kilo",
	  "KILO_CONFIG_CONTENT", "KILO_CONFIG", "KILO_CONFIG_DIR", "KILO_DISABLE_PROJECT_CONFIG" },
};

static const struct flavour *flavour_of(const struct choice *choice)
{
	return &flavours[str_equal(agent_word(&choice->request->agent->chooses_like), flavours[1].name)];
}

static char *managed_dir(const struct choice *choice)
{
	return path_join("/etc", flavour_of(choice)->name);
}

/* opencode takes the other providers' base URLs from a catalogue on the network. */
static const struct known {
	const char *id, *key_variable, *url_variable, *url;
} known[] = {
	{ "anthropic", "ANTHROPIC_API_KEY", "ANTHROPIC_BASE_URL", NULL },
	{ "openai", "OPENAI_API_KEY", "OPENAI_BASE_URL", NULL },
	{ "google", NULL, NULL, "https://generativelanguage.googleapis.com/v1beta" },
	{ "openrouter", NULL, NULL, "https://openrouter.ai/api/v1" },
};

static const struct known *known_as(const char *id)
{
	static const struct known other = { 0 };

	array_each (provider, known, COUNT(known))
		if (str_equal(provider->id, id))
			return provider;
	return &other;
}

/* Notes beside each option which file set it: {file:} starts there, and a project's file needs trust. */
static void add_layer(json_t *config, json_t *layer, const char *file)
{
	const char *id;
	json_t *provider;

	json_object_update_recursive(config, layer);
	json_object_foreach (json_object_get(layer, "provider"), id, provider) {
		json_t *origins = settings_section(settings_section(config, "origins"), id);

		if (settings_get(provider, "options", "apiKey") || settings_get(provider, "env"))
			json_object_set_new(origins, "key", json_text(file));
		if (settings_get(provider, "options", "baseURL") ||
		    (settings_get(provider, "api") &&
		     !settings_get(config, "provider", id, "options", "baseURL")))
			json_object_set_new(origins, "url", json_text(file));
	}
}

static void add_files_in(const struct choice *choice, const char *dir, const char *below, struct strv *files)
{
	cleanup_strv struct strv names = { 0 };

	strv_split(&names, flavour_of(choice)->files, " ");
	strv_each (name, &names)
		strv_addf(files, "%s/%s%s%s", dir, below, *below ? "/" : "", *name);
}

static void add_project_files(const struct choice *choice, const char *below, struct strv *files)
{
	cleanup_free char *start = choice_directory(choice), *inside = path_join(start, "x");

	if (choice_variable(choice, flavour_of(choice)->no_project))
		return;
	path_each_dir (dir, inside)
		if (path_below(dir, choice->request->project))
			add_files_in(choice, dir, below, files);
}

static int read_files(const struct strv *files, json_t *config, struct error *err)
{
	strv_each (file, files) {
		cleanup_json json_t *layer = json_object();

		if (settings_read_json(*file, layer, err) < 0)
			return -1;
		add_layer(config, layer, *file);
	}
	return 0;
}

static int read_config(struct choice *choice, json_t *config, struct error *err)
{
	const struct agent *agent = choice->request->agent;
	const struct flavour *flavour = flavour_of(choice);
	cleanup_free char *configs = agent_path(agent, "${XDG_CONFIG_HOME:-~/.config}");
	cleanup_free char *user = path_join(configs, flavour->name), *system = managed_dir(choice);
	cleanup_free char *home = agent_path(agent, "~");
	const char *file = choice_variable(choice, flavour->file),
		   *content = choice_variable(choice, flavour->content);
	const char *dir = choice_variable(choice, flavour->dir);
	cleanup_strv struct strv files = { 0 }, managed = { 0 }, own_dirs = { 0 };

	strv_addf(&files, "%s/config.json", user);
	add_files_in(choice, user, "", &files);
	if (file)
		strv_add(&files, file);
	add_project_files(choice, "", &files);
	strv_split(&own_dirs, flavour->dirs, " ");
	strv_each (own, &own_dirs)
		add_project_files(choice, *own, &files);
	strv_each (own, &own_dirs)
		add_files_in(choice, home, *own, &files);
	if (dir)
		add_files_in(choice, dir, "", &files);
	add_files_in(choice, system, "", &managed);
	choice->settings = json_object();
	if (read_files(&files, config, err) < 0)
		return -1;
	if (content && settings_parse_json(content, choice->settings, err) < 0)
		return error_wrap(err, "cannot read %s", flavour->content);
	cleanup_json json_t *copy = json_deep_copy(choice->settings);

	add_layer(config, copy, flavour->content);
	return read_files(&managed, config, err);
}

/* Fills in {env:NAME} and {file:PATH}. NULL if nothing is left. */
static char *fill_in(const struct choice *choice, const char *text, const char *origin)
{
	cleanup_buf struct buf out = { 0 };
	struct error ignored;

	for (const char *end; text && *text; text++) {
		bool is_file = str_starts(text, "{file:");

		if ((!is_file && !str_starts(text, "{env:")) || !(end = strchr(text, '}'))) {
			buf_add(&out, text, 1);
			continue;
		}
		text = strchr(text, ':') + 1;
		cleanup_free char *name = xstrndup(text, (size_t)(end - text)),
				  *dir = path_dir(origin ? origin : "");
		cleanup_free char *path =
			*name == '~' ? agent_path(choice->request->agent, name) : path_from(dir, name);

		if (is_file)
			fs_read_file(AT_FDCWD, path, &out, &ignored);
		else if (choice_variable(choice, name))
			buf_puts(&out, choice_variable(choice, name));
		buf_chomp(&out);
		text = end;
	}
	return out.length ? buf_take(&out) : NULL;
}

static bool lists(json_t *list, const char *id)
{
	json_t *item;
	size_t i;

	json_array_foreach (list, i, item)
		if (str_equal(json_string_value(item), id))
			return true;
	return false;
}

static bool is_enabled(json_t *config, const char *id)
{
	json_t *only = json_object_get(config, "enabled_providers");

	return !lists(json_object_get(config, "disabled_providers"), id) && (!only || lists(only, id));
}

/* The variable that holds the provider's key, or NULL if the config spells the key some other way. */
static char *variable_of(json_t *provider, const char *id)
{
	const char *written = settings_text(provider, "options", "apiKey");
	const char *listed = settings_nonempty(json_array_get(json_object_get(provider, "env"), 0));

	if (!written)
		return xstrdup_or_null(listed ? listed : known_as(id)->key_variable);
	if (!str_starts(written, "{env:") || strcspn(written, "}=") != strlen(written) - 1)
		return NULL;
	return xstrndup(written + strlen("{env:"), strlen(written) - strlen("{env:}"));
}

static char *url_of(const struct choice *choice, json_t *config, const char *id)
{
	const struct known *usual = known_as(id);
	const char *origin = settings_text(config, "origins", id, "url"), *name;
	json_t *provider = settings_get(config, "provider", id), *model;
	char *url = fill_in(choice, settings_text(provider, "options", "baseURL"), origin);

	if (url)
		return url;
	json_object_foreach (json_object_get(provider, "models"), name, model)
		if (settings_get(model, "provider", "api"))
			return NULL;
	if ((url = fill_in(choice, settings_text(provider, "api"), origin)) || !usual->url_variable)
		return url ? url : xstrdup_or_null(usual->url);
	const char *set = choice_variable(choice, usual->url_variable);

	return xstrdup(set ? set : choice_usual_url(choice, usual->url_variable));
}

/* A project may name the provider's usual variable, or spell a key out, without trust. */
static int check_origins(const struct choice *choice, json_t *config, const char *id, const char *variable,
			 struct error *err)
{
	const char *project = choice->request->project, *inside;
	const char *url = settings_text(config, "origins", id, "url"),
		   *key = settings_text(config, "origins", id, "key");
	const char *written = settings_text(config, "provider", id, "options", "apiKey");
	bool reaches_out =
		variable ? !str_equal(variable, known_as(id)->key_variable) : written && strchr(written, '{');
	cleanup_free char *system = managed_dir(choice);

	if ((url && path_below(url, system)) || (key && path_below(key, system)))
		return choice_refuse_managed(system, variable ? variable : "VARIABLE", err);
	if ((url && (inside = path_below(url, project))) ||
	    (key && reaches_out && (inside = path_below(key, project))))
		return choice_check_trust(choice, inside, err);
	return 0;
}

/* Only the provider that is chosen is worth a refusal. */
static int lacks_url(const struct choice *choice, json_t *config, const char *id, struct error *err)
{
	const char *model = settings_text(config, "model"), *value;

	for (size_t at = 0; at < choice->words->count; at++)
		if ((value = choice_option(choice, &at, "-m", "--model")))
			model = value;
	if (model && path_below(model, id)) {
		error_set(err, "its provider '%s' has a key, and no base URL that box knows", id);
		return error_hint(err, "Set provider.%s.options.baseURL in its config.", id);
	}
	if (choice->request->runs)
		notice_warn("the key for %s is not brokered: its config has no provider.%s.options.baseURL",
			    id, id);
	return 0;
}

static int choose_provider(struct choice *choice, json_t *config, const char *id, struct error *err)
{
	json_t *provider = settings_get(config, "provider", id);
	const char *written = settings_text(provider, "options", "apiKey");
	cleanup_free char *variable = variable_of(provider, id);
	cleanup_free char *key =
		variable ? xstrdup_or_null(choice_variable(choice, variable))
			 : fill_in(choice, written, settings_text(config, "origins", id, "key"));

	if (!key || !is_enabled(config, id) || (variable && choice_is_passed(choice, variable)) ||
	    (!written && choice_has_saved_login(choice, id)))
		return 0;
	cleanup_free char *url = url_of(choice, config, id);

	if (!url)
		return lacks_url(choice, config, id, err);
	if (check_origins(choice, config, id, variable, err) < 0)
		return -1;
	struct access *access = choice_add(choice, variable, key, known_as(id)->url_variable, url);

	if (json_object_size(provider))
		access->provider = xstrdup(id);
	return 0;
}

static int choose(struct choice *choice, struct error *err)
{
	cleanup_json json_t *config = json_object();
	const char *id;
	json_t *provider;

	if (read_config(choice, config, err) < 0)
		return -1;
	array_each (usual, known, COUNT(known))
		settings_section(settings_section(config, "provider"), usual->id);
	json_object_foreach (json_object_get(config, "provider"), id, provider)
		if (choose_provider(choice, config, id, err) < 0)
			return -1;
	return 0;
}

/* This variable overrules every file but the administrator's. */
static void point(struct choice *choice)
{
	bool changed = false;

	array_each (access, choice->items, choice->count) {
		if (!access->provider)
			continue;
		json_t *provider =
			settings_section(settings_section(choice->settings, "provider"), access->provider);
		json_t *options = settings_section(provider, "options");

		json_object_set_new(options, "baseURL",
				    json_text(access->box_url ? access->box_url : access->url));
		json_object_set_new(options, "apiKey",
				    json_text(access->box_key ? access->box_key : NET_KEY_PLACEHOLDER));
		changed = true;
	}
	cleanup_free char *text = json_dumps(choice->settings, JSON_COMPACT);

	if (changed)
		strv_addf(&choice->env, "%s=%s", flavour_of(choice)->content, text);
}

const struct chooser opencode_chooser = { "opencode", "ANTHROPIC_BASE_URL OPENAI_BASE_URL", choose, point,
					  NULL };
const struct chooser kilo_chooser = { "kilo", "ANTHROPIC_BASE_URL OPENAI_BASE_URL", choose, point, NULL };
