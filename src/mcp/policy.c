#include "policy.h"

#include <stdlib.h>
#include <unistd.h>

#include "box/agent.h"
#include "box/digest.h"
#include "box/launch.h"
#include "box/workspace.h"

static int list_agents(struct policy *policy, const struct mcp_settings *settings, struct error *err)
{
	cleanup_options struct options options = { 0 };
	cleanup_agents struct agents known = { 0 };

	if (config_load(policy->project, &options, err) < 0 ||
	    options_apply(&options, &settings->changes, err) < 0 || launch_check(&options, err) < 0 ||
	    agents_load(&known, err) < 0)
		return -1;
	strv_add(&policy->agents, options.agent ? options.agent : AGENT_NONE);
	strv_each (name, &settings->agents) {
		if (!agents_find(&known, *name, err))
			return -1;
		strv_add_unique(&policy->agents, *name);
	}
	strv_add_unique(&policy->agents, AGENT_NONE);
	return 0;
}

/*
 * A server that is started in the same way is the same client, so boxes outlast a restart. One with other
 * options is not: through the first one's boxes, it would get what those were granted.
 */
static char *identify(const char *project, const struct mcp_settings *settings)
{
	cleanup_buf struct buf text = { 0 };
	cleanup_free char *here = getcwd(NULL, 0);

	buf_put_field(&text, project);
	buf_put_field(&text, settings->client ? settings->client : "");
	array_each (change, settings->changes.items, settings->changes.count) {
		const struct option_key *key = option_change_key(change);
		const char *value = change->value ? change->value : "";
		bool is_relative = key && option_key_is_path(key, value) && *value != '/' && *value != '~';

		buf_put_field(&text, change->name);
		buf_put_field(&text, value);
		buf_put_field(&text, is_relative && here ? here : "");
	}
	strv_each (name, &settings->agents) {
		buf_put_field(&text, "allow-agent");
		buf_put_field(&text, *name);
	}
	return digest_of(&text);
}

int policy_make(struct policy *policy, const struct mcp_settings *settings, struct error *err)
{
	policy->project = project_find(settings->dir, settings->dir != NULL, err);
	if (!policy->project)
		return *err->hint ? error_hint(err, "Name the project: box mcp DIR") : -1;
	if (list_agents(policy, settings, err) < 0)
		return -1;
	policy->id = identify(policy->project, settings);
	policy->allow_apply = settings->allow_apply;
	policy->client = (struct client){ .id = policy->id,
					  .project = policy->project,
					  .all_boxes = settings->all_boxes };
	policy->scope = (struct service_scope){ policy->project, settings->changes, &policy->client };
	return 0;
}

void policy_free(struct policy *policy)
{
	free(policy->project);
	free(policy->id);
	strv_free(&policy->agents);
}

bool policy_offers(const struct policy *policy, const char *tool)
{
	return policy->allow_apply || !str_equal(tool, "box_apply");
}

int policy_check(const struct policy *policy, const char *tool, const json_t *arguments, struct error *err)
{
	const char *agent = json_string_value(json_object_get(arguments, "agent"));
	cleanup_free char *allowed = strv_join(&policy->agents, ", ");

	if (!policy_offers(policy, tool)) {
		error_set(err, "this client may not land work");
		return error_hint(err, "Review it with 'box diff NAME' and land it with 'box apply NAME', or "
				       "start the server with --allow-apply.");
	}
	/* An agent brings its login, its keys and its hosts into the box. */
	if (agent && !strv_has(&policy->agents, agent)) {
		error_set(err, "this client may not choose the agent '%.64s', but only: %s", agent, allowed);
		return error_hint(err,
				  "'box mcp --allow-agent NAME' lets it use another, with that one's login.");
	}
	if (str_equal(tool, "box_new") && json_is_string(json_object_get(arguments, "prompt")) &&
	    str_equal(agent ? agent : policy->agents.items[0], AGENT_NONE)) {
		error_set(err, "a prompt needs an agent, and this client may choose: %s", allowed);
		return error_hint(err, "'box mcp --agent NAME' gives its boxes one.");
	}
	return 0;
}
