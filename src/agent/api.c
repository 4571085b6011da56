/* API keys. The box gets a placeholder and a URL on its loopback; the gateway's broker holds the key. */
#include <stdlib.h>

#include "box/proc.h"
#include "box/term.h"
#include "plan.h"

/* One `api` line. */
struct api {
	const char *key_variable, *url_variable, *usual_url;
};

static const char *host_value(const char *name)
{
	const char *value = getenv(name);

	return value && *value ? value : NULL;
}

static const char *upstream_of(const struct agent_request *request, const struct api *api)
{
	const char *url = proc_env_value(request->passed, api->url_variable);

	if (!url || !*url)
		url = host_value(api->url_variable);
	return url ? url : api->usual_url;
}

/* A key that the agent saved on the host. A subscription's login comes first, as it does there. */
static char *stored_key(const struct agent_request *request)
{
	const struct strv *place = &request->agent->stored_key;

	if (!place->count || agent_has_token(request))
		return NULL;
	cleanup_free char *path = agent_path(request->agent, place->items[0]);
	cleanup_json json_t *file = agent_read_json(path);
	const char *key = json_string_value(json_object_get(file, place->items[1]));

	return key && *key ? xstrdup(key) : NULL;
}

/* Each of these returns the base URL that the agent is to use, or NULL if it does not get the key. */
static char *without_broker(const struct agent_request *request, const struct api *api, const char *key,
			    struct agent_plan *plan)
{
	bool offline = request->options->net == NET_OFF;

	if (offline) {
		if (request->runs)
			term_warn("%s gets no %s and cannot reach its API: the box has --net off",
				  request->agent->name, api->key_variable);
		return NULL;
	}
	term_warn("the real %s is in the box: --net host has no broker to keep it outside",
		  api->key_variable);
	strv_addf(&plan->broker_env, "%s=%s", api->key_variable, key);
	return xstrdup(upstream_of(request, api));
}

static char *through_broker(const struct agent_request *request, const struct api *api, const char *key,
			    struct net_config *net, struct agent_plan *plan)
{
	const char *agent = request->agent->name;
	struct net_route *route = array_push(plan->routes, plan->route_count);

	*route = (struct net_route){
		.name = plan->route_count == 1 ? xstrdup(agent) : xformat("%s.%zu", agent, plan->route_count),
		.upstream = xstrdup(upstream_of(request, api)),
		.key = xstrdup(key),
	};
	net->routes = plan->routes;
	net->route_count = plan->route_count;
	char *url = net_broker_url(net, route->name);

	if (!url)
		return without_broker(request, api, key, plan);
	strv_addf(&plan->broker_env, "%s=" NET_KEY_PLACEHOLDER, api->key_variable);
	if (request->runs)
		term_notice("%s uses your %s, which stays outside the box.", agent, api->key_variable);
	return url;
}

static char *connect_api(const struct agent_request *request, const struct api *api, bool first,
			 struct net_config *net, struct agent_plan *plan)
{
	const char *passed = proc_env_value(request->passed, api->key_variable);

	if (passed)
		return *passed ? xstrdup(upstream_of(request, api)) : NULL;
	cleanup_free char *key = xstrdup_or_null(host_value(api->key_variable));

	if (!key && first)
		key = stored_key(request);
	return key ? through_broker(request, api, key, net, plan) : NULL;
}

bool agent_add_api(const struct agent_request *request, struct net_config *net, struct agent_plan *plan)
{
	const struct agent *agent = request->agent;
	cleanup_strv struct strv connected = { 0 };
	cleanup_free char *first_url = NULL;

	for (size_t i = 0; i < agent->api.count; i += 3) {
		const struct api api = { agent->api.items[i], agent->api.items[i + 1],
					 agent->api.items[i + 2] };

		if (strv_has(&connected, api.url_variable))
			continue;
		cleanup_free char *url = connect_api(request, &api, i == 0, net, plan);

		if (!url)
			continue;
		strv_add(&connected, api.url_variable);
		strv_addf(&plan->broker_env, "%s=%s", api.url_variable, url);
		if (!first_url)
			first_url = mem_take(&url);
	}
	if (!first_url)
		return false;
	strv_each (argument, &agent->api_args)
		strv_add_owned(&plan->argv, agent_fill_in(*argument, "{url}", first_url));
	return true;
}
