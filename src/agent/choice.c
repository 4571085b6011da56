/* What the choosers share: the user's variables and arguments, and the refusals. */
#include "choice.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "box/fs.h"
#include "box/proc.h"

struct access *choice_add(struct choice *choice, const char *key_variable, const char *key,
			  const char *url_variable, const char *url)
{
	struct access *access = array_push(choice->items, choice->count);

	*access = (struct access){
		.key_variable = xstrdup_or_null(key_variable),
		.url_variable = xstrdup_or_null(url_variable),
		.key = key_variable && choice_is_passed(choice, key_variable) ? NULL : xstrdup_or_null(key),
		.url = xstrdup(url),
	};
	return access;
}

const struct access *choice_find(const struct choice *choice, const char *provider, const char *url)
{
	array_each (access, choice->items, choice->count)
		if (str_equal(access->provider, provider) && (!url || str_equal(access->url, url)))
			return access;
	return NULL;
}

bool choice_has_saved_login(const struct choice *choice, const char *provider)
{
	const struct agent *agent = choice->request->agent;
	cleanup_free char *path = agent->login.count ? agent_path(agent, agent_word(&agent->login)) : NULL;
	cleanup_json json_t *login = path ? agent_read_json(path) : NULL;

	return json_object_get(login, provider) != NULL;
}

bool choice_is_passed(const struct choice *choice, const char *name)
{
	return proc_env_value(choice->request->passed, name) != NULL;
}

const char *choice_variable(const struct choice *choice, const char *name)
{
	const char *value = proc_env_value(choice->request->passed, name);

	if (!value)
		value = getenv(name);
	return value && *value ? value : NULL;
}

const char *choice_usual_url(const struct choice *choice, const char *url_variable)
{
	const struct strv *api = &choice->request->agent->api;

	for (size_t i = 0; i < api->count; i += 3)
		if (str_equal(api->items[i + 1], url_variable))
			return api->items[i + 2];
	return NULL;
}

char *choice_stored_key(const struct choice *choice)
{
	const struct agent *agent = choice->request->agent;

	if (!agent->stored_key.count || agent_has_token(choice->request))
		return NULL;
	cleanup_free char *path = agent_path(agent, agent->stored_key.items[0]);
	cleanup_json json_t *file = agent_read_json(path);

	return xstrdup_or_null(settings_text(file, agent->stored_key.items[1]));
}

char *choice_directory(const struct choice *choice)
{
	const char *project = choice->request->project;
	cleanup_free char *here = getcwd(NULL, 0);

	return xstrdup(here && path_below(here, project) ? here : project);
}

const char *choice_option(const struct choice *choice, size_t *at, const char *letter, const char *name)
{
	const struct strv *args = choice->words;
	const char *word = args->items[*at];

	if (str_equal(word, "--")) {
		*at = args->count - 1;
		return NULL;
	}
	if (str_equal(word, letter) || str_equal(word, name))
		return *at + 1 < args->count ? args->items[++*at] : NULL;
	if (str_starts(word, name) && word[strlen(name)] == '=')
		return word + strlen(name) + 1;
	return letter && str_starts(word, letter) ? word + 2 + (word[2] == '=') : NULL;
}

bool choice_has_argument(const struct choice *choice, const char *word)
{
	return strv_has(choice->words, word);
}

/* A project may be a stranger's, and the broker reaches what a box cannot. */
int choice_check_trust(const struct choice *choice, const char *file, struct error *err)
{
	const struct agent_request *request = choice->request;

	strv_each (written, &request->agent->trust) {
		cleanup_free char *path = agent_path(request->agent, *written),
				  *real = fs_absolute(path, err);

		if (!real)
			return -1;
		if (path_below(request->project, real))
			return 0;
	}
	cleanup_free char *quoted = str_shell_quote(request->project);

	error_set(err, "the project's own %s chooses for it", file);
	return error_hint(
		err,
		"If you trust that file, put the line \"trust = %s\" under [agent %s] in the config file.",
		quoted, request->agent->name);
}

int choice_refuse_managed(const char *file, const char *key_variable, struct error *err)
{
	error_set(err, "%s sets the provider, and would lead past the broker", file);
	return error_hint(err, "'--env %s' puts the real key in the box.", key_variable);
}
