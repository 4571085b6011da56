/* API keys. The box gets a placeholder and a URL on its loopback; the gateway's broker holds the key. */
#include <stdlib.h>
#include <string.h>

#include "box/notice.h"
#include "choice.h"

static void choice_free(struct choice *choice)
{
	array_each (access, choice->items, choice->count) {
		free(access->provider);
		free(access->key_variable);
		free(access->url_variable);
		free(access->key);
		free(access->url);
		free(access->box_url);
		net_route_free(&access->cloud);
	}
	free(choice->items);
	json_decref(choice->settings);
	json_decref(choice->placed);
	strv_free(&choice->env);
	strv_free(&choice->args);
	*choice = (struct choice){ .request = choice->request, .words = choice->words };
}

static void choose_line(struct choice *choice, char *const *line, const char *key, struct strv *settled)
{
	const char *url = choice_variable(choice, line[1]);

	if (!key || strv_has(settled, line[1]) || (!url && str_equal(line[2], NO_USUAL_URL)))
		return;
	strv_add(settled, line[1]);
	choice_add(choice, line[0], key, line[1], url ? url : line[2]);
}

/* For each base URL, the first `api` line whose key is set. Any of those comes before a saved key. */
static void choose_by_lines(struct choice *choice, struct strv *settled)
{
	const struct strv *api = &choice->request->agent->api;

	for (size_t i = 0; i < api->count; i += 3)
		choose_line(choice, &api->items[i], choice_variable(choice, api->items[i]), settled);
	if (!api->count || strv_has(settled, api->items[1]) || choice_is_passed(choice, api->items[0]))
		return;
	cleanup_free char *stored = choice_stored_key(choice);

	choose_line(choice, api->items, stored, settled);
}

/* None if the user has taken away an `api` line that it stands in for. */
static const struct chooser *chooser_of(const struct choice *choice, struct strv *settled)
{
	const struct chooser *chooser = chooser_find(agent_word(&choice->request->agent->chooses_like));
	cleanup_strv struct strv variables = { 0 };

	strv_split(&variables, chooser ? chooser->url_variables : "", " ");
	strv_each (variable, &variables)
		if (!choice_usual_url(choice, *variable))
			return NULL;
	strv_extend(settled, &variables);
	return chooser;
}

static char *key_name(const struct access *access)
{
	return access->provider && !str_equal(access->provider, access->key_variable)
		       ? xformat("key for %s", access->provider)
		       : xstrdup(access->key_variable);
}

static void without_broker(const struct agent_request *request, struct access *access)
{
	cleanup_free char *name = key_name(access);

	if (request->options->net == NET_OFF) {
		if (request->runs)
			notice_warn("%s gets no %s and cannot reach its API: the box has --net off",
				    request->agent->name, name);
		return;
	}
	notice_warn("the real %s is in the box: --net host has no broker to keep it outside", name);
	access->box_key = access->key;
	access->box_url = xstrdup(access->url);
}

static void through_broker(const struct agent_request *request, struct access *access, struct net_config *net,
			   struct agent_plan *plan)
{
	const char *agent = request->agent->name;
	cleanup_free char *name = key_name(access);
	struct net_route route = access->cloud;

	access->cloud = (struct net_route){ .kind = route.kind };
	route.name = xstrdup(name);
	route.upstream = xstrdup(access->url);
	if (route.kind == ROUTE_KEY)
		route.key = xstrdup(access->key);
	access->box_url = agent_add_route(request, route, net, plan);
	if (!access->box_url) {
		without_broker(request, access);
		return;
	}
	access->box_key = NET_KEY_PLACEHOLDER;
	if (request->runs)
		notice_info("%s uses your %s, which stays outside the box.", agent, name);
}

static void connect_access(const struct agent_request *request, struct access *access, struct net_config *net,
			   struct agent_plan *plan)
{
	if (access->key || access->cloud.kind != ROUTE_KEY)
		through_broker(request, access, net, plan);
	else
		access->box_url = xstrdup(access->url);
	if (access->key_variable && access->box_key)
		strv_addf(&plan->broker_env, "%s=%s", access->key_variable, access->box_key);
	else if (access->key_variable && access->key)
		strv_add(&plan->broker_env, access->key_variable);
	if (access->url_variable && access->box_url)
		strv_addf(&plan->broker_env, "%s=%s", access->url_variable, access->box_url);
}

static void add_arguments(const struct choice *choice, const char *url, struct agent_plan *plan)
{
	const struct strv *own = choice->request->args;
	size_t in_command = choice->words->count - own->count;
	size_t before = choice->args_at > in_command ? choice->args_at - in_command : 0;

	for (size_t i = 0; i < before; i++)
		strv_add(&plan->argv, own->items[i]);
	strv_extend(&plan->argv, &choice->args);
	if (url && !choice->skips_api_args)
		strv_each (argument, &choice->request->agent->api_args)
			strv_add_owned(&plan->argv, agent_fill_in(*argument, "{url}", url));
	for (size_t i = before; i < own->count; i++)
		strv_add(&plan->argv, own->items[i]);
}

/* What comes before a "--" in the command is for a wrapper. */
static void list_words(const struct agent_request *request, struct strv *words)
{
	strv_each (word, &request->agent->command)
		if (str_equal(*word, "--"))
			strv_free(words);
		else
			strv_add(words, *word);
	strv_extend(words, request->args);
}

int agent_add_api(const struct agent_request *request, const struct strv *options, struct net_config *net,
		  struct agent_plan *plan, struct error *err)
{
	cleanup_strv struct strv settled = { 0 }, words = { 0 };
	CLEANUP(choice_free) struct choice choice = { .request = request, .words = &words };
	const struct chooser *chooser = chooser_of(&choice, &settled);
	const char *first_url = NULL;
	struct error doubt = { 0 };

	list_words(request, &words);
	if (chooser && chooser->choose(&choice, &doubt) < 0) {
		if (request->runs && request->options->net != NET_OFF) {
			*err = doubt;
			return error_wrap(err, "cannot tell where %s would send which key",
					  request->agent->name);
		}
		/* Any other command runs, with no key. */
		choice_free(&choice);
		chooser = NULL;
	}
	choose_by_lines(&choice, &settled);
	array_each (access, choice.items, choice.count) {
		connect_access(request, access, net, plan);
		if (!first_url)
			first_url = access->box_url;
	}
	if (chooser && chooser->point)
		chooser->point(&choice);
	cleanup_free char *file = chooser && choice.placed ? agent_hook_path(request, chooser->file) : NULL;

	if (file)
		agent_add_file(plan, file, choice.placed, false);
	strv_extend(&plan->broker_env, &choice.env);
	strv_extend(&choice.args, options);
	add_arguments(&choice, first_url, plan);
	return first_url ? API_KEY : choice.skips_login_settings ? API_OTHER_WAY : API_NO_KEY;
}
