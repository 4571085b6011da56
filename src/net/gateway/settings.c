/* Rules, ports and routes, as box sends them at the start and whenever they change. */
#include "connection.h"

static void read_options(const json_t *settings, struct options *options)
{
	options->net = json_integer_value(json_object_get(settings, "mode"));
	control_read_list(json_object_get(settings, "allow"), &options->allow);
	control_read_list(json_object_get(settings, "deny"), &options->deny);
	control_read_list(json_object_get(settings, "publish"), &options->publish);
	control_read_list(json_object_get(settings, "host-port"), &options->host_port);
}

/* Everything that can fail comes before anything changes. */
static int replace_settings(struct gateway *gateway, const json_t *settings, struct error *err)
{
	cleanup_options struct options options = { 0 };
	cleanup_rules struct rules rules = { 0 };
	cleanup_port_maps struct port_maps maps = { 0 };

	read_options(settings, &options);
	/* Only a new start can take a box out of its namespace; until then its rules stay as they are. */
	if (options.net == NET_HOST)
		return 0;
	rules.mode = options.net;
	if (rules_add(&rules.allow, &options.allow, err) < 0 ||
	    rules_add(&rules.allow, &gateway->agent_hosts, err) < 0 ||
	    rules_add(&rules.deny, &options.deny, err) < 0 || port_maps_read(&options, &maps, err) < 0 ||
	    ports_update(gateway, &maps, err) < 0)
		return -1;
	rules_free(&gateway->rules);
	gateway->rules = rules;
	rules = (struct rules){ 0 };
	port_maps_free(&gateway->maps);
	gateway->maps = maps;
	maps = (struct port_maps){ 0 };
	return 0;
}

static int add_agent_hosts(struct gateway *gateway, const json_t *list, struct error *err)
{
	cleanup_strv struct strv hosts = { 0 };

	control_read_list(list, &hosts);
	strv_each (known, &gateway->agent_hosts)
		strv_remove(&hosts, *known);
	if (rules_add(&gateway->rules.allow, &hosts, err) < 0)
		return error_wrap(err, "cannot allow the agent's hosts");
	strv_extend(&gateway->agent_hosts, &hosts);
	return 0;
}

static void cut_refused(struct gateway *gateway)
{
	for (struct connection *connection = LIST_FIRST(&gateway->connections), *next; connection;
	     connection = next) {
		enum net_verdict verdict =
			connection->logged ? NET_VERDICT_ALLOWED : connection_judge(connection);

		next = LIST_NEXT(connection, link);
		if (verdict != NET_VERDICT_ALLOWED)
			connection_refuse(connection, verdict);
	}
}

/* A route's name stands for its command too, so one that is known keeps the key that it has fetched. */
static void add_routes(struct gateway *gateway, json_t *routes)
{
	const char *name;
	json_t *route;

	json_object_foreach (routes, name, route)
		if (!*route_text(json_object_get(gateway->routes, name), "command"))
			json_object_set(gateway->routes, name, route);
}

json_t *settings_apply(struct gateway *gateway, const json_t *request)
{
	const json_t *settings = json_object_get(request, "settings");
	struct error err;

	add_routes(gateway, json_object_get(request, "routes"));
	if ((settings && replace_settings(gateway, settings, &err) < 0) ||
	    add_agent_hosts(gateway, json_object_get(request, "hosts"), &err) < 0)
		return json_pack("{s:o,s:o}", "error", json_text(err.message), "hint", json_text(err.hint));
	if (settings)
		cut_refused(gateway);
	return json_pack("{s:o,s:o*}", "published", ports_published(gateway), "linked",
			 gateway->rules.mode == NET_OFF ? NULL : ports_linked(gateway));
}
